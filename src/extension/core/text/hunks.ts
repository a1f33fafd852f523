import { diffArrays } from 'diff';
import { anchorsOf } from './anchors';

/** A run of changed lines, line ends included. `at` indexes the old text's lines. */
export interface Hunk {
  at: number;
  removed: string[];
  added: string[];
}

/** Past this, each changed stretch that is left is one hunk. */
const DIFF_TIMEOUT_MS = 1000;
const SHORT_DIFF_LINES = 200;

/** Lines with their ends, so that joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function withoutEnd(line: string): string {
  return line.endsWith('\n') ? line.slice(0, line.endsWith('\r\n') ? -2 : -1) : line;
}

/** A hunk that changes only line ends would look like no change, so it is given marks for them. */
export function withVisibleEnds(hunk: Hunk): Hunk {
  const { at, removed, added } = hunk;
  const alike =
    removed.length === added.length &&
    removed.every((line, index) => withoutEnd(line) === withoutEnd(added[index] ?? ''));
  const mark = (line: string) => `${line.replace(/\r\n$/, '␍␊').replace('\n', '␊')}\n`;
  return alike ? { at, removed: removed.map(mark), added: added.map(mark) } : hunk;
}

export function diffLines(before: string[], after: string[]): Hunk[] {
  const deadline = Date.now() + DIFF_TIMEOUT_MS;
  const whole = narrowed({ at: 0, removed: before, added: after });
  // The shortest diff takes time with the square of its length, so a long one is made stretch by stretch.
  return (
    shortest(whole, SHORT_DIFF_LINES, deadline) ??
    stretches(whole).flatMap((stretch) => shortest(stretch, Infinity, deadline) ?? [stretch])
  );
}

/** Without the lines that both sides start or end with. */
function narrowed({ at, removed, added }: Hunk): Hunk {
  const shorter = Math.min(removed.length, added.length);
  let head = 0;
  while (head < shorter && removed[head] === added[head]) head++;
  let tail = 0;
  while (head + tail < shorter && removed.at(-1 - tail) === added.at(-1 - tail)) tail++;
  return {
    at: at + head,
    removed: removed.slice(head, removed.length - tail),
    added: added.slice(head, added.length - tail),
  };
}

/** What lies between the lines that surely stayed. */
function stretches({ at, removed, added }: Hunk): Hunk[] {
  const found: Hunk[] = [];
  let [from, to] = [0, 0];
  for (const [before, after] of [...anchorsOf(removed, added), [removed.length, added.length] as const]) {
    if (before > from || after > to)
      found.push(narrowed({ at: at + from, removed: removed.slice(from, before), added: added.slice(to, after) }));
    [from, to] = [before + 1, after + 1];
  }
  return found;
}

/** Undefined when it has more than `maxEditLength` lines or is not found in time. */
function shortest(stretch: Hunk, maxEditLength: number, deadline: number): Hunk[] | undefined {
  const { removed, added } = stretch;
  if (!removed.length && !added.length) return [];
  const fresh = new Set(added);
  if (!removed.some((line) => fresh.has(line))) return [stretch];
  const parts = diffArrays(removed, added, { maxEditLength, timeout: deadline - Date.now() });
  if (!parts) return undefined;
  const hunks: Hunk[] = [];
  let { at } = stretch;
  let open: Hunk | undefined;
  for (const part of parts) {
    if (part.added || part.removed) {
      if (!open) hunks.push((open = { at, removed: [], added: [] }));
      const side = part.added ? 'added' : 'removed';
      open[side] = open[side].concat(part.value);
    } else open = undefined;
    if (!part.added) at += part.count;
  }
  return hunks;
}

export function diffTexts(before: string, after: string): Hunk[] {
  return diffLines(splitLines(before), splitLines(after));
}

/** `hunks` are in order, and all refer to `before`. */
export function applyHunks(before: string, hunks: Hunk[]): string {
  const lines = splitLines(before);
  let text = '';
  let next = 0;
  for (const { at, removed, added } of hunks) {
    text += lines.slice(next, at).join('') + added.join('');
    next = at + removed.length;
  }
  return text + lines.slice(next).join('');
}

/** Both sets of changes to `base`, or undefined where they touch the same lines. */
export function merge(base: string, ours: string, theirs: string): string | undefined {
  if (ours === base || ours === theirs) return theirs;
  const all = [...diffTexts(base, ours), ...diffTexts(base, theirs)].toSorted(
    (a, b) => a.at - b.at || a.removed.length - b.removed.length,
  );
  const merged: Hunk[] = [];
  for (const hunk of all) {
    const previous = merged.at(-1);
    if (previous && JSON.stringify(previous) === JSON.stringify(hunk)) continue;
    if (previous && collide(previous, hunk)) return undefined;
    merged.push(hunk);
  }
  return applyHunks(base, merged);
}

function collide(first: Hunk, second: Hunk): boolean {
  const wouldJoinLines = first.added.at(-1)?.endsWith('\n') === false;
  const bothInsertHere = first.at === second.at && !second.removed.length;
  return bothInsertHere || first.at + first.removed.length > second.at || wouldJoinLines;
}
