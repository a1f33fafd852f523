// Where attempts take place, and what must stay out of their sight.
import { execFile } from 'node:child_process';
import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { promisify } from 'node:util';
import { fields, git } from '../../extension/adapters/git/client';
import { repositoryOf } from '../../extension/adapters/git/locate';
import { findTools } from '../../extension/adapters/sandbox/requirements';
import { Custodian } from '../../extension/adapters/shell/custodian';
import { commandEnvironment } from '../../extension/adapters/shell/environment';
import { worktreesHome } from '../../extension/adapters/worktrees/shelf';
import { placesOf, secretsOf } from '../../extension/compose/insights/stored';
import { messageOf } from '../../extension/core/errors';
import { isInside, realPath } from '../../extension/core/paths';
import { HOME_CREDENTIALS, REGISTRY_SETTINGS } from '../../extension/core/protected';
import type { Host } from '../../extension/host';
import type { Task } from './task-file';

/** Each hidden path is a mount, and a sandbox has only so many. */
const MANY_PATHS = 100;

export interface Site {
  /** It goes when the process does, by `kill -9` too. */
  folder: string;
  dist: string;
  /** The task file, the hidden checks and the fixes. */
  answers: string[];
  /** Those, the repositories, their history, every other attempt, earlier results, and the person's credentials. */
  hidden: string[];
  /** For commands. */
  environment(): Record<string, string>;
  /** Hides the secrets that a command in `root` may have printed. */
  mask(text: string, root: string): string;
  close(): Promise<void>;
}

export async function openSite(host: Host, tasks: Task[]): Promise<Site> {
  try {
    findTools(host.dist, []);
  } catch (error) {
    throw withoutSandbox(error);
  }
  // All evaluations share one parent, so that hiding it hides one that starts later too.
  const uid = process.getuid?.();
  const parent = join(realPath(tmpdir()), `reins-eval-${uid}`);
  mkdirSync(parent, { recursive: true, mode: 0o700 });
  const stats = lstatSync(parent);
  if (!stats.isDirectory() || stats.uid !== uid)
    throw new Error(`${parent} is not yours. Set TMPDIR to another folder.`);
  const custodian = new Custodian(parent);
  const folder = custodian.folder(parent);
  // A check's temporary files would show its secrets to the agents that run beside it.
  process.env.TMPDIR = folder;

  const answers = [...new Set(tasks.flatMap((task) => task.answers))];
  const sources = [...new Set([...answers, ...tasks.flatMap(({ repository }) => repository ?? [])])];
  const own = dirname(sources[0] ?? parent);
  const few = sources.length > MANY_PATHS ? outermost([own, ...sources]) : sources;
  const personal = [...HOME_CREDENTIALS, ...REGISTRY_SETTINGS].map((name) => join(host.userHome, name));
  mkdirSync(host.home, { recursive: true, mode: 0o700 });
  const hidden = [parent, host.home, worktreesHome(host.home), ...personal, ...few, ...(await copiesInGit(few))];
  return {
    folder,
    dist: host.dist,
    answers,
    hidden: outermost(hidden.filter((path) => existsSync(path)).map(realPath)),
    environment: () => commandEnvironment(process.env, host.credentials()),
    mask: (text, root) => secretsOf(placesOf(host), [root]).mask(text),
    close: () => custodian.dispose(),
  };
}

export const withoutSandbox = (cause: unknown) => new Error(`An evaluation needs the sandbox. ${messageOf(cause)}`);

/** Go, for one, makes its cache read-only. What cannot be removed even so is no reason to lose a result. */
export async function discard(folder: string): Promise<void> {
  const remove = () => rm(folder, { recursive: true, force: true });
  await remove()
    .catch(() => promisify(execFile)('chmod', ['-R', 'u+rwx', folder]).then(remove))
    .catch(() => undefined);
}

function outermost(paths: string[]): string[] {
  const kept: string[] = [];
  for (const path of paths.toSorted()) if (!kept.some((folder) => isInside(path, folder))) kept.push(path);
  return kept;
}

/** The repositories that these paths are in, and the same paths in their other working trees. */
async function copiesInGit(paths: string[]): Promise<string[]> {
  const copies: string[] = [];
  for (const top of new Set(paths.flatMap((path) => repositoryOf(path) ?? []))) {
    const common = await git(['-C', top, 'rev-parse', '--path-format=absolute', '--git-common-dir']);
    const listed = fields(await git(['-C', top, 'worktree', 'list', '--porcelain', '-z']));
    const trees = listed.flatMap((line) => /^worktree (.*)/s.exec(line)?.[1] ?? []);
    const inner = paths.filter((path) => isInside(path, top)).map((path) => relative(top, path));
    copies.push(common.trim(), ...trees.flatMap((tree) => inner.map((path) => join(tree, path))));
  }
  return copies;
}
