import fc from 'fast-check';
import { expect, test } from 'vitest';
import { csvOf } from '../../src/extension/trace/csv.ts';
import { filtered } from '../../src/protocol/trace.ts';
import { call } from '../support/api-server.mjs';
import { traced } from './support.mjs';

test('lists what was decided and done, by whom, with whole commands', async () => {
  const reins = await traced({ 'a.txt': 'a\n' }, { deny: ['Bash(echo:*)'] });
  const long = `echo ${'x'.repeat(900)} the-end`;
  const turn = reins.type('Hello', [
    { calls: [call('Read', { file_path: 'a.txt' }), call('Bash', { command: long })] },
    { calls: [call('Write', { file_path: 'b.txt', content: 'b' })] },
    { calls: [call('Write', { file_path: 'c.txt', content: 'c' })] },
    { calls: [call('Bash', { command: 'touch d.txt' })] },
    { say: 'Done.' },
  ]);
  await reins.answer({ kind: 'accept' });
  await reins.answer({ kind: 'reject', note: 'Not that.' });
  await reins.answer({ kind: 'amend', command: 'rm a.txt' });
  await turn;
  const rows = reins.audit();
  const lines = (kind, more) =>
    filtered(rows, { kind, words: '', ...more }).map(({ action, subject, outcome }) =>
      [action, subject.replace(`${reins.root}/`, ''), outcome].join(' '),
    );
  expect(lines('decision')).toEqual([
    'Read a.txt allowed',
    `Bash ${long} denied`,
    'Write b.txt asked',
    'Write c.txt asked',
    'Bash touch d.txt asked',
    'Bash rm a.txt allowed',
  ]);
  expect(lines('answer')).toEqual(['Write b.txt accepted', 'Write c.txt rejected', 'Bash touch d.txt amended']);
  expect(lines('effect', { by: 'person' })).toEqual(['Write b.txt done', 'Bash rm a.txt done']);
  expect(lines('file')).toEqual(['Reviewed change b.txt created', 'Change a.txt deleted']);
  expect(lines('', { words: 'THAT not' })).toContain('Write c.txt rejected');
  expect(lines('', { outcome: 'denied', by: 'rule' })).toHaveLength(1);
});

const rowWith = (text) => ({
  at: 0,
  entry: 1,
  agent: text,
  kind: 'effect',
  action: text,
  subject: text,
  outcome: 'done',
  by: 'rule',
  detail: text,
});

test('CSV keeps commas, quotes, line ends and any script', () => {
  const cell = '"ls -l, ""é""\n日本"';
  expect(
    csvOf([rowWith('ls -l, "é"\n日本')])
      .split('\r\n')
      .slice(1),
  ).toEqual([`"1970-01-01T00:00:00.000Z",1,${cell},"effect",${cell},${cell},"done","rule",${cell}`, '']);
  expect(csvOf([])).toMatch(/^\uFEFF"time","entry"/);
});

test('no cell becomes a formula, whether it is trimmed or split at semicolons, tabs or line ends', () => {
  const piece = fc.constantFrom(...'=+-@＝＋－＠ \t\r\n;"a1(\u00A0\uFEFF\0');
  fc.assert(
    fc.property(fc.string({ unit: piece, maxLength: 8 }), (text) => {
      const cells = csvOf([rowWith(text)]).split(/[,;\t\r\n]/);
      expect(
        cells.filter((cell) => /^[=+\-@＝＋－＠]/.test(cell.replaceAll('\0', '').replaceAll(/["\s]/g, ''))),
      ).toEqual([]);
    }),
    { seed: 10, numRuns: 500 },
  );
  expect(csvOf([rowWith('=SUM(A1)')])).toContain(`"'=SUM(A1)"`);
});
