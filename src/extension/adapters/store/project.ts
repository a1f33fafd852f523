import { createHash } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { errorCode } from '../../core/errors';
import { realPath } from '../../core/paths';
import { logFile } from './log-file';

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

/** The folder of a conversation that exists. */
export function storedFolder(project: string, id: string): string {
  const folder = join(project, id);
  if (!/^[\w-]+$/.test(id) || !existsSync(logFile(folder))) throw new Error(`This project has no conversation ${id}.`);
  return folder;
}

/** The names in a project's folder, which is made with its first conversation. */
export function namesIn(project: string): string[] {
  try {
    return readdirSync(project);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** Most recently written first. */
export function storedConversations(project: string, names = namesIn(project)): { id: string; updatedAt: number }[] {
  return names
    .flatMap((name) => {
      const id = /^([\w-]+)\.jsonl$/.exec(name)?.[1];
      const stats = id && statSync(join(project, name), { throwIfNoEntry: false });
      return id && stats && stats.isFile() ? [{ id, updatedAt: stats.mtimeMs }] : [];
    })
    .toSorted((a, b) => b.updatedAt - a.updatedAt);
}

export function conversationIds(project: string): string[] {
  return storedConversations(project).map(({ id }) => id);
}
