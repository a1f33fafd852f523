import { sep } from 'node:path';
import { bashWord } from '../../core/text/shell-words';

/** A path as one word of a command. */
export function shellWord(path: string): string {
  const slashed = path.replaceAll(sep, '/').replace(/^-/, './-');
  return /^[\w./@-]+$/.test(slashed) ? slashed : bashWord(slashed);
}
