import type { DiffPreview, HunkPreview } from '../../../protocol/approvals';
import { clip } from './clip';
import { type Hunk, splitLines, withVisibleEnds, withoutEnd } from './hunks';

const CONTEXT_LINES = 2;
const MAX_HUNKS = 50;
const MAX_LINES_A_SIDE = 200;
const MAX_LINE_LENGTH = 2000;

/** A bounded picture of a change, for the chat and the log. The editor's review shows all of it. */
export function previewOf(
  path: string,
  before: string | null,
  hunks: Hunk[],
  mask: (text: string) => string,
): DiffPreview {
  const lines = splitLines(before ?? '');
  // Masked as one text, since a private key spans lines.
  const show = (some: string[]) =>
    splitLines(mask(some.slice(0, MAX_LINES_A_SIDE).join(''))).map((line) => clip(withoutEnd(line), MAX_LINE_LENGTH));
  let shownUpTo = 0;
  const previews = hunks
    .slice(0, MAX_HUNKS)
    .map(withVisibleEnds)
    .map(({ at, removed, added }, index): HunkPreview => {
      const end = at + removed.length;
      const above = lines.slice(Math.max(shownUpTo, at - CONTEXT_LINES), at);
      shownUpTo = Math.min(end + CONTEXT_LINES, hunks[index + 1]?.at ?? Infinity);
      const omitted = Math.max(0, removed.length - MAX_LINES_A_SIDE) + Math.max(0, added.length - MAX_LINES_A_SIDE);
      return {
        line: at + 1,
        above: show(above),
        removed: show(removed),
        added: show(added),
        below: show(lines.slice(end, shownUpTo)),
        ...(omitted > 0 && { omitted }),
        ...([...removed, ...added].some((line) => line.length > MAX_LINE_LENGTH) && { clipped: true }),
      };
    });
  return { path, created: before === null, ...lineCounts(hunks), hunks: previews, hunkCount: hunks.length };
}

export function lineCounts(hunks: Hunk[]): { added: number; removed: number } {
  const total = (side: 'added' | 'removed') => hunks.reduce((sum, hunk) => sum + hunk[side].length, 0);
  return { added: total('added'), removed: total('removed') };
}

/** Hunks as the model reads them. */
export function describeHunks(hunks: Hunk[]): string {
  const marked = (mark: string, lines: string[]) => lines.map((line) => `\n${mark}${withoutEnd(line)}`).join('');
  return hunks
    .map(withVisibleEnds)
    .map(({ at, removed, added }) => `@@ line ${at + 1}${marked('-', removed)}${marked('+', added)}`)
    .join('\n');
}
