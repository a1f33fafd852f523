import { createHash } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { errorCode } from '../../core/errors';
import { realPath } from '../../core/paths';

export function reinsHome(env: NodeJS.ProcessEnv): string {
  return realPath(resolve(env.REINS_HOME || join(homedir(), '.reins')));
}

/** Where a project's data lives. `root` is a real path, so every spelling of it leads here. */
export function projectFolder(home: string, root: string): string {
  const name = basename(root)
    .replaceAll(/[^\w.-]+/g, '-')
    .slice(0, 40);
  return join(home, 'projects', `${name}-${createHash('sha256').update(root).digest('hex').slice(0, 12)}`);
}

/** Most recently written first. */
export function conversationIds(project: string): string[] {
  let names: string[];
  try {
    names = readdirSync(project);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
  return names
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => ({
      id: basename(name, '.jsonl'),
      at: statSync(join(project, name), { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
    .toSorted((a, b) => b.at - a.at)
    .map(({ id }) => id);
}
