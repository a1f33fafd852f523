import { existsSync, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join, relative, sep } from 'node:path';
import picomatch from 'picomatch';
import { isInside, realPath } from '../../core/paths';
import type { Confinement } from '../../core/policy';
import { HOME_CREDENTIALS, PROTECTED_NAMES, REGISTRY_SETTINGS, STARTUP_FILES } from '../../core/protected';
import { worktreesHome } from '../worktrees/shelf';
import { GIT_CONTROLS, gitControls, inspect, isGitFolder, outerGitFolder, smallText } from './git-folders';
import { Patterns, escaped, lineageOf, unescaped } from './patterns';
import { Survey } from './survey';

const CREDENTIAL = /_auth|token|password|secret|:\/\/[^/\s]*@/i;

export interface Places {
  roots: readonly string[];
  userHome: string;
  /** Reins' own. */
  store: string;
}

/** What a sandbox is made from. Each protected path comes with the identity of the file that it names now. */
export interface Layout {
  writable: string[];
  readable: string[];
  unwritable: Map<string, string>;
  unreadable: Map<string, string>;
}

/** It changes when a file is replaced, even if the inode's number is used again, and not when it is written to. */
export function identityOf(path: string): string | undefined {
  const own = inspect(path);
  if (!own) return undefined;
  const files = own.isSymbolicLink() && existsSync(path) ? [own, statSync(path)] : [own];
  return files.map(({ dev, ino, birthtimeMs }) => `${dev}:${ino}:${birthtimeMs}`).join('>');
}

/** What one policy means for the files that are there. */
export class Boundary {
  readonly writable: string[];
  readonly unwritable: Patterns;
  readonly unreadable: Patterns;
  readonly readable: Patterns;
  readonly denied: Patterns;
  readonly survey: Survey;
  readonly #roots: readonly string[];
  readonly #gitFolders: string[];
  readonly #registrySettings: string[];

  constructor({ roots, userHome, store }: Places, confinement: Confinement, outputs: string) {
    const home = (name: string) => join(userHome, name);
    // One inside another adds nothing, and a command could turn it into a link that leads elsewhere.
    const named = [...roots, ...confinement.writable];
    const added = confinement.writable.filter(
      (folder) => !named.some((each) => each !== folder && isInside(folder, each)),
    );
    const folders = [...new Set([...roots, ...added])];
    this.#roots = roots;
    this.#gitFolders = roots.flatMap((root) => outerGitFolder(root, userHome) ?? []);
    this.writable = [...new Set([...folders, ...this.#gitFolders])];
    const settings = folders.flatMap((folder) => PROTECTED_NAMES.map((name) => `${escaped(folder)}/**/${name}`));
    this.unwritable = new Patterns(STARTUP_FILES.map(home), [...settings, ...confinement.unwritable]);
    // Worktrees hold copies of the project's secret files. A root among them is still seen.
    const otherCheckouts = [worktreesHome(store)];
    this.unreadable = new Patterns([store, ...otherCheckouts, ...HOME_CREDENTIALS.map(home)], confinement.unreadable);
    this.denied = new Patterns([], confinement.denied);
    this.#registrySettings = REGISTRY_SETTINGS.map(home);
    const around = aroundRoots(roots, realPath(worktreesHome(store))).filter((path) => !this.unreadable.has(path));
    this.readable = new Patterns([outputs, ...around], confinement.readable);
    // A glob that starts at the home folder or above it is looked for in the writable folders alone.
    const bases = this.unreadable.globs.map((glob) => unescaped(picomatch.scan(glob).base) || '/');
    const searched = [...folders, ...bases.filter((base) => !isInside(userHome, base))];
    this.survey = new Survey(
      searched,
      (folder, { name }) =>
        name === '.git' ||
        name === 'HEAD' ||
        [this.unwritable, this.unreadable, this.readable].some((each) => each.matches(folder, name)),
    );
  }

  /** For macOS, whose rules go by name and so hold for files that do not exist yet. */
  get gitPatterns(): string[] {
    const folders = [...this.#gitFolders, ...this.writable.map((folder) => `${folder}/**/.git`)];
    return folders.flatMap((folder) =>
      ['', 'modules/**/', 'worktrees/*/'].flatMap((inner) => GIT_CONTROLS.map((name) => `${folder}/${inner}${name}`)),
    );
  }

  /** For macOS, where an exception would lift a deny rule too: the exceptions that exist and touch none. */
  spared(): string[] {
    const found = this.survey.find();
    const denied = [...this.denied.literals, ...found.filter((path) => this.denied.has(path))];
    return [...this.readable.literals, ...found.filter((path) => this.readable.has(path))].filter(
      (path) => !denied.some((each) => isInside(path, each) || isInside(each, path)),
    );
  }

  layout(): Layout {
    const found = this.survey.find();
    const among = (patterns: Patterns) => [...patterns.literals, ...found.filter((path) => patterns.has(path))];
    const bare = found
      .filter((path) => basename(path) === 'HEAD')
      .map(dirname)
      .filter(isGitFolder);
    const git = [...this.#gitFolders, ...bare, ...found.filter((path) => basename(path) === '.git')].flatMap(
      gitControls,
    );
    const unwritable = [...git, ...among(this.unwritable)].filter((path) => this.#isWritable(path));
    // Some people call their Python environment `.env`.
    const isSecret = (path: string) =>
      this.denied.covers(path) || (!this.readable.has(path) && !inspect(join(path, 'pyvenv.cfg')));
    const withTokens = this.#registrySettings.filter(
      (path) => inspect(path) && CREDENTIAL.test(smallText(realPath(path)) ?? ''),
    );
    const unreadable = new Map(
      [...identities([...among(this.unreadable), ...withTokens])].filter(([path]) => isSecret(path)),
    );
    const readable = among(this.readable).filter(
      (path) =>
        [...unreadable.keys()].some((hidden) => path.startsWith(`${hidden}/`)) &&
        inspect(path) &&
        !this.denied.covers(path),
    );
    return { writable: this.writable.filter(inspect), readable, unwritable: identities(unwritable), unreadable };
  }

  /** Whether a command may create, change or remove this file. */
  allowsWriting(path: string): boolean {
    // A root may lie in a protected folder, as a worktree in `.reins` does.
    const top = Math.max(...this.#roots.map((root) => (isInside(path, root) ? root.length : 0)));
    const lineage = lineageOf(path).filter(({ length }) => length > top);
    return this.#isWritable(path) && !lineage.some((each) => this.unwritable.has(each) || this.#hides(each));
  }

  #hides(path: string): boolean {
    return this.denied.has(path) || (this.unreadable.has(path) && !this.readable.has(path));
  }

  #isWritable(path: string): boolean {
    return this.writable.some((folder) => path === folder || path.startsWith(folder === '/' ? '/' : `${folder}/`));
  }
}

/**
 * The rest of a worktree whose root is a subfolder, as a build needs it. It is listed entry by entry, since on Linux a
 * readable folder above a root would make that root read-only.
 */
function aroundRoots(roots: readonly string[], shelves: string): string[] {
  return roots.flatMap((root) => {
    const [project, name, ...below] = isInside(root, shelves) ? relative(shelves, root).split(sep) : [];
    const top = join(shelves, project ?? '', name ?? '');
    const above = below.map((_, depth) => join(top, ...below.slice(0, depth))).filter(inspect);
    return above
      .flatMap((folder) => readdirSync(folder).map((entry) => join(folder, entry)))
      .filter((path) => existsSync(path) && isInside(realPath(path), top))
      .filter((path) => !roots.some((each) => isInside(each, realPath(path))));
  });
}

function identities(paths: string[]): Map<string, string> {
  const known = new Map<string, string>();
  for (const path of paths) {
    const identity = identityOf(path);
    if (identity) known.set(path, identity);
  }
  return known;
}
