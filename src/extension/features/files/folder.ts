import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { count } from '../../core/text/clip';
import type { Outcome } from '../../core/tool';

const MAX_ENTRIES = 1000;

export function listFolder(path: string, first = 1, limit = MAX_ENTRIES): Outcome {
  const names = readdirSync(path, { withFileTypes: true })
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
    .toSorted();
  const shown = names.slice(first - 1, first - 1 + Math.min(limit, MAX_ENTRIES));
  const next = first + shown.length;
  const rest = next <= names.length ? `\n[${names.length} entries in all. Go on with offset ${next}.]` : '';
  return {
    content: shown.join('\n') + rest || 'The folder is empty.',
    view: { summary: count(names.length, 'entry', 'entries') },
  };
}

/** Names siblings that differ only in case, accents or extension. */
export function missingFile(path: string): Error {
  const stem = (name: string) =>
    name
      .normalize()
      .toLowerCase()
      .replace(/(?<=.)\.[^.]*$/, '');
  let similar: string[] = [];
  try {
    similar = readdirSync(dirname(path)).filter((name) => stem(name) === stem(basename(path)));
  } catch {
    // The folder is missing too.
  }
  const advice = similar.length ? `Its folder has ${similar.slice(0, 5).join(', ')}.` : 'Find it with Glob.';
  return new Error(`${path} does not exist. ${advice}`);
}
