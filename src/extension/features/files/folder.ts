import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { Agent } from '../../core/agent';
import { locate } from '../../core/paths';
import { count } from '../../core/text/clip';
import type { Outcome } from '../../core/tool';
import { spelled } from './nearest';

const MAX_ENTRIES = 1000;

export function listFolder(path: string, first = 1, limit = MAX_ENTRIES): Outcome {
  const names = readdirSync(path, { withFileTypes: true })
    .map((entry) => entry.name + (entry.isDirectory() ? '/' : ''))
    .toSorted();
  const summary = count(names.length, 'entry', 'entries');
  if (first > Math.max(names.length, 1)) throw new Error(`${path} has ${summary}. Give a smaller offset.`);
  const shown = names.slice(first - 1, first - 1 + Math.min(limit, MAX_ENTRIES));
  const next = first + shown.length;
  const rest = next <= names.length ? `\n[${names.length} entries in all. Go on with offset ${next}.]` : '';
  return {
    content: shown.join('\n') + rest || 'The folder is empty.',
    view: { summary },
  };
}

/** Names siblings that differ only in case, accents, the kind of space or extension. */
export function missingFile(path: string, otherwise = 'Find it with Glob.'): Error {
  const stem = (name: string) =>
    name
      .normalize('NFKD')
      .replaceAll(/\p{M}/gu, '')
      .toLowerCase()
      .replace(/(?<=.)\.[^.]*$/, '');
  let similar: string[] = [];
  try {
    similar = readdirSync(dirname(path)).filter((name) => stem(name) === stem(basename(path)));
  } catch {
    // The folder is missing too.
  }
  const advice = similar.length ? `Its folder has ${similar.slice(0, 5).map(spelled).join(', ')}.` : otherwise;
  return new Error(`${path} does not exist. ${advice}`);
}

/** Resolving a path drops a final slash, which would make a file of what was meant as a folder. */
export function locateFile(written: string, agent: Agent): ReturnType<typeof locate> {
  if (/(^|[\\/])$/.test(written)) throw new Error('file_path must end in the name of a file. Its folders are created.');
  return locate(written, agent.roots[0]);
}
