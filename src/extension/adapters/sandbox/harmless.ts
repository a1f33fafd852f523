// New protected files that need not be set aside, since they make nothing run that did not before.
import { readFileSync, readdirSync } from 'node:fs';
import { basename, dirname, join, relative, resolve } from 'node:path';
import { realPath } from '../../core/paths';
import { inspect, isGitFolder, smallText } from './git-folders';

/** All that `git init` and `git clone` write, and a name to commit under. */
const PLAIN_CONFIG_LINE =
  /^\s*(|\[(core|user|extensions|(remote|branch) "[\w./-]+")\]|(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|objectformat|refstorage|name|email|fetch|merge|remote|url) = (?!.*::)[^\\[]*)$/;

/** Whether this is a control as a new repository or worktree has it. */
export function isPlainGitControl(path: string): boolean {
  const [folder, name] = [dirname(path), basename(path)];
  if (name === '.git') return smallText(path) === '';
  if (basename(dirname(folder)) === 'worktrees' && isGitFolder(dirname(dirname(folder)))) {
    return name === 'gitdir' || (name === 'commondir' && smallText(path) === '../..\n');
  }
  if (basename(folder) !== '.git' && !isGitFolder(folder)) return false;
  if (name === 'hooks')
    return Boolean(inspect(path)?.isDirectory()) && readdirSync(path).every((each) => each.endsWith('.sample'));
  const lines = name === 'config' ? smallText(path)?.split('\n') : undefined;
  return lines?.every((line) => PLAIN_CONFIG_LINE.test(line)) ?? false;
}

/** Whether this ties a worktree to a repository that is `guarded`, or is its copy of a file that is guarded there. */
export function belongsToWorktree(path: string, guarded: Map<string, string>): boolean {
  let top = dirname(path);
  while (!inspect(join(top, '.git')) && top !== dirname(top)) top = dirname(top);
  const named = /^gitdir: (.+)\n$/.exec(smallText(join(top, '.git')) ?? '')?.[1];
  // Git follows a link before it goes up, and `resolve` does not.
  if (!named || /[^./][^/]*\/(\.?\/)*\.\.(\/|$)/.test(named)) return false;
  const folder = resolve(top, named);
  const repository = dirname(dirname(folder));
  if (realPath(folder) !== folder || basename(dirname(folder)) !== 'worktrees') return false;
  if (!guarded.has(join(repository, 'config'))) return false;
  if (path === join(top, '.git')) return true;
  const original = join(dirname(repository), relative(top, path));
  return guarded.has(original) && isCopy(path, original);
}

/** A folder may lack some of the original's files, as a checkout lacks those that git ignores. */
function isCopy(path: string, original: string): boolean {
  const [own, other] = [inspect(path), inspect(original)];
  if (own?.isDirectory()) return readdirSync(path).every((name) => isCopy(join(path, name), join(original, name)));
  return (
    Boolean(own?.isFile() && other?.isFile() && own.size === other.size) &&
    readFileSync(path).equals(readFileSync(original))
  );
}
