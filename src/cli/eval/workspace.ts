// The copy of a task's project that an attempt starts from.
import { lstatSync, mkdirSync, readdirSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { git } from '../../extension/adapters/git/client';
import { type Copy, copyOf, put } from '../../extension/adapters/worktrees/files';
import { isInside } from '../../extension/core/paths';
import { isSecretFile } from '../../extension/core/protected';

export type Files = Map<string, Copy>;

export interface Project {
  repository?: string;
  commit?: string;
  /** Laid over the repository. */
  files: Files;
}

export function filesIn(folder: string): Files {
  const names = readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((name) => name.replaceAll(sep, '/'));
  const own = names.filter((name) => !name.split('/').includes('.git')).sort();
  return new Map(own.flatMap((name) => [copyOf(folder, name) ?? []].flat().map((copy) => [name, copy])));
}

export function putFiles(folder: string, files: Files): void {
  for (const [name, copy] of files) put(folder, name, copy);
}

export async function commitOf(repository: string, name: string): Promise<string> {
  return (await git(['-C', repository, 'rev-parse', '--verify', '--end-of-options', `${name}^{commit}`])).trim();
}

/**
 * Makes a repository with one commit, since the project's own history may hold the fix. Of `answers`, those that lie in
 * the project are left out. Returns the id of the commit's tree.
 */
export async function makeWorkspace(project: Project, folder: string, answers: string[]): Promise<string> {
  const { repository, commit, files } = project;
  mkdirSync(folder, { recursive: true });
  if (repository) {
    const source = commit ? await checkOut(repository, commit, `${folder}.source`) : repository;
    const inner = answers.filter((path) => path !== repository && isInside(path, repository));
    const left = new Set(inner.map((path) => join(source, path.slice(repository.length))));
    // The new commit would show a secret file to anyone who may run git.
    const isPrivate = (path: string) => !commit && isSecretFile(path) && !lstatSync(path).isDirectory();
    const filter = (path: string) => basename(path) !== '.git' && !left.has(path) && !isPrivate(path);
    await cp(source, folder, { recursive: true, verbatimSymlinks: true, filter });
  }
  putFiles(folder, files);
  const config = ['user.name=Reins', 'user.email=reins@localhost', 'gc.auto=0', 'maintenance.auto=false'];
  const run = (...args: string[]) => git(['-C', folder, ...args], { config });
  await run('init', '--initial-branch=main');
  // What a commit holds stays tracked, though an ignore rule may match it.
  await run('add', '--all', '--verbose', ...(commit ? ['--force'] : []));
  await run('commit', '--allow-empty', '--message=Start');
  return (await run('rev-parse', 'HEAD^{tree}')).trim();
}

/** Writes the commit's files for the folder `repository`, and touches neither its index nor its working tree. */
async function checkOut(repository: string, commit: string, target: string): Promise<string> {
  const ask = async (...args: string[]) => (await git(['-C', repository, 'rev-parse', ...args])).trim();
  const [gitFolder, prefix] = await Promise.all([ask('--absolute-git-dir'), ask('--show-prefix')]);
  mkdirSync(target);
  const options = { gitFolder, indexFile: `${target}.index`, config: ['core.sparseCheckout=false'] };
  await git(
    [`--work-tree=${target}`, 'read-tree', '--reset', '-u', '--no-recurse-submodules', `${commit}:${prefix}`],
    options,
  );
  return target;
}
