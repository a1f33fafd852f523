import type { ChangeScope } from '../../../protocol/undo';
import { splitLines } from '../../core/text/hunks';
import type { FileReview } from './reviews';

/**
 * A click on the review `shown`, in terms of the review as it is `now`. It carries over only where it covers nothing
 * that the person has not seen. Otherwise it keeps the old revision, and is refused.
 */
export function scopeNow(shown: FileReview, now: FileReview | undefined, hunk?: number): ChangeScope {
  const { path } = shown;
  const moved = now && now.revision !== shown.revision ? now : undefined;
  const [seen, present] = moved ? [marksOf(shown), marksOf(moved)] : [[], []];
  if (hunk === undefined) {
    const isSeen = present.length > 0 && present.every((mark) => onlyPlace(present, mark) >= 0 && seen.includes(mark));
    return { kind: 'file', path, revision: (isSeen && moved ? moved : shown).revision };
  }
  const mark = seen[hunk] ?? '';
  const index = onlyPlace(seen, mark) < 0 ? -1 : onlyPlace(present, mark);
  return moved && index >= 0
    ? { kind: 'hunks', path, revision: moved.revision, hunks: [index] }
    : { kind: 'hunks', path, revision: shown.revision, hunks: [hunk] };
}

/** Each hunk with the lines on either side, which tell like changes apart. */
function marksOf({ baseline, hunks }: FileReview): string[] {
  const lines = splitLines(baseline ?? '');
  return hunks.map(({ at, removed, added }) =>
    JSON.stringify([lines[at - 1], removed, added, lines[at + removed.length]]),
  );
}

function onlyPlace(marks: string[], mark: string): number {
  const index = marks.indexOf(mark);
  return index === marks.lastIndexOf(mark) ? index : -1;
}
