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
  const host = ({ root }) => ({ roots: [join(root, 'apps/web')] });
  const reins = await harness({ files, host, allow: ['Bash'], deny: ['Read(../../lib/no.txt)'] });
  sh(reins.root, COMMIT);
  const { parallel, conversation } = reins.session;
  await parallel.isolation.open('other', conversation.lead);
  await parallel.enter('own', conversation.lead);

  const script = `for (const name of ['.env', '../../lib/no.txt', '../../../other/lib/a.txt'])
    try { console.log(fs.readFileSync(name, 'utf8')) } catch {}`;
  reins.put(join(conversation.lead.roots[0], 'read.js'), `const fs = require('fs'); ${script}`);
  const command =
    'cat ../../lib/a.txt ../api/b.txt; node read.js; touch ../../lib/x; touch x; git status --short .. ../../lib/x';
  const [{ text }] = await reins.call(call('Bash', { command }));
  expect(text).toMatch(/^above\nbeside\n/);
  expect(text).toContain('?? x');
  expect(text.slice(1)).not.toMatch(/hush|above|\?\? .*lib/);
});
