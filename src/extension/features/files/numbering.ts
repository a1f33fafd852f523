import { clip } from '../../core/text/clip';
import { splitLines, withoutEnd } from '../../core/text/hunks';

const MAX_READ_BYTES = 50 * 1024;

export interface Excerpt {
  text: string;
  first: number;
  last: number;
  total: number;
  /** Every character of the file is in it. */
  whole: boolean;
}

/** As many lines from `first` as fit. A number on every line would cost a tenth of a run's bill. */
export function excerpt(content: string, first = 1, limit = Infinity): Excerpt {
  const lines = splitLines(content);
  const shown: string[] = [];
  let room = MAX_READ_BYTES;
  let cut = false;
  const fits = Buffer.byteLength(content) <= room;
  for (const line of lines.slice(first - 1, first - 1 + limit)) {
    const number = first + shown.length;
    if (!fits) room -= Buffer.byteLength(line);
    if (room < 0 && shown.length) break;
    cut = room < 0;
    const text = cut
      ? clip(withoutEnd(line), MAX_READ_BYTES / 4, `… [line cut: it has ${line.length} characters; use Grep]`)
      : withoutEnd(line);
    shown.push(number === first || number % 10 === 0 ? `${number}→${text}` : text);
  }
  const last = first + shown.length - 1;
  return { text: shown.join('\n'), first, last, total: lines.length, whole: shown.length === lines.length && !cut };
}
