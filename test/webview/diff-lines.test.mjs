import { expect, test } from 'vitest';
import { diffLines } from '../../src/webview/cards/diff-lines.ts';
import { HUNKS } from './fixtures.mjs';

const numbers = (hunks) => diffLines(hunks).map(({ lines, below }) => [...lines, ...below].map((line) => line.number));

test('lines are numbered as they were, and added ones not at all', () => {
  expect(numbers(HUNKS)).toEqual([
    [7, 8, undefined, undefined, 9],
    [13, 14, undefined, 15],
  ]);
});

test('no number is guessed after lines that the preview leaves out', () => {
  expect(numbers([{ ...HUNKS[0], omitted: 5 }, HUNKS[1]]).map((hunk) => hunk.at(-1))).toEqual([undefined, 15]);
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
