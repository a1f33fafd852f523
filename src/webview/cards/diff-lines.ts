import { diffWordsWithSpace } from 'diff';
import type { DiffPreview, HunkPreview } from '../../protocol/approvals';

export interface Piece {
  text: string;
  changed: boolean;
}

export interface DiffLine {
  kind: 'context' | 'removed' | 'added';
  /** In the file as it was, like the inline review. An added line has none. */
  number: number | undefined;
  pieces: Piece[];
}

/** Past this many changed words, marks on single words are noise and cost time. */
const MAX_CHANGED_WORDS = 200;
/** The share of the shorter side that must be unchanged for word marks to help. */
const MIN_COMMON = 0.4;

/** A diff is one row, drawn all at once. No hunk starts past this many changed lines. */
const MAX_LINES = 500;

export function shownHunks({ hunks }: DiffPreview): HunkPreview[] {
  let lines = 0;
  return hunks.filter(({ removed, added }) => {
    const fits = lines < MAX_LINES;
    lines += removed.length + added.length;
    return fits;
  });
}

const unmarked = (lines: string[]) => lines.map((text) => [{ text, changed: false }]);

function markWords({ removed, added }: HunkPreview): { removed: Piece[][]; added: Piece[][] } {
  const [before, after] = [removed.join('\n'), added.join('\n')];
  const changes = before && after ? diffWordsWithSpace(before, after, { maxEditLength: MAX_CHANGED_WORDS }) : undefined;
  const common = changes?.reduce((sum, it) => sum + (it.added || it.removed ? 0 : it.value.length), 0) ?? 0;
  if (!changes || common < MIN_COMMON * Math.min(before.length, after.length)) {
    return { removed: unmarked(removed), added: unmarked(added) };
  }

  const side = (other: 'added' | 'removed') => {
    const lines: Piece[][] = [[]];
    for (const change of changes.filter((it) => !it[other])) {
      change.value.split('\n').forEach((text, index) => {
        if (index > 0) lines.push([]);
        // The indent after an inserted line break is the old line's own.
        const changed = (change.added || change.removed) && (index === 0 || text.trim() !== '');
        if (text) lines.at(-1)!.push({ text, changed });
      });
    }
    return lines;
  };
  return { removed: side('added'), added: side('removed') };
}

/** For each hunk, its lines up to the last changed one, and the context below. */
export function diffLines(hunks: HunkPreview[]): { lines: DiffLine[]; below: DiffLine[] }[] {
  const numbered = (kind: DiffLine['kind'], rows: Piece[][], first?: number) =>
    rows.map((pieces, index) => ({ kind, pieces, number: first && first + index }));
  return hunks.map((hunk) => {
    const marked = markWords(hunk);
    const lines = [
      ...numbered('context', unmarked(hunk.above), hunk.line - hunk.above.length),
      ...numbered('removed', marked.removed, hunk.line),
      ...numbered('added', marked.added),
    ];
    // Lines that the preview left out may have been removed ones.
    const after = hunk.omitted ? undefined : hunk.line + hunk.removed.length;
    return { lines, below: numbered('context', unmarked(hunk.below), after) };
  });
}
