import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { projectFolder } from '../../../src/extension/adapters/store/project.ts';
import { compose } from '../../../src/extension/compose.ts';
import { historyOf } from '../../../src/extension/compose/endurance.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const done = { say: 'Done.', rewrites: true };
const projectOf = (reins) => projectFolder(reins.host.home, reins.root);
const fileOf = (reins) => join(projectOf(reins), `${reins.conversation.store.id}.jsonl`);
const notices = (reins) => reins.entries('notice').map(({ notice }) => notice.text);

/** Two turns, closed again. */
async function stored(options = {}) {
  const reins = await harness({ files: { 'a.txt': 'RESULT-ONE' } });
  await reins.run(
    [
      { ...options, say: 'SAID-ONE', calls: [call('Read', { file_path: 'a.txt' })] },
      { ...options, say: 'SAID-TWO' },
    ],
    'PROMPT-ONE',
  );
  await reins.run([{ ...options, say: 'SAID-THREE' }], 'PROMPT-TWO');
  await reins.conversation.close();
  return reins;
}
const MARKS = ['PROMPT-ONE', 'SAID-ONE', 'RESULT-ONE', 'SAID-TWO', 'PROMPT-TWO', 'SAID-THREE'];

test.for([
  ['half a last record', (text) => `${text}{"id":99,"type":"rep`],
  ['no last line end', (text) => text.trimEnd()],
  ['a byte order mark, CRLF and blank lines', (text) => `\ufeff${text.replaceAll('\n', '\r\n\r\n')}`],
  ['every record twice', (text) => text + text],
])('a log with %s opens whole', async ([, change]) => {
  const reins = await stored({ think: 'Hm.' });
  fs.writeFileSync(fileOf(reins), change(fs.readFileSync(fileOf(reins), 'utf8')));
  await reins.reload();
  await reins.run([{ say: 'Done.' }]);
  await reins.reload();
  expect(reins.api.history().match(/(PROMPT|SAID|RESULT)-\w+/g)).toEqual(MARKS);
  expect(notices(reins)).toEqual([]);
});

test.for([
  ['with', { think: 'Hm.' }],
  ['without', {}],
])('any one damaged record costs only that record and says so, %s thinking', async ([, options]) => {
  const reins = await stored(options);
  const lines = fs.readFileSync(fileOf(reins), 'utf8').trimEnd().split('\n');
  for (const [at, line] of lines.entries()) {
    await reins.conversation.close();
    fs.writeFileSync(fileOf(reins), `${lines.with(at, line.slice(0, 30)).join('\n')}\n`);
    await reins.reload();
    await reins.finish();
    expect(await reins.run([done]), line).toMatchObject({ outcome: 'done' });
    await reins.reload();
    // A result goes with its call, and a message is stored twice.
    const lost = (mark) =>
      !mark.startsWith('PROMPT') && (line.includes(mark) || (mark === 'RESULT-ONE' && line.includes('SAID-ONE')));
    for (const mark of MARKS) if (!lost(mark)) expect(reins.api.history(), line).toContain(mark);
    expect(
      reins.entries('input').filter(({ input }) => input.from === 'person'),
      line,
    ).toHaveLength(3);
    expect(notices(reins), line).toEqual([expect.stringContaining('1 record')]);
  }
});

test('a record that is still JSON but has lost a field counts as damaged', async () => {
  const reins = await stored();
  fs.writeFileSync(
    fileOf(reins),
    fs.readFileSync(fileOf(reins), 'utf8').replace('"text":"SAID-TWO"', '"tuxt":"SAID-TWO"'),
  );
  await reins.reload();
  expect(await reins.run([done])).toMatchObject({ outcome: 'done' });
  expect(notices(reins)).toEqual([expect.stringContaining('1 record')]);
});

test('a full disk is reported once, and loses nothing if space comes back', async () => {
  const reins = await stored();
  await reins.reload();
  const { writeSync } = fs;
  const full = vi.spyOn(fs, 'writeSync').mockImplementation((descriptor, bytes, offset, _length, position) => {
    writeSync(descriptor, bytes, offset, 10, position);
    throw new Error('ENOSPC: no space left on device');
  });
  const free = () => (full.mockRestore(), syncBuiltinESMExports());
  onTestFinished(free);
  syncBuiltinESMExports();
  expect(await reins.run([{ say: 'SAID-WHILE-FULL' }])).toMatchObject({ outcome: 'done' });
  free();
  await reins.reload();
  expect(notices(reins)).toEqual([expect.stringContaining('no space left')]);
  expect(JSON.stringify(reins.entries('reply'))).toContain('SAID-WHILE-FULL');
});

test('refuses a second writer, while other conversations run beside it', async () => {
  const reins = await harness();
  await reins.run([done]);
  expect(() => compose(reins.host, reins.conversation.store.id)).toThrow(/in use by another Reins/);
  const other = compose(reins.host).conversation;
  reins.api.play([done]);
  other.send('Something else.');
  await other.lead.idle();
  await other.close();
  expect(historyOf(reins.host).list()).toHaveLength(2);
});

test('what came before a compaction leaves memory and reads the same', async () => {
  const reins = await harness({ files: { 'a.txt': 'some words\n'.repeat(500) } });
  await reins.run([{ calls: [call('Read', { file_path: 'a.txt' })] }, { say: '😀'.repeat(100_000) }]);
  const before = [...reins.conversation.log.all.entries];
  const text = JSON.stringify(before);
  reins.api.play([{ say: '<summary>Short.</summary>' }]);
  reins.session.endurance.compact();
  await reins.finish();
  expect(Object.getOwnPropertyDescriptor(reins.entries('result')[0], 'content').value).toBeUndefined();
  expect(JSON.stringify(before)).toBe(text);
});

test('opens a conversation stored in format 1, lists it, and leaves its records as they are', async () => {
  const reins = await harness();
  const original = fs.readFileSync(join(import.meta.dirname, 'fixtures/format-1.jsonl'), 'utf8');
  const file = join(projectOf(reins), 'format-1.jsonl');
  reins.put(file, original);
  expect(historyOf(reins.host).list()).toMatchObject([{ id: 'format-1', title: 'Rename the greeting.' }]);
  await reins.conversation.close();
  reins.session = compose(reins.host, 'format-1');
  expect(reins.session.endurance.costs().conversation.calls).toBe(6);
  expect(await reins.run([done])).toMatchObject({ outcome: 'done' });
  expect(reins.api.history()).toMatch(
    /greet.txt now says hi.*Keep it short\..*Read it back\..*"signature".*It says hi\./,
  );
  expect(notices(reins)).toEqual([]);
  expect(fs.readFileSync(file, 'utf8').startsWith(original)).toBe(true);
});

test('refuses a log from a newer release without touching it', async () => {
  const reins = await harness();
  const text = '{"id":1,"parent":null,"agent":"lead","at":1,"type":"start","version":99,"roots":[]}\n';
  reins.put(join(projectOf(reins), 'new.jsonl'), text);
  expect(() => compose(reins.host, 'new')).toThrow(/newer Reins/);
  expect(reins.text(join(projectOf(reins), 'new.jsonl'))).toBe(text);
});
