import { existsSync, mkdirSync, rmSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { type Roots, isInside } from '../../core/paths';
import { fields } from '../git/client';
import { repositoryOf } from '../git/locate';
import { type Held, keep } from './compare';
import { changedSince, copyOf, put } from './files';
import type { WorktreeRecord } from './records';

/** Names, as `.gitignore` does, the ignored files that a worktree gets a copy of. */
export const INCLUDE_FILE = '.worktreeinclude';
const MAX_COPIED_FILES = 20_000;

type Tools = Omit<Held, 'record'>;

export async function create(name: string, folder: string, from: Roots, tools: Tools): Promise<WorktreeRecord> {
  const origin = repositoryOf(from[0]);
  if (!origin) throw new Error(`A worktree needs git, and ${from[0]} is not in a repository. Run git init and commit.`);
  if (existsSync(folder)) throw new Error(`${folder} is already there. Move it away, or choose another name.`);
  const run = await tools.gitIn(origin);
  const commit = (await run(['rev-parse', '--revs-only', 'HEAD'])).trim();
  if (!commit) throw new Error('A worktree starts from a commit, and this repository has none yet. Commit first.');

  const uncommitted = [...(await changedSince(run, commit)).keys()];
  const include = ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${INCLUDE_FILE}`];
  const included = copyOf(origin, INCLUDE_FILE)?.mode === '644' ? fields(await run(include)) : [];
  if (uncommitted.length + included.length > MAX_COPIED_FILES) {
    throw new Error(
      `More than ${MAX_COPIED_FILES} files are uncommitted or named in ${INCLUDE_FILE}. Commit or ignore them first.`,
    );
  }

  const taken = (await run(['for-each-ref', '--format=%(refname:lstrip=2)', 'refs/heads'])).toLowerCase().split('\n');
  const stem = taken.includes('reins') ? `reins-${name}` : `reins/${name}`;
  let branch = stem;
  for (let count = 2; taken.includes(branch.toLowerCase()); count++) branch = `${stem}-${count}`;
  const inside = (root: string) => join(folder, relative(origin, root));
  const others = from.slice(1).filter((root) => isInside(root, origin));
  const roots: WorktreeRecord['roots'] = [inside(from[0]), ...others.map(inside)];
  const record = {
    version: 1 as const,
    name,
    branch,
    folder,
    roots,
    origin,
    ready: false,
    commit,
    landed: [],
    edited: [],
  };
  const shared: WorktreeRecord['shared'] = [];

  mkdirSync(dirname(folder), { recursive: true, mode: 0o700 });
  // The files come in a second step, since a config can name filters that hold only in the new worktree.
  // The lock keeps a git that cannot see the folder, as in another agent's sandbox, from pruning it.
  await run(['worktree', 'add', '--force', '--force', '--lock', '--no-checkout', '-b', branch, folder, commit]);
  try {
    await (
      await tools.gitIn(folder)
    )(['reset', '--hard', '--no-recurse-submodules']);
    // Deletions go first, since a folder may have taken a file's place.
    const deleted = new Set(uncommitted.filter((file) => !existsSync(join(origin, file))));
    for (const file of new Set([...deleted, ...uncommitted])) {
      const copy = copyOf(origin, file);
      if (copy === undefined) continue;
      if (copy) rmSync(join(folder, file), { recursive: true, force: true });
      put(folder, file, copy, origin);
      shared.push([file, await keep(tools.blobs, copy)]);
    }
    for (const file of included) put(folder, file, copyOf(origin, file) ?? null, origin);
    for (const root of roots) mkdirSync(root, { recursive: true });
  } catch (error) {
    await destroy({ ...record, shared }, tools);
    throw error;
  }
  return { ...record, shared };
}

export async function destroy({ folder, origin, branch, commit }: WorktreeRecord, { gitIn }: Tools): Promise<void> {
  if (!existsSync(origin)) return rmSync(folder, { recursive: true, force: true });
  const run = await gitIn(origin);
  // Git forgets a worktree whose folder is gone, and no longer knows one that has been pruned.
  await run(['worktree', 'remove', '--force', '--force', folder]).catch((error: unknown) => {
    if (existsSync(folder)) throw error;
  });
  const ref = `refs/heads/${branch}`;
  const tip = (await run(['rev-parse', '--revs-only', ref])).trim();
  const hasOwnCommits = tip && tip !== commit && (await run(['rev-list', '--count', `HEAD..${tip}`])).trim() !== '0';
  // `git branch -d` would replace the config, which ends whatever runs in a sandbox.
  if (tip && !hasOwnCommits) await run(['update-ref', '-d', ref, tip]);
}
