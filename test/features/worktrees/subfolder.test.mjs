import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';
import { COMMIT, sh } from '../delivery/support.mjs';

test('from a subfolder, commands read the rest of their worktree, write only the subfolder, and see no other', async () => {
  const files = {
    'apps/web/.env': 'hush-1',
    'apps/api/b.txt': 'beside\n',
    'lib/a.txt': 'above\n',
    'lib/no.txt': 'hush-2',
  };
  const host = ({ root }) => ({ roots: [join(root, 'apps/web')], attended: false });
  const reins = await harness({ files, host, allow: ['Bash'], deny: ['Read(../../lib/no.txt)'] });
  sh(reins.root, COMMIT);
  const { parallel, conversation } = reins.session;
  await parallel.isolation.open('other', conversation.lead);
  await parallel.enter('own', conversation.lead);

  const reads = 'cat ../../lib/a.txt ../api/b.txt .env ../../lib/no.txt ../../../other/lib/a.txt 2> /dev/null';
  reins.put(join(conversation.lead.roots[0], 'try.sh'), `${reads}; touch x ../../lib/x; git status --short`);
  const [{ text }] = await reins.call(call('Bash', { command: 'sh try.sh' }));
  expect(text).toMatch(/^above\nbeside\n/);
  expect(text).toContain('?? x');
  expect(text.slice(1)).not.toMatch(/hush|above|\?\? .*lib/);
});
