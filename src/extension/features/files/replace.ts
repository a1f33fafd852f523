import { keepLineEnds, toLf } from '../../core/text/line-ends';
import { adviceFor } from './nearest';

export interface Replacement {
  old_string: string;
  new_string: string;
  replace_all?: boolean;
}

/** The text as an error may show it to the model, if it may. */
type Quote = (text: string) => string | undefined;

const MAX_LINES_NAMED = 10;

/** A lone CR ends a line only in a file that has no other line end. */
export function withLineFeeds(text: string): string {
  return text.includes('\n') ? text : text.replaceAll('\r', '\n');
}

/** Applies replacements in order, each matching exactly apart from line ends. */
export function replaceAll(text: string, replacements: Replacement[], quote: Quote): string {
  const fed = withLineFeeds(text);
  const result = replacements.reduce((current, replacement, index) => {
    const replaced = replace(current, replacement, quote);
    if (typeof replaced === 'string') return replaced;
    const which = replacements.length > 1 ? `Nothing was changed. In edit ${index + 1}: ` : '';
    throw new Error(which + replaced.problem);
  }, fed);
  return fed === text ? result : result.replaceAll('\n', '\r');
}

function replace(text: string, { old_string, new_string, replace_all }: Replacement, quote: Quote) {
  const [plain, from, to] = [toLf(text), toLf(old_string), toLf(new_string)];
  if (!from) return { problem: 'old_string is empty. Give the text to replace, or use Write for a whole file.' };
  if (from === to) return { problem: 'old_string and new_string are the same.' };
  const first = plain.indexOf(from);
  if (first < 0) {
    const shown = quote(plain);
    return {
      problem: `old_string was not found. ${shown === undefined ? 'Read the file first.' : adviceFor(shown, from)}`,
    };
  }
  if (!replace_all && plain.includes(from, first + 1)) {
    const lines = linesOf(plain, from);
    return { problem: `old_string is not unique: it starts on lines ${lines}. Add nearby text, or set replace_all.` };
  }
  return plain === text ? text.replaceAll(from, () => to) : splice(text, plain.split(from), from, to);
}

/** Replaces `from` between `parts`, which are `text` without its CRs. What lies between is copied from `text`. */
function splice(text: string, parts: string[], from: string, to: string): string {
  let at = 0;
  let lineEnd = -1;
  function take({ length }: string): string {
    const start = at;
    for (let left = length; left > 0; left--) at += text.startsWith('\r\n', at) ? 2 : 1;
    return text.slice(start, at);
  }
  function replacement(): string {
    const old = take(from);
    if (old.includes('\n')) return keepLineEnds(old, to);
    if (lineEnd < at) lineEnd = text.includes('\n', at) ? text.indexOf('\n', at) : Infinity;
    const model = lineEnd === Infinity ? lastEnd : lineEnd;
    return text[model - 1] === '\r' ? to.replaceAll('\n', '\r\n') : to;
  }
  const lastEnd = text.lastIndexOf('\n');
  return parts.map((part, index) => (index ? replacement() : '') + take(part)).join('');
}

function linesOf(text: string, part: string): string {
  const lines: number[] = [];
  let at = text.indexOf(part);
  for (; at >= 0 && lines.length < MAX_LINES_NAMED; at = text.indexOf(part, at + 1))
    lines.push(text.slice(0, at).split('\n').length);
  return lines.join(', ') + (at >= 0 ? ' and more' : '');
}
