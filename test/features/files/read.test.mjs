import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { clearedCalls } from '../../../src/extension/core/transcript.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const read = (file_path, more) => call('Read', { file_path, ...more });
const lines = (length) => Array.from({ length }, (_, index) => `this is line ${index + 1}\n`).join('');
const textsOf = async (reins, ...calls) => (await reins.call(...calls)).map(({ text }) => text);

test('numbers the first and every tenth line, and says how to go on', async () => {
  const full = `${'x'.repeat(1023)}\n`.repeat(50);
  const reins = await harness({ files: { a: lines(30), full, over: `${full}y\n`, empty: '' } });
  const [range, zeros, whole, over, empty] = await textsOf(
    reins,
    read('a', { offset: 8, limit: 4 }),
    read('a', { offset: 0, limit: 0 }),
    read('full'),
    read('over'),
    read('empty'),
  );
  expect(range).toBe(
    '8→this is line 8\nthis is line 9\n10→this is line 10\nthis is line 11\n[Lines 8-11 of 30. Go on with offset 12.]',
  );
  expect(zeros).toMatch(/^1→this is line 1\n[^]*\n30→this is line 30$/);
  expect(whole.replaceAll(/^\d+→/gm, '')).toBe(full.trimEnd());
  expect(over).toMatch(/Lines 1-50 of 51. Go on with offset 51/);
  expect(empty).toBe('The file is empty.');
});

test('cuts a huge line between characters', async () => {
  const reins = await harness({ files: { even: '😀'.repeat(40_000), odd: `x${'😀'.repeat(40_000)}` } });
  for (const text of await textsOf(reins, read('even'), read('odd'))) {
    expect(text).toMatch(/😀… \[line cut/u);
    expect(Buffer.byteLength(text)).toBeLessThan(50 * 1024);
  }
});

test('lists a folder, and names the cause for what it cannot read', async () => {
  const files = { 'src/b.js': 'b\n', 'src/a/c.js': '', 'Shot 1\u202FPM.txt': '', binary: Buffer.alloc(99), huge: '' };
  const reins = await harness({ files });
  fs.truncateSync(reins.path('huge'), 65 * 1024 * 1024);
  fs.symlinkSync('loop', reins.path('loop'));
  execFileSync('mkfifo', [reins.path('pipe')]);
  const cases = [
    [read('src'), /^a\/\nb\.js$/],
    [read('src/b.js', { offset: 5 }), /has 1 line\./],
    [read('src/b.js', { offset: -5 }), /count from 1/],
    [read('src/B.ts'), /Its folder has b\.js/],
    [read('Shot 1 PM.txt'), /Shot 1\\u202fPM/],
    [read('src/b.js/c'), /not a directory/],
    [read('binary'), /binary \(99 bytes\)/],
    [read('huge'), /larger than 64 MB/],
    [read('loop'), /loop of symbolic links/],
    [read('pipe'), /pipe/],
  ];
  const texts = await textsOf(reins, ...cases.map(([each]) => each));
  expect(texts).toEqual(cases.map(([, text]) => expect.stringMatching(text)));
});

test('answers a re-read by its content, with a line or with the difference', async () => {
  const reins = await harness({ files: { a: lines(100) } });
  const again = async (more) => (await textsOf(reins, read('a', more)))[0];
  await again();
  reins.put('a', lines(100));
  expect(await again()).toBe('Unchanged since you last read it.');

  const { atime, mtime } = fs.statSync(reins.path('a'));
  reins.put('a', lines(100).replace('line 50', 'LINE 50'));
  fs.utimesSync(reins.path('a'), atime, mtime);
  expect(await again()).toMatch(
    /^As you last read it, except:\n@@ line 48\n.*\n.*\n-this is line 50\n\+this is LINE 50\n.*\n.*$/,
  );

  expect(await again({ offset: 11, limit: 20 })).toContain('line 30');
  await reins.reload();
  expect(await again({ offset: 11, limit: 20 })).toMatch(/^Unchanged/);
  reins.put('a', lines(100).toUpperCase());
  expect(await again()).toMatch(/^1→THIS/);
});

test('says so when a re-read shows that an edit was undone', async () => {
  const reins = await harness({ files: { a: lines(100) }, mode: 'acceptEdits' });
  await reins.call(read('a'), call('Edit', { file_path: 'a', old_string: 'line 50', new_string: 'mine' }));
  reins.put('a', lines(100));
  expect(await textsOf(reins, read('a'))).toEqual([expect.stringMatching(/no later edit is in them/)]);
});

test('sends a file whole to a model that no longer has it, or never had', async () => {
  const reins = await harness({ files: { a: lines(100) } });
  const { lead } = reins.conversation;
  const readAs = async (agent) => (await agent.tools.get('Read').plan({ file_path: 'a' }, agent).run()).content;
  await reins.call(read('a'));
  expect(await readAs(lead)).toMatch(/^Unchanged/);
  expect(await readAs(reins.conversation.adopt({ id: 'other', roots: lead.roots, parent: lead }))).toMatch(/^1→/);
  lead.record({ type: 'facts' }, clearedCalls.with(1));
  expect(await readAs(lead)).toMatch(/^1→/);
});

test('tells the model once when someone else changed a file that it read', async () => {
  const reins = await harness({ files: { a: 'a\n', b: 'b\n', c: 'c\n', d: 'd\n' }, mode: 'acceptEdits' });
  await reins.call(
    ...['a', 'b', 'c', 'd'].map((name) => read(name)),
    call('Edit', { file_path: 'c', old_string: 'c', new_string: 'C' }),
  );
  reins.put('a', 'formatted\n');
  fs.rmSync(reins.path('b'));
  reins.put('d', 'd\n');
  await reins.run([{ say: 'Noted.' }]);
  await reins.reload();
  await reins.run([{ say: 'Nothing new.' }]);
  expect(reins.api.history().match(/Changed since[^<]*/g)).toEqual([expect.stringMatching(/: b \(gone\), a$/)]);
});

test('a made-up folder in front of a real path is answered with that path, unless it is denied', async () => {
  const reins = await harness({ files: { 'src/a.js': 'a', 'a.js': 'a', 'hid.js': 'h' }, deny: ['Read(hid.js)'] });
  reins.conversation.attended = false;
  const madeUp = (tail) => `${reins.home}/path/to/${tail}`;
  const texts = await textsOf(
    reins,
    read(madeUp('src/a.js')),
    call('Edit', { file_path: madeUp('src/a.js'), old_string: 'a', new_string: 'b' }),
    call('Grep', { pattern: 'a', path: madeUp('src') }),
    read(madeUp('hid.js')),
  );
  expect(texts.map((text) => /Did you mean (.*)\?/.exec(text)?.[1])).toEqual([
    'src/a.js',
    'src/a.js',
    'src',
    undefined,
  ]);
});
