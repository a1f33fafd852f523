import { expect, test } from 'vitest';
import { diffLines } from '../../src/webview/cards/diff-lines.ts';
import { HUNKS } from './fixtures.mjs';

const numbers = (hunks) => diffLines(hunks).map(({ lines, below }) => [...lines, ...below].map((line) => line.number));

test('removed lines are numbered as they were, and the others as they will be', () => {
  expect(numbers(HUNKS)).toEqual([
    [7, 8, 8, 9, 10],
    [14, 14, 15, 16],
  ]);
});

test('no number is guessed after lines that the preview leaves out', () => {
  expect(numbers([{ ...HUNKS[0], omitted: 5 }, HUNKS[1]])[1]).toEqual([undefined, 14, undefined, undefined]);
});

test('changed words are marked, and each line keeps its exact text', () => {
  const lines = diffLines(HUNKS)[0].lines.slice(1);
  const joined = (keep) =>
    lines.map(({ pieces }) =>
      pieces
        .filter(keep)
        .map((piece) => piece.text)
        .join(''),
    );
  expect(joined(() => true)).toEqual([...HUNKS[0].removed, ...HUNKS[0].added]);
  expect(joined((piece) => piece.changed)).toEqual(['-', 'assertPositive(amount);', '+']);
});
