import { expect, test } from 'vitest';
import { diskFiles } from '../../../src/extension/adapters/disk/disk-files.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

test('search sees a buffer in place of its file, and a command is said to see the disk', async () => {
  const reins = await harness({
    files: { 'a.txt': 'saved word\n', 'b.txt': 'other word\n' },
    allow: ['Bash'],
    host: ({ path }) => ({ files: { ...diskFiles, unsaved: () => new Map([[path('a.txt'), '\ntyped word\n']]) } }),
  });
  const [found, narrowed, ran] = await reins.call(
    call('Grep', { pattern: 'word' }),
    call('Grep', { pattern: 'word', glob: 'b.*' }),
    call('Bash', { command: 'cat a.txt' }),
  );
  expect(found.text).toBe('a.txt\n2:typed word\nb.txt\n1:other word');
  expect(narrowed.text).toBe('b.txt\n1:other word');
  expect(ran.text).toMatch(/saved word[^]*Unsaved in the editor: a\.txt\./);
});
