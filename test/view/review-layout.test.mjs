import { expect, test } from 'vitest';
import { diffTexts } from '../../src/extension/core/text/hunks.ts';
import { changedWords, layOut } from '../../src/extension/view/review-layout.ts';

const layout = (before, after, more) =>
  layOut({ kind: 'proposal', title: 'f.js', before, hunks: diffTexts(before, after), verdicts: {}, ...more });
const rows = ({ lines }) => lines.slice(1).map(({ kind, number = '-', text }) => `${number} ${kind} ${text}`);

test('a proposal is numbered as the file is without it', () => {
  const shown = layout('a\r\nb\nc', 'a\r\nx\ny\nc');
  expect(rows(shown)).toEqual(['1 same a', '2 removed b', '- added x', '- added y', '3 same c']);
  expect(shown.places).toEqual([{ index: 0, start: 2, middle: 3, end: 5 }]);
});

test('changes that are on disk are numbered as the file is with them', () => {
  const shown = layout('a\nb\nc', 'a\nx\ny\nc', { kind: 'changes' });
  expect(rows(shown)).toEqual(['1 same a', '- removed b', '2 added x', '3 added y', '4 same c']);
});

test('a decided hunk shows as plain lines', () => {
  const shown = layout('a\n1\nb\n2\nc\n', 'A\n1\nB\n2\nC\n', { verdicts: { 0: 'accepted', 1: 'rejected' } });
  expect(rows(shown)).toEqual(['1 same A', '2 same 1', '3 same b', '4 same 2', '5 removed c', '- added C']);
  expect(shown.places.map(({ index }) => index)).toEqual([2]);
});

test('nothing in a line can break it or hide a change', () => {
  expect(rows(layout('', 'a\rb\u2028c\n'))).toEqual(['- added a␍b␍c']);
  expect(rows(layout('a\n', 'a\r\n'))).toEqual(['1 removed a␊', '- added a␍␊']);
});

test('changed words are marked, unless the lines have little in common', () => {
  const words = (shown) =>
    changedWords(shown, shown.places[0]).map(
      ({ kind, line, from, to }) => `${kind} ${shown.lines[line].text.slice(from, to)}`,
    );
  expect(words(layout('this.deposit(amount);\nlog(one);\n', 'recipient.deposit(amount);\nlog(two);\n'))).toEqual([
    'removed this',
    'removed one',
    'added recipient',
    'added two',
  ]);
  expect(words(layout('alpha beta\n', 'gamma delta\n'))).toEqual([]);
});
