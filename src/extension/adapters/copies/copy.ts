// A throwaway copy of a project, and what has changed in it. The project itself is only read.
import { constants, copyFileSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import type { Copy, FileChange } from '../../core/delivery';
import { errorCode } from '../../core/errors';
import { isInside, realPath } from '../../core/paths';
import { isInGit, stampOf, statOf } from '../checkpoints/disk';
import { IgnoreRules } from '../checkpoints/ignore-rules';
import { gitIn } from '../git/checkout';
import { fields } from '../git/client';
import { repositoryOf } from '../git/locate';
import { copyOf, same } from '../worktrees/files';
import { borrowHistory } from './history';
import { relocator, repoint } from './relocate';
import { type Found, breathe, survey, walk } from './survey';

interface Places {
  /** The folder to work in. All of its repository is copied. */
  root: string;
  /** Where the copy goes. */
  folder: string;
  /** Where the files are kept as they were, since the person may change theirs meanwhile. */
  originals: string;
  userHome: string;
}

export class ProjectCopy {
  /** The folder that is copied. */
  readonly top: string;
  /** The copy's counterpart of the folder to work in. */
  readonly root: string;
  /** Turns each path of the project in a text into the copy's. */
  readonly relocate: (text: string) => string;
  commit = '';
  leftOut: string[] = [];
  readonly #places: Places;
  /** Of each file that has an original, or that had none when an edit came to it. */
  readonly #stamps = new Map<string, string>();
  #ignored = new Set<string>();

  constructor(places: Places) {
    const { root, folder, userHome } = places;
    const repository = repositoryOf(root);
    // A repository of dotfiles, or one that ignores this folder, is not its project.
    const isOwn = repository && !isInside(userHome, repository) && !isIgnored(root, repository);
    this.#places = places;
    this.top = isOwn ? repository : root;
    this.root = join(folder, relative(this.top, root));
    this.relocate = relocator(this.top, folder);
  }

  async make(signal?: AbortSignal): Promise<void> {
    const { top } = this;
    const { folder, originals, userHome } = this.#places;
    const run = repositoryOf(top) === top ? await gitIn(top, { userHome, signal }) : undefined;
    const { sources, ignored, leftOut } = await survey(top, run ? fields(await run(['ls-files', '-z'])) : [], signal);
    this.leftOut = leftOut;
    this.#ignored = new Set(ignored.map(({ file }) => file));
    for (const each of [folder, originals]) mkdirSync(each, { recursive: true, mode: 0o700 });
    if (run) this.commit = await borrowHistory(top, folder, run);
    for (const [step, found] of [...sources, ...ignored].entries()) {
      await breathe(step, signal);
      try {
        this.#take(found, step < sources.length);
      } catch (error) {
        if (!['EACCES', 'EPERM', 'ENOENT'].includes(errorCode(error) ?? '')) throw error;
        leftOut.push(found.file);
      }
    }
    mkdirSync(this.root, { recursive: true });
  }

  /** An edit is about to change this file, so it counts as work even if git ignores it. */
  noteEdit(path: string): void {
    const { folder, originals } = this.#places;
    const file = relative(folder, path).replaceAll(sep, '/');
    if (!isInside(path, folder) || isInGit(file) || this.#stamps.has(file)) return;
    const stats = this.#ignored.has(file) ? statOf(join(this.top, file)) : undefined;
    if (stats?.isFile()) {
      mkdirSync(dirname(join(originals, file)), { recursive: true });
      clone(join(this.top, file), join(originals, file), stats);
    }
    this.#stamps.set(file, '');
  }

  /** Names start at the repository's top, as `git apply` reads them. `stuck` is what a patch cannot hold. */
  changes(): { changes: FileChange[]; stuck: string[] } {
    const { folder, originals } = this.#places;
    const rules = new IgnoreRules(folder);
    const isSource = ({ file, stats }: Found) =>
      !this.#ignored.has(file) && !rules.ignores(join(folder, file), stats.isDirectory());
    const stuck: string[] = [];
    const found = [...walk(folder, '', isSource, stuck)].filter((each) => !each.stats.isDirectory() && isSource(each));
    const above = relative(repositoryOf(this.top) ?? this.top, this.top).replaceAll(sep, '/');
    const leftOut = new Set(this.leftOut);
    const changes: FileChange[] = [];
    for (const file of new Set([...this.#stamps.keys(), ...found.map((each) => each.file)])) {
      const stats = statOf(join(folder, file));
      if (stats && stampOf(stats) === this.#stamps.get(file)) continue;
      const [before, after] = [copyOf(originals, file), this.#asInProject(copyOf(folder, file))];
      // The project has a file of that name, which the agent never saw.
      const wasUnseen =
        after && [file, ...parentsOf(file)].some((each) => leftOut.has(each)) && statOf(join(this.top, file));
      if (before === undefined || after === undefined || wasUnseen) stuck.push(file);
      else if (!same(before, after)) changes.push({ file: above ? `${above}/${file}` : file, before, after });
    }
    return { changes, stuck };
  }

  remove(): void {
    for (const each of [this.#places.folder, this.#places.originals])
      rmSync(each, { recursive: true, force: true, maxRetries: 3 });
  }

  #take({ file, stats }: Found, isSource: boolean): void {
    const { folder, originals } = this.#places;
    const [from, to] = [join(this.top, file), join(folder, file)];
    if (isSource) clone(from, join(originals, file), stats);
    if (stats.isSymbolicLink()) symlinkSync(this.#targetFor(from), to);
    else clone(isSource ? join(originals, file) : from, to, stats);
    if (isSource && !stats.isDirectory()) this.#stamps.set(file, stampOf(lstatSync(to)));
    else if (stats.isFile() && stats.mode & 0o200) repoint(to, stats.size, this.relocate);
  }

  /** A link into the project leads into the copy, and any other leads where it did. */
  #targetFor(link: string): string {
    const written = readlinkSync(link);
    const target = resolve(dirname(link), written);
    const real = isInside(target, this.top)
      ? target
      : join(realPath(dirname(target)), relative(dirname(target), target));
    if (!isInside(real, this.top)) return target;
    const staysInside =
      !isAbsolute(written) && isInside(resolve(this.relocate(dirname(link)), written), this.#places.folder);
    return staysInside ? written : this.relocate(real);
  }

  #asInProject(copy: Copy | undefined): Copy | undefined {
    if (copy?.mode !== 'link') return copy;
    return { ...copy, bytes: Buffer.from(relocator(this.#places.folder, this.top)(copy.bytes.toString())) };
  }
}

const parentsOf = (file: string): string[] =>
  dirname(file) === '.' ? [] : [dirname(file), ...parentsOf(dirname(file))];

function isIgnored(folder: string, repository: string): boolean {
  return folder !== repository && new IgnoreRules(repository).ignores(folder, true);
}

/** Where the file system can, the two share their blocks. The time is kept, since build tools go by it. */
function clone(from: string, to: string, stats: Found['stats']): void {
  if (stats.isDirectory()) return mkdirSync(to);
  if (stats.isSymbolicLink()) return symlinkSync(readlinkSync(from), to);
  // Without EXCL the new file is truncated first, which has ext4 write each one out at once.
  copyFileSync(from, to, constants.COPYFILE_FICLONE | constants.COPYFILE_EXCL);
  utimesSync(to, stats.atime, stats.mtime);
}
