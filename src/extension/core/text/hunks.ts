import { diffArrays } from 'diff';

/** A run of changed lines, line ends included. `at` indexes the old text's lines. */
export interface Hunk {
  at: number;
  removed: string[];
  added: string[];
}

/** Past this, the changed stretch is shown as one hunk. */
const DIFF_TIMEOUT_MS = 1000;

/** Lines with their ends, so that joining them gives the text back. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function withoutEnd(line: string): string {
  return line.endsWith('\n') ? line.slice(0, line.endsWith('\r\n') ? -2 : -1) : line;
}

export function diffLines(before: string[], after: string[]): Hunk[] {
  const shorter = Math.min(before.length, after.length);
  let head = 0;
  while (head < shorter && before[head] === after[head]) head++;
  let tail = 0;
  while (head + tail < shorter && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  const removed = before.slice(head, before.length - tail);
  const added = after.slice(head, after.length - tail);
  if (!removed.length && !added.length) return [];

  const parts = removed.length && added.length && diffArrays(removed, added, { timeout: DIFF_TIMEOUT_MS });
  if (!parts) return [{ at: head, removed, added }];
  const hunks: Hunk[] = [];
  let at = head;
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
  const all = [...diffTexts(base, ours), ...diffTexts(base, theirs)].toSorted((a, b) => a.at - b.at);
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
  return first.at === second.at || first.at + first.removed.length > second.at || wouldJoinLines;
}
