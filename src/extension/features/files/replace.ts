import { clip } from '../../core/text/clip';
import { splitLines } from '../../core/text/hunks';
import { keepLineEnds, toLf } from '../../core/text/line-ends';

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

const MAX_LINES_NAMED = 10;
const MAX_NEAREST_LINES = 12;

/**
 * Applies replacements in order, each matching exactly apart from line ends. `mayQuote` says whether an error may
 * show the model lines of the file.
 */
export function replaceAll(text: string, replacements: Replacement[], mayQuote: boolean): string {
  let result = toLf(text);
  for (const [index, replacement] of replacements.entries()) {
    const which = replacements.length > 1 ? `Nothing was changed. In edit ${index + 1}: ` : '';
    const [from, to] = [toLf(replacement.old_string), toLf(replacement.new_string)];
    if (!from) throw new Error(`${which}old_string is empty. Give the text to replace, or use Write for a whole file.`);
    if (from === to) throw new Error(`${which}old_string and new_string are the same.`);
    const at = result.indexOf(from);
    if (at < 0)
      throw new Error(
        `${which}old_string was not found. ${mayQuote ? adviceFor(result, from) : 'Read the file first.'}`,
      );
    if (!replacement.replace_all && result.includes(from, at + 1)) {
      throw new Error(
        `${which}old_string is not unique: it starts on lines ${linesOf(result, from)}. Add nearby text, or set replace_all.`,
      );
    }
    result = result.replaceAll(from, () => to);
  }
  return keepLineEnds(text, result);
}

function linesOf(text: string, part: string): string {
  const lines: number[] = [];
  let at = text.indexOf(part);
  for (; at >= 0 && lines.length < MAX_LINES_NAMED; at = text.indexOf(part, at + 1))
    lines.push(text.slice(0, at).split('\n').length);
  return lines.join(', ') + (at >= 0 ? ' and more' : '');
}

/** Shows the stretch of the file that shares most words with what was asked for. It is never applied. */
function adviceFor(text: string, wanted: string): string {
  if (/^\d+→/m.test(wanted)) return 'Leave out the line numbers and "→" that Read adds.';
  const wordsOf = (part: string) => new Set(part.match(/[\p{L}\p{N}_]+/gu));
  const words = wordsOf(wanted);
  const lines = splitLines(text);
  const span = Math.min(splitLines(wanted).length, MAX_NEAREST_LINES);
  const scores = lines.map((line) =>
    [...wordsOf(line)].reduce((sum, word) => sum + (words.has(word) ? word.length : -0.5), 0),
  );
  let best = { at: 0, score: 0 };
  for (const at of scores.keys()) {
    const score = scores.slice(at, at + span).reduce((sum, each) => sum + each, 0);
    if (score > best.score) best = { at, score };
  }
  if (!best.score) return 'Nothing in the file is like it. Read the file again.';
  const nearest = lines.slice(best.at, best.at + span).map((line) => clip(line, 500, '…\n'));
  return `It must match exactly, spaces and quotes included. The nearest text is at line ${best.at + 1}:\n${nearest.join('')}`;
}
