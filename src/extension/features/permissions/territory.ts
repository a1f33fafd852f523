// What kind of place a path is, whatever the rules say.
import { join, relative, sep } from 'node:path';
import { glance } from '../../core/glance';
import { isInside, isTaken } from '../../core/paths';
import {
  HOME_CREDENTIALS,
  PROTECTED_NAMES,
  REGISTRY_SETTINGS,
  STARTUP_FILES,
  isSecretFile,
} from '../../core/protected';
import { type PathTest, destination, literal, pathTest } from './rules/globs';

export interface Homes {
  /** Reins' own store. */
  home: string;
  userHome: string;
}

const hasProtectedName = pathTest(
  ['.git', ...PROTECTED_NAMES].map((name) => `**/${name}`),
  true,
);

/** Each as it is spelled and where it really is: dotfiles are often links into a repository. */
function homeGlobs(userHome: string, names: string[]): string[] {
  const paths = names.map((name) => join(userHome, name));
  return [...new Set([...paths, ...paths.map(destination)])].map(literal);
}

const OBEYED = [
  ...PROTECTED_NAMES,
  ...['.claude', '.reins', '.vscode'].flatMap((folder) => [`${folder}/settings.json`, `${folder}/settings.local.json`]),
  '.git',
  '.git/config',
  '.git/hooks',
];

/** Where those of a folder's protected files lead that are links. One command may name a thousand paths. */
const linkedFrom = glance((folder: string) => {
  const present = OBEYED.filter((name) => isTaken(folder + sep + name.split('/')[0])).map((name) => join(folder, name));
  return present.flatMap((named) => (destination(named) === named ? [] : destination(named)));
});

export class Territory {
  /** The workspace and the additional directories, deepest first. */
  readonly folders: string[];
  /** Folders outside it that may be read unasked: output files, skills and memory. */
  readonly own: string[];
  readonly #homes: Homes;
  readonly #store: string;
  #credentials: PathTest | undefined;
  #startup: PathTest | undefined;

  constructor(homes: Homes, folders: string[], own: string[]) {
    this.folders = folders.toSorted((a, b) => b.length - a.length);
    this.#homes = homes;
    this.#store = destination(homes.home);
    this.own = own.map(destination);
  }

  folderOf(path: string): string | undefined {
    return this.folders.find((folder) => isInside(path, folder));
  }

  isOwn(path: string): boolean {
    return this.own.some((folder) => isInside(path, folder));
  }

  isSecret(path: string): boolean {
    if (isSecretFile(path) || /^\/proc\/.*\/environ$/.test(path)) return true;
    if (this.#isStored(path)) return !this.isOwn(path);
    this.#credentials ??= pathTest(homeGlobs(this.#homes.userHome, [...HOME_CREDENTIALS, ...REGISTRY_SETTINGS]));
    return this.#credentials(path);
  }

  /** Whether git, a shell, an editor or an agent runs or obeys what is written there. */
  isProtected(path: string): boolean {
    this.#startup ??= pathTest(homeGlobs(this.#homes.userHome, STARTUP_FILES));
    if (this.#isStored(path) || this.#startup(path)) return true;
    if (this.folders.some((folder) => linkedFrom(folder).some((real) => isInside(path, real)))) return true;
    // A checkout may itself lie in such a folder, as in `.claude/worktrees/x`.
    const folder = this.folderOf(path);
    const start = folder && !hasProtectedName(folder.slice(folder.lastIndexOf(sep) + 1)) ? folder : undefined;
    // Windows drops a name's trailing dots and spaces, and what follows a colon.
    return hasProtectedName(
      (start ? relative(start, path) : path).replaceAll(/(?<=\w)([. ]+|::?\$\w+)(?=[\\/]|$)/g, ''),
    );
  }

  /** A workspace inside the store is a workspace all the same. */
  #isStored(path: string): boolean {
    if (!isInside(path, this.#store)) return false;
    const folder = this.folderOf(path);
    return !folder || !isInside(folder, this.#store) || folder === this.#store;
  }
}
