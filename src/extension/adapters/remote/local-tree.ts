// Which files of a folder are shared with the machine, in either direction. Nothing here follows a link.
import { type Stats, readdirSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';
import ignore, { type Ignore } from 'ignore';
import { isInside, realPath } from '../../core/paths';
import { isBehindLink, readEntry, statOf } from '../checkpoints/disk';
import { IgnoreRules } from '../checkpoints/ignore-rules';
import { git } from '../git/client';
import { readSmallFile } from '../git/locate';
import type { Copy } from '../../core/delivery';

const MB = 1024 * 1024;
export const LIMITS = { files: 200_000, bytes: 2048 * MB, fileBytes: 64 * MB, newFiles: 5000, changedBytes: 256 * MB };

const WINDOWS = process.platform === 'win32';
/** History holds every secret that was ever committed. Windows and macOS have more spellings for `.git`. */
const HISTORY = /^(\.(git|hg|jj|svn)[. ]*|git~\d+)$/i;
const IGNORED_BY_MACOS = /[\u200C-\u200F\u202A-\u202E\u206A-\u206F\uFEFF]/g;
const UNFIT_NAME = WINDOWS ? /^$|[\\:<>"|?*\uFFFD]|[. ]$/ : /^\.{0,2}$|\uFFFD/;

const isFit = (name: string) => !UNFIT_NAME.test(name) && !HISTORY.test(name.replaceAll(IGNORED_BY_MACOS, ''));

/** What may not leave this computer, beyond what git ignores. */
export interface Privacy {
  /** The same object for as long as `hides` gives the same answers. */
  rules: object;
  hides(path: string): boolean;
  holdsSecret(file: string, bytes: Buffer): boolean;
}

/** What the person's git ignores in every repository. */
export async function personalIgnores(userHome: string): Promise<Ignore | undefined> {
  const named = await git(['config', '--global', '--includes', '--path', 'core.excludesFile'], { userHome }).catch(() =>
    join(process.env.XDG_CONFIG_HOME || join(userHome, '.config'), 'git', 'ignore'),
  );
  const rules = readSmallFile(named.trim());
  return rules ? ignore({ allowRelativePaths: true }).add(rules) : undefined;
}

/** A folder as it is now. Files are named from its top, with forward slashes. */
export class LocalTree {
  readonly root: string;
  readonly privacy: Privacy;
  readonly #rules: IgnoreRules;
  readonly #personal: Ignore | undefined;

  constructor(root: string, privacy: Privacy, personal: Ignore | undefined) {
    this.root = root;
    this.privacy = privacy;
    this.#rules = new IgnoreRules(root);
    this.#personal = personal;
  }

  /** Every file and link that is not ignored. Throws past the limits. */
  async list(): Promise<Map<string, Stats>> {
    const found = new Map<string, Stats>();
    const folders = [''];
    let bytes = 0;
    for (const [index, folder] of folders.entries()) {
      const above = join(this.root, folder, sep);
      for (const name of attempt(() => readdirSync(above)) ?? []) {
        const file = folder + name;
        const stats = isFit(name) ? attempt(() => statOf(above + name)) : undefined;
        if (!stats || this.#ignores(file, stats.isDirectory(), above + name)) continue;
        if (stats.isDirectory()) folders.push(`${file}/`);
        else if (stats.isFile() || stats.isSymbolicLink()) found.set(file, stats);
        if (stats.size <= LIMITS.fileBytes) bytes += stats.size;
      }
      if (found.size > LIMITS.files || bytes > LIMITS.bytes)
        throw new Error(`${this.root} has more than 200,000 files or 2 GB to send. Add to its .gitignore.`);
      if (index % 50 === 49) await pause();
    }
    return found;
  }

  /** Undefined for a file that stays here, or has gone since it was listed. */
  read(file: string, stats: Stats): { copy: NonNullable<Copy>; stamp: string } | undefined {
    const path = join(this.root, file);
    if (stats.size > LIMITS.fileBytes || this.privacy.hides(path)) return undefined;
    const entry = attempt(() => (isBehindLink(path) ? undefined : readEntry(path, stats)));
    if (!entry) return undefined;
    const { bytes, stamp } = entry;
    if (stats.isSymbolicLink() ? this.leadsOut(file, bytes) : this.privacy.holdsSecret(file, bytes)) return undefined;
    // Windows cannot tell which files are programs.
    const mode = stats.isSymbolicLink() ? 'link' : WINDOWS || stats.mode & 0o100 ? '755' : '644';
    return { copy: { mode, bytes }, stamp };
  }

  /** What becomes of a name that the machine reports. One that is `barred` is worth a word to the model. */
  standing(file: string): 'shared' | 'ignored' | 'barred' {
    const names = file.split('/');
    if (!names.every(isFit)) return names.some((name) => HISTORY.test(name)) ? 'ignored' : 'barred';
    if (names.some((_, at) => this.#ignores(names.slice(0, at + 1).join('/'), at < names.length - 1))) return 'ignored';
    const path = join(this.root, file);
    return attempt(() => !isBehindLink(path) && !this.privacy.hides(path)) ? 'shared' : 'barred';
  }

  /** A `..` after a name may step out of wherever another link leads. */
  leadsOut(link: string, target: Buffer): boolean {
    const text = target.toString();
    if (isAbsolute(text) || /(^|[\\/])(?!\.\.?[\\/])[^\\/]+[\\/](.*[\\/])?\.\.([\\/]|$)/s.test(text)) return true;
    const path = resolve(this.root, dirname(link), text);
    return !attempt(() => isInside(path, this.root) && isInside(realPath(path), this.root));
  }

  #ignores(file: string, isFolder: boolean, path = join(this.root, file)): boolean {
    return this.#rules.ignores(path, isFolder) || this.#personal?.ignores(isFolder ? `${file}/` : file) === true;
  }
}

function attempt<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}
