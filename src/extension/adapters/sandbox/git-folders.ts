import { type Stats, lstatSync, readFileSync, readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { isInside, realPath } from '../../core/paths';

/** The files in a git folder that make git run a program, or lead it to others that do. */
export const GIT_CONTROLS = ['config', 'config.worktree', 'hooks', 'commondir', 'gitdir'];

export function inspect(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

function list(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

export function smallText(path: string): string | undefined {
  const stats = inspect(path);
  return stats?.isFile() && stats.size < 64 * 1024 ? readFileSync(path, 'utf8') : undefined;
}

/** The repository's own folder, if a commit in `root` needs it and it lies elsewhere: above, or in the main worktree. */
export function outerGitFolder(root: string, userHome: string): string | undefined {
  let top = root;
  while (!inspect(join(top, '.git'))) {
    if (dirname(top) === top) return undefined;
    top = dirname(top);
  }
  const dotGit = join(top, '.git');
  if (isInside(userHome, top)) return undefined;
  if (inspect(dotGit)?.isDirectory()) return top === root ? undefined : dotGit;
  const named = /^gitdir: (.+)/.exec(smallText(dotGit) ?? '')?.[1];
  if (!named) return undefined;
  // The file came with the project, so the folder that it names must point back.
  const folder = realPath(resolve(top, named.trim()));
  const leadsTo = (text: string | undefined, path: string) => text && realPath(resolve(folder, text.trim())) === path;
  if (basename(dirname(folder)) === 'worktrees' && leadsTo(smallText(join(folder, 'gitdir')), dotGit))
    return dirname(dirname(folder));
  return leadsTo(/^\s*worktree = (.+)/m.exec(smallText(join(folder, 'config')) ?? '')?.[1], top) ? folder : undefined;
}

/** The controls that exist in a git folder, its worktrees and its submodules. A `.git` file is itself one. */
export function gitControls(folder: string): string[] {
  if (!inspect(folder)?.isDirectory()) return [folder];
  const names = list(folder);
  const nested = (parent: string): string[] =>
    list(parent)
      .map((name) => join(parent, name))
      .flatMap((each) => {
        if (!inspect(each)?.isDirectory()) return [each];
        return inspect(join(each, 'HEAD')) ? gitControls(each) : nested(each);
      });
  return names.flatMap((name) => {
    const path = join(folder, name);
    if (GIT_CONTROLS.includes(name)) return [path];
    if (name !== 'modules' && name !== 'worktrees') return [];
    return inspect(path)?.isDirectory() ? nested(path) : [path];
  });
}

/** Git takes any folder that looks like this for a repository, whatever its name. */
export function isGitFolder(folder: string): boolean {
  const has = (name: string) => inspect(join(folder, name)) !== undefined;
  return has('HEAD') && (has('commondir') || (has('objects') && has('refs')));
}
