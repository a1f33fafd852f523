import fc from 'fast-check';
import { expect, test } from 'vitest';
import { applyHunks } from '../../../src/extension/core/text/hunks.ts';
import * as weave from '../../../src/extension/features/changes/weave.ts';

const { baselineOf, edit, hunksOf, presentOf, settleHunks, settleTurns, weaveOf } = weave;
const text = fc
  .tuple(
    fc.array(fc.constantFrom('a\n', 'b\n', 'c\r\n', 'd\n', '\n'), { maxLength: 8 }),
    fc.constantFrom('', '', 'a', 'z'),
  )
  .map(([lines, last]) => lines.join('') + last);
const check = (...property) => fc.assert(fc.property(...property), { seed: 4, numRuns: 2000 });

test('any subset of hunks, kept or undone, gives exactly the expected text', () => {
  const edits = fc.array(fc.tuple(text, fc.boolean()), { minLength: 1, maxLength: 4 });
  check(text, edits, fc.uniqueArray(fc.nat(4)), (start, all, picked) => {
    const lines = all.reduce((each, [to, ours], index) => edit(each, to, ours ? index + 1 : undefined), weaveOf(start));
    const [baseline, present, hunks] = [baselineOf(lines), presentOf(lines), hunksOf(lines)];
    expect([present, applyHunks(baseline, hunks)]).toEqual([all.at(-1)[0], present]);
    const applied = (wanted) =>
      applyHunks(
        baseline,
        hunks.filter((_, index) => picked.includes(index) === wanted),
      );
    const [kept, undone] = ['keep', 'undo'].map((verdict) => settleHunks(lines, new Set(picked), verdict));
    expect([baselineOf(kept), presentOf(kept)]).toEqual([applied(true), present]);
    expect([baselineOf(undone), presentOf(undone)]).toEqual([baseline, applied(false)]);
  });
});

test('undoing the latest turns gives the text before them', () => {
  check(fc.array(text, { minLength: 2, maxLength: 5 }), fc.nat(), ([start, ...all], place) => {
    const lines = all.reduce((each, to, index) => edit(each, to, index + 1), weaveOf(start));
    const from = (place % all.length) + 1;
    const undone = settleTurns(lines, (turn) => turn >= from, 'undo');
    expect([baselineOf(undone), presentOf(undone)]).toEqual([start, [start, ...all][from - 1]]);
  });
});

test('a line that the person typed is in no hunk, and is in the baseline', () => {
  check(text, text, fc.nat(), fc.nat(2), (start, agents, place, replaced) => {
    const typed = agents.match(/[^\n]*\n/g) ?? [];
    typed.splice(place % (typed.length + 1), replaced, 'mine\n');
    const lines = edit(edit(weaveOf(start), agents, 1), typed.join(''));
    expect(baselineOf(lines).split(/\r?\n/)).toContain('mine');
    expect(JSON.stringify(hunksOf(lines))).not.toContain('mine');
  });
});

test.each([
  ['above a replacement', 'x\nmine\nb\ny\n', 'x\nmine\na\ny\n'],
  ['below a replacement', 'x\nb\nmine\ny\n', 'x\na\nmine\ny\n'],
  ['over a replacement', 'x\nmine\ny\n', 'x\nmine\ny\n'],
  ['the old line again', 'x\na\ny\n', 'x\na\ny\n'],
])('typing %s', (_, typed, baseline) => {
  expect(baselineOf(edit(edit(weaveOf('x\na\ny\n'), 'x\nb\ny\n', 1), typed))).toBe(baseline);
});
