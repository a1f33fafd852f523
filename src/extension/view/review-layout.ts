import { diffWordsWithSpace } from 'diff';
import type { Verdicts } from '../core/gate/draft';
import { type Hunk, splitLines, withVisibleEnds, withoutEnd } from '../core/text/hunks';

const WORD_DIFF_TIMEOUT_MS = 20;

export interface Changes {
  /** A proposal is accepted or rejected before it is written; changes are kept or undone afterwards. */
  kind: 'proposal' | 'changes';
  title: string;
  before: string;
  hunks: Hunk[];
  verdicts: Verdicts;
}

export interface ReviewLine {
  kind: 'title' | 'same' | 'removed' | 'added';
  text: string;
  /** In the file as it is now. */
  number?: number;
}

/** An undecided hunk: lines `start` to `middle` are red, and from there to `end` green. */
export interface HunkPlace {
  index: number;
  start: number;
  middle: number;
  end: number;
}

export interface ReviewLayout {
  lines: ReviewLine[];
  places: HunkPlace[];
}

/** A file with its undecided hunks inline. The first line names the file, which tells the grammar its language. */
export function layOut({ kind: reviewing, title, before, hunks, verdicts }: Changes): ReviewLayout {
  const absent = reviewing === 'proposal' ? 'added' : 'removed';
  const source = splitLines(before);
  const lines: ReviewLine[] = [{ kind: 'title', text: visible(title) }];
  const places: HunkPlace[] = [];
  let number = 0;
  const add = (kind: ReviewLine['kind'], some: string[]) => {
    for (const line of some)
      lines.push({ kind, text: visible(withoutEnd(line)), number: kind === absent ? undefined : ++number });
  };
  let next = 0;
  for (const [index, hunk] of hunks.entries()) {
    const { at, removed, added } = hunk;
    add('same', source.slice(next, at));
    next = at + removed.length;
    const verdict = verdicts[index];
    if (verdict) add('same', verdict === 'accepted' ? added : removed);
    else {
      const start = lines.length;
      const marked = withVisibleEnds(hunk);
      add('removed', marked.removed);
      add('added', marked.added);
      places.push({ index, start, middle: start + removed.length, end: lines.length });
    }
  }
  add('same', source.slice(next));
  return { lines, places };
}

/** The editor would break the line at these. */
function visible(text: string): string {
  return text.replaceAll(/[\r\n\u2028\u2029]/g, '␍');
}

export interface WordSpan {
  kind: 'removed' | 'added';
  line: number;
  from: number;
  to: number;
}

/** The words that differ between a hunk's red and green lines. None when the two have little in common. */
export function changedWords({ lines }: ReviewLayout, { start, middle, end }: HunkPlace): WordSpan[] {
  if (start === middle || middle === end) return [];
  const textOf = (from: number, to: number) =>
    lines
      .slice(from, to)
      .map(({ text }) => text)
      .join('\n');
  const [red, green] = [textOf(start, middle), textOf(middle, end)];
  const parts = diffWordsWithSpace(red, green, { timeout: WORD_DIFF_TIMEOUT_MS }) ?? [];
  const shared = parts.reduce((sum, part) => sum + (part.added || part.removed ? 0 : part.value.trim().length), 0);
  if (shared < Math.min(red.trim().length, green.trim().length) / 4) return [];

  const spans: WordSpan[] = [];
  for (const kind of ['removed', 'added'] as const) {
    let line = kind === 'removed' ? start : middle;
    let column = 0;
    for (const part of parts.filter((each) => !each[kind === 'removed' ? 'added' : 'removed'])) {
      for (const [index, piece] of part.value.split('\n').entries()) {
        if (index) [line, column] = [line + 1, 0];
        if (part[kind] && piece) spans.push({ kind, line, from: column, to: column + piece.length });
        column += piece.length;
      }
    }
  }
  return spans;
}
