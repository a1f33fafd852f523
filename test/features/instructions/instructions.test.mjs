import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { harness } from '../../support/harness.mjs';

const done = [{ say: 'Done.' }];
const occurrences = (reins, text) => reins.api.history().split(text).length - 1;
const notices = (reins) => reins.entries('notice').map(({ notice }) => notice.text);

test("supplies the person's files and those of every root, each once", async () => {
  const reins = await harness({
    files: { 'AGENTS.md': 'FIRST-ROOT' },
    host: ({ root, outside }) => ({ roots: [root, outside] }),
  });
  fs.symlinkSync('AGENTS.md', reins.path('CLAUDE.md'));
  reins.put(join(reins.outside, '.claude/CLAUDE.md'), 'SECOND-ROOT');
  reins.put(join(reins.home, '.claude/CLAUDE.md'), 'PERSONAL');
  await reins.run(done, 'THE-TASK');
  await reins.run(done);
  expect(reins.api.history().match(/PERSONAL|[A-Z]+-ROOT|THE-TASK/g)).toEqual([
    'PERSONAL',
    'FIRST-ROOT',
    'SECOND-ROOT',
    'THE-TASK',
  ]);
});

test('a changed or removed file is news at the end, also after a reload', async () => {
  const reins = await harness({ files: { 'CLAUDE.md': 'Use tabs.', 'AGENTS.md': 'Be brief.' } });
  await reins.run(done);
  reins.put('CLAUDE.md', 'Use spaces.');
  fs.rmSync(reins.path('AGENTS.md'));
  await reins.reload();
  await reins.run(done);
  expect(JSON.stringify(reins.api.requests.at(-1).messages.at(-1))).toMatch(
    /in place of.*Use spaces.*AGENTS.md no longer apply/,
  );
  expect(occurrences(reins, 'Use tabs.')).toBe(1);
});

test.for([
  ['a byte order mark and CRLF', Buffer.from('\ufeffCafé first.\r\nThen tea.\r\n')],
  ['UTF-16', Buffer.from('\ufeffCafé first.\nThen tea.\n', 'utf16le')],
])('reads a file saved with %s', async ([, bytes]) => {
  const reins = await harness({ files: { 'CLAUDE.md': bytes } });
  await reins.run(done);
  expect(reins.api.history()).toContain(JSON.stringify('\nCafé first.\nThen tea.\n').slice(1, -1));
});

test('does not follow a link out of the workspace, and says so once', async () => {
  const reins = await harness();
  reins.put(join(reins.outside, 'diary.txt'), 'PRIVATE');
  fs.symlinkSync(join(reins.outside, 'diary.txt'), reins.path('CLAUDE.md'));
  await reins.run(done);
  await reins.run(done);
  expect(occurrences(reins, 'PRIVATE')).toBe(0);
  expect(notices(reins)).toEqual([expect.stringContaining('CLAUDE.md is not used')]);
});

test('names a file that is binary or too long, and goes on', async () => {
  const reins = await harness({
    files: { 'CLAUDE.md': Buffer.from([0, 1, 2, 0, 255]), 'AGENTS.md': 'word '.repeat(100_000) },
  });
  expect(await reins.run(done)).toMatchObject({ outcome: 'done' });
  expect(notices(reins)).toEqual([expect.stringContaining('binary'), expect.stringContaining('the limit is 400000')]);
});
