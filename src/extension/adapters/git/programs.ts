// Whether a repository's own config makes git start a program, even for a command that only reads.
import { existsSync, readFileSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { gitFolderOf, readSmallFile } from './locate';

const MAX_NESTING = 8;

/** With `objectformat`, the index has another layout than the one that is read below. */
const RISKY_CONFIG =
  /\[\s*(include|filter|gpg|hook|pager)|\b(textconv|external|\w*command|driver|askpass|promisor|partialclone|uploadpack)\s*=|\bfsmonitor\s*=(?!\s*(true|false)\s*$)|\bobjectformat\s*=/im;

const SUBMODULE_MODE = Buffer.from([0, 0, 0xe0, 0]);
/** From the mode of an entry in the index to its path. */
const PATH_OFFSET = 38;

/**
 * A bare repository among a project's files came with them and not from the person's own `git config`, so it counts
 * even in a trusted folder.
 */
export function gitRunsPrograms(folder: string, trusted: boolean): boolean {
  try {
    return searchUpward(folder, trusted);
  } catch {
    return true;
  }
}

function searchUpward(folder: string, trusted: boolean): boolean {
  for (let at = folder; ; at = dirname(at)) {
    if (existsSync(join(at, '.git'))) return !trusted && isRisky(at, gitFolderOf(at), 0);
    if (existsSync(join(at, 'HEAD')) && ['objects', 'commondir'].some((name) => existsSync(join(at, name)))) {
      return isRisky(at, at, 0);
    }
    if (dirname(at) === at) return false;
  }
}

function isRisky(top: string, gitFolder: string, depth: number): boolean {
  const common = resolve(gitFolder, readSmallFile(join(gitFolder, 'commondir')).trim());
  const files = [join(common, 'config'), join(gitFolder, 'config.worktree')];
  const config = files.map(readSmallFile).join('\n');
  const isUnread = (file: string) => statSync(file, { throwIfNoEntry: false })?.size && !readSmallFile(file);
  if (depth > MAX_NESTING || RISKY_CONFIG.test(config) || files.some(isUnread)) return true;
  // `git diff` refreshes the index, which runs this hook.
  const named = [...config.matchAll(/\bhookspath\s*=\s*(.*?)\s*$/gim)].map(([, path = '']) => path);
  if (named.some((path) => !/^[\w./-]+$/.test(path))) return true;
  const hooks = [join(common, 'hooks'), ...named.map((path) => resolve(top, path))];
  if (hooks.some((folder) => existsSync(join(folder, 'post-index-change')))) return true;
  const submodules = submodulesOf(gitFolder)?.map((path) => join(top, path));
  return (
    submodules?.some((path) => existsSync(join(path, '.git')) && isRisky(path, gitFolderOf(path), depth + 1)) ?? true
  );
}

/** At least the paths of all submodules, which git enters whether or not `.gitmodules` names them. Undefined if unknown. */
function submodulesOf(gitFolder: string): string[] | undefined {
  const file = join(gitFolder, 'index');
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return [];
  const index = readFileSync(file);
  if (readdirSync(gitFolder).some((name) => name.startsWith('sharedindex.'))) return undefined;
  const paths: string[] = [];
  for (let at = -1; (at = index.indexOf(SUBMODULE_MODE, at + 1)) >= 0;) {
    // Version 4 stores only what a path adds to the one before, and version 3 may add two bytes of flags.
    if (index[7] === 4) return undefined;
    for (const start of [at + PATH_OFFSET, at + PATH_OFFSET + 2]) {
      paths.push(index.toString('utf8', start, Math.max(start, index.indexOf(0, start))));
    }
  }
  return paths.filter((path) => /[^./]/.test(path));
}
