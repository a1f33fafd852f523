import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

const MAX_BYTES = 1024 * 1024;

/** The top of the working tree that holds `folder`. */
export function repositoryOf(folder: string): string | undefined {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repositoryOf(dirname(folder));
}

/** In a submodule or a linked worktree, `.git` is a file that names the real folder. */
export function gitFolderOf(top: string): string {
  const named = /^gitdir: (.+)/.exec(readSmallFile(join(top, '.git')))?.[1];
  return resolve(top, named?.trim() ?? '.git');
}

/** Empty for anything but a readable regular file, since a project can put a pipe or a device there. */
export function readSmallFile(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size < MAX_BYTES ? new TextDecoder().decode(readFileSync(path)) : '';
  } catch {
    return '';
  }
}
