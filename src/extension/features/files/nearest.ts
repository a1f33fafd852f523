import { clip } from '../../core/text/clip';
import { splitLines } from '../../core/text/hunks';

const MAX_LINES = 30;
const MAX_LINE_LENGTH = 300;
/** Characters that a model reads as a plain space, as nothing, or as part of the letter before. */
const INVISIBLE = /(?! )[\p{Zs}\p{Cf}\u0300-\u036F]/gu;

/** With its invisible characters as JSON escapes, which is how the model can write them. */
export function spelled(text: string): string {
  return text.replaceAll(INVISIBLE, (each) => `\\u${each.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** Shows the stretch of the file that shares most words with what was asked for. It is never applied. */
export function adviceFor(text: string, wanted: string): string {
  if (/^\d+→/m.test(wanted)) return 'Leave out the line numbers and "→" that Read adds.';
  const wordsOf = (part: string) => new Set(part.match(/[\p{L}\p{N}_]+/gu));
  const words = wordsOf(wanted);
  const lines = splitLines(text);
  const span = splitLines(wanted).length;
  // Other words count against a line, but not so much that a long one can never be the nearest.
  const scores = lines.map((line) => {
    const own = [...wordsOf(line)];
    const shared = own.filter((word) => words.has(word));
    return shared.join('').length - Math.min((own.length - shared.length) / 2, 2);
  });
  let best = { at: 0, score: 0 };
  let score = 0;
  for (const [end, each] of scores.entries()) {
    score += each - (scores[end - span] ?? 0);
    if (score > best.score) best = { at: Math.max(0, end - span + 1), score };
  }
  if (!best.score) return 'Nothing in the file is like it. Read the file again.';
  // Of a long stretch, the part that matters starts where it first differs.
  const same = splitLines(wanted).findIndex((line, index) => !lines[best.at + index]?.includes(line));
  const start = best.at + (span > MAX_LINES ? Math.max(0, same - 2) : 0);
  const nearest = lines
    .slice(start, Math.min(start + MAX_LINES, best.at + span))
    .map((line) => clip(line, MAX_LINE_LENGTH, '…\n'))
    .join('');
  const shown = spelled(nearest);
  const note = shown === nearest ? '' : ', with invisible characters as \\u escapes';
  return `It must match exactly, spaces and quotes included. The nearest text is at line ${start + 1}${note}:\n${shown}`;
}
