// Cheap looks at the disk, for what is asked many times in a round.
import { statSync } from 'node:fs';
import { errorCode, messageOf } from './errors';

let moment = 0;
let ending = false;

/** Ends every glance. Whatever in this process changes a file calls it. */
export function diskChanged(): void {
  moment++;
}

/**
 * Repeats what `look` gave for the same arguments, until the event loop turns or `diskChanged` is called. So an answer
 * never outlasts a command or a wait for the person.
 */
export function glance<Args extends string[], Value>(look: (...args: Args) => Value): (...args: Args) => Value {
  const answers = new Map<string, Value>();
  let taken = -1;
  return (...args) => {
    if (taken !== moment) answers.clear();
    taken = moment;
    const key = args.join('\0');
    if (answers.has(key)) return answers.get(key) as Value;
    if (!ending) setImmediate(endMoment);
    ending = true;
    const answer = look(...args);
    answers.set(key, answer);
    return answer;
  };
}

function endMoment(): void {
  ending = false;
  moment++;
}

/** Changes whenever the file does. Empty for a missing file. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}` : '';
  } catch (error) {
    return errorCode(error) === 'ENOTDIR' ? '' : messageOf(error);
  }
}
