import { existsSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import ignore, { type Ignore } from 'ignore';
import { gitFolderOf, readSmallFile, repositoryOf } from '../git/locate';

/** Installed or generated wherever they appear, also in a folder that has no .gitignore to say so. */
export const ALWAYS_IGNORED = ['node_modules/', '.venv/', '__pycache__/', '.DS_Store'];

export const isGitEntry = (name: string): boolean => name.toLowerCase() === '.git';

interface Layer {
  folder: string;
  rules: Ignore;
}

/** The .gitignore files of a root, each read once. A nested repository answers to its own alone, as in git. */
export class IgnoreRules {
  readonly #root: string;
  readonly #layers = new Map<string, Layer[]>();

  constructor(root: string) {
    this.#root = root;
  }

  ignores(path: string, isFolder: boolean): boolean {
    for (const { folder, rules } of this.#layersOf(dirname(path))) {
      const below = path.slice(folder.length + Number(!folder.endsWith(sep))).replaceAll(sep, '/');
      const { ignored, unignored } = rules.test(isFolder ? `${below}/` : below);
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  /** Innermost first. */
  #layersOf(folder: string): Layer[] {
    let layers = this.#layers.get(folder);
    if (layers) return layers;
    const isTop = existsSync(join(folder, '.git'));
    const own = [readSmallFile(join(folder, '.gitignore'))];
    // A root that an enclosing repository ignores is a project of its own.
    const standsAlone = isTop || (folder === this.#root && (!repositoryOf(folder) || this.ignores(folder, true)));
    if (isTop) own.unshift(readSmallFile(join(gitFolderOf(folder), 'info', 'exclude')));
    if (standsAlone) own.unshift(...ALWAYS_IGNORED);
    layers = standsAlone ? [] : this.#layersOf(dirname(folder));
    if (own.some(Boolean)) {
      const rules = ignore({ ignorecase: process.platform !== 'linux', allowRelativePaths: true });
      layers = [{ folder, rules: rules.add(own.join('\n')) }, ...layers];
    }
    this.#layers.set(folder, layers);
    return layers;
  }
}
