// Files with known changes. What each choice of hunks must give is built here, with no diff.
import fc from 'fast-check';

const end = fc.constantFrom('\n', '\r\n');
const ends = fc.array(end, { maxLength: 3 });

/**
 * A file as pieces { before, after, kept }: each changes some lines, then keeps one. No two lines are alike, so piece N
 * is hunk N. The file may lack its final line end, and may end in a change.
 */
const changedFile = (word = 'line') =>
  fc
    .record({
      shapes: fc.array(
        fc.tuple(ends, ends, end).filter(([removed, added]) => removed.length + added.length > 0),
        { minLength: 1, maxLength: 6 },
      ),
      tail: fc.constantFrom(undefined, ['last', 'last'], ['old', 'new'], ['last', 'last\n'], ['last\r\n', 'last']),
    })
    .map(({ shapes, tail }) => {
      const pieces = shapes.map(([removed, added, kept], piece) => ({
        before: removed.map((eol, line) => `old ${word} ${piece}.${line}${eol}`).join(''),
        after: added.map((eol, line) => `new ${word} ${piece}.${line}${eol}`).join(''),
        kept: `kept ${word} ${piece}${kept}`,
      }));
      if (tail && tail[0] === tail[1]) pieces.at(-1).kept += tail[0];
      else if (tail) pieces.push({ before: tail[0], after: tail[1], kept: '' });
      return pieces;
    });

export const textWith = (pieces, takes) =>
  pieces.map((piece, index) => (takes(index) ? piece.after : piece.before) + piece.kept).join('');

/** A file, and a verdict for each of its hunks in some order: [index, accepted]. */
export const reviewedFile = (word) =>
  changedFile(word).chain((pieces) =>
    fc.record({
      pieces: fc.constant(pieces),
      verdicts: fc
        .tuple(...pieces.map(() => fc.boolean()))
        .chain((each) => fc.shuffledSubarray([...each.entries()], { minLength: pieces.length })),
    }),
  );
