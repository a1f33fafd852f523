import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { clip } from '../../../src/extension/core/text/clip.ts';
import { applyHunks, diffTexts, merge, splitLines } from '../../../src/extension/core/text/hunks.ts';
import { fromEditor, keepLineEnds, toLf } from '../../../src/extension/core/text/line-ends.ts';
import { describeHunks, previewOf } from '../../../src/extension/core/text/preview.ts';
import { reviewedFile, textWith } from './changes.mjs';

function holds(property, numRuns = 300) {
  void fc.assert(property, { seed: 2, numRuns });
}
const messy = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\n', '\r\n', '\r', '😀', ' '), maxLength: 30 });
const numbered = (count, line) => Array.from({ length: count }, (_, index) => `${line(index)}\n`).join('');

function expectFaithful(before, after) {
  const hunks = diffTexts(before, after);
  expect(applyHunks(before, hunks)).toBe(after);
  const lines = splitLines(before);
  let free = 0;
  for (const { at, removed, added } of hunks) {
    expect(at).toBeGreaterThanOrEqual(free);
    expect(removed).toEqual(lines.slice(at, at + removed.length));
    expect(added).not.toEqual(removed);
    free = at + removed.length + 1;
  }
}

describe('a diff', () => {
  test('leads from any text to any other, in hunks that do not touch', () => {
    holds(fc.property(messy, messy, expectFaithful));
  });

  test('does so for long changes with moved and repeated lines', () => {
    const long = fc.array(fc.nat(400), { minLength: 250, maxLength: 300 }).map((lines) => lines.join('\n'));
    holds(fc.property(long, long, expectFaithful), 15);
  });

  test('gives exactly the chosen changes for any subset of its hunks', () => {
    holds(
      fc.property(reviewedFile(), ({ pieces, verdicts }) => {
        const taken = new Map(verdicts);
        const before = textWith(pieces, () => false);
        const hunks = diffTexts(
          before,
          textWith(pieces, () => true),
        );
        expect(hunks).toHaveLength(pieces.length);
        const chosen = hunks.filter((_, index) => taken.get(index));
        expect(applyHunks(before, chosen)).toBe(textWith(pieces, (index) => taken.get(index)));
      }),
    );
  });

  test('keeps 5,000 changes in 200,000 lines apart', () => {
    const line = (index) => (index % 4 ? `const v${index} = 1;` : '');
    const after = numbered(200_000, (index) => (index % 40 === 5 ? `let v${index};` : line(index)));
    const hunks = diffTexts(numbered(200_000, line), after);
    expect(hunks.map(({ at }) => at)).toEqual(Array.from({ length: 5000 }, (_, index) => index * 40 + 5));
  });
});

describe('a merge', () => {
  test('has the changes of both sides', () => {
    holds(
      fc.property(reviewedFile(), ({ pieces, verdicts }) => {
        const ours = new Map(verdicts);
        const sides = [(index) => ours.get(index), (index) => !ours.get(index) || index === 0];
        const merged = merge(
          textWith(pieces, () => false),
          ...sides.map((takes) => textWith(pieces, takes)),
        );
        expect(merged).toBe(textWith(pieces, () => true));
      }),
    );
  });

  test('is the same from either side, and never joins two lines', () => {
    holds(
      fc.property(messy, messy, messy, (base, ours, theirs) => {
        const merged = merge(base, ours, theirs);
        expect(merge(base, theirs, ours)).toBe(merged);
        expect([base, ours, theirs].flatMap(splitLines)).toEqual(expect.arrayContaining(splitLines(merged ?? '')));
      }),
      2000,
    );
  });

  test.for([
    ['a line added just above a changed one', 'a\nnote\nb\nc\n', 'a\nnote\nB\nc\n'],
    ['a line added just below it', 'a\nb\nnote\nc\n', 'a\nB\nnote\nc\n'],
    ['a change to the next line', 'a\nb\nC\n', 'a\nB\nC\n'],
    ['another change to the same line', 'a\nb2\nc\n', undefined],
    ['the removal of that line', 'a\nc\n', undefined],
  ])('with %s', ([, ours, merged]) => {
    expect(merge('a\nb\nc\n', ours, 'a\nB\nc\n')).toBe(merged);
  });

  test('refuses two additions at one place', () => {
    expect(merge('a\nb\n', 'a\nx\nb\n', 'a\ny\nb\n')).toBeUndefined();
  });
});

describe('line ends', () => {
  test('stay on the lines that did not change', () => {
    holds(
      fc.property(reviewedFile(), ({ pieces }) => {
        const after = toLf(textWith(pieces, () => true));
        const restored = keepLineEnds(
          textWith(pieces, () => false),
          after,
        );
        expect(toLf(restored)).toBe(after);
        for (const { kept } of pieces) expect(restored).toContain(kept);
      }),
    );
  });

  test('of new lines are those of their neighbours', () => {
    expect(keepLineEnds('a\r\nb\nc\r\n', 'a\nx\nb\nC\n')).toBe('a\r\nx\r\nb\nC\r\n');
  });

  test('come back after an editor has made them alike', () => {
    expect(fromEditor('a\rb\nc\r\nd\r\n', 'a\r\nb\r\nc\r\nD\r\n')).toBe('a\rb\nc\r\nD\r\n');
  });
});

describe('a preview', () => {
  const preview = (before, after, mask = (text) => text) => previewOf('f', before, diffTexts(before, after), mask);

  test('shows no context line twice', () => {
    expect(preview('1\na\n2\n3\n4\nb\n5\n', '1\nA\n2\n3\n4\nB\n5\n').hunks).toEqual([
      { line: 2, above: ['1'], removed: ['a'], added: ['A'], below: ['2', '3'] },
      { line: 6, above: ['4'], removed: ['b'], added: ['B'], below: ['5'] },
    ]);
  });

  test('says what it leaves out', () => {
    expect(preview('', numbered(250, String)).hunks[0].omitted).toBe(50);
    expect(preview('', 'x'.repeat(3000)).hunks[0].clipped).toBe(true);
    const many = preview(
      numbered(200, String),
      numbered(200, (index) => (index % 2 ? index : `x${index}`)),
    );
    expect([many.hunks.length, many.hunkCount, many.added]).toEqual([50, 100, 100]);
  });

  test('masks changed lines and context', () => {
    const masked = preview('key\nkey 1\n', 'key\nkey 2\n', (text) => text.replaceAll('key', '***'));
    expect(JSON.stringify(masked)).not.toContain('key');
  });

  test('shows a change of nothing but line ends', () => {
    expect(preview('a\r\n', 'a').hunks[0]).toMatchObject({ removed: ['a␍␊'], added: ['a'] });
    expect(describeHunks(diffTexts('a', 'a\n'))).toBe('@@ line 1\n-a\n+a␊');
  });
});

test('clipping never splits a character', () => {
  holds(
    fc.property(messy, fc.nat(20), (text, limit) => {
      expect(clip(text, limit).isWellFormed()).toBe(true);
    }),
  );
});
