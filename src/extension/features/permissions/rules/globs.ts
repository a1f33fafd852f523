// Paths as rules and settings write them, turned into absolute globs.
import { basename, dirname, join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isInside, realPath } from '../../../core/paths';

/** Where a written path starts from. */
export interface Bases {
  /** For one leading slash. */
  anchors: readonly string[];
  roots: readonly string[];
  userHome: string;
  /** For an agent in a worktree. */
  copy?: Copy;
}

/** A project's folder, and where its worktree has it. */
export interface Copy {
  of: string;
  at: string;
}

export type PathTest = (path: string) => boolean;

const WINDOWS = process.platform === 'win32';

function slashed(path: string): string {
  return WINDOWS ? path.replaceAll('\\', '/') : path;
}

/** A glob that matches just this path. */
export function literal(path: string): string {
  return slashed(path).replaceAll(/[\\*?[\]{}()|]/g, '\\$&');
}

/** How a rule names an absolute path. */
export function asSpecifier(path: string): string {
  return `/${literal(path).replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`)}`;
}

/** Each glob covers what is below its matches too. */
export function pathTest(globs: string[], nocase = process.platform !== 'linux'): PathTest {
  let pattern: RegExp | undefined;
  // Without the `s` flag, a name with a line break would slip past `**`.
  const compile = () => new RegExp(globs.map(sourceOf).join('|'), nocase ? 'is' : 's');
  return (path) => globs.length > 0 && (pattern ??= compile()).test(slashed(path));
}

function sourceOf(glob: string): string {
  // Most are plain paths, and forty of picomatch's expressions take longer to compile than two rounds.
  if (/^(\/[\w .-]+)+$/.test(glob)) return `^${glob.replaceAll('.', '\\.')}(?=/|$)(?!.*/\\.\\.?(?:/|$))`;
  return [glob, `${glob.replace(/\/$/, '')}/**`]
    .map((each) => picomatch.makeRe(each, { dot: true, windows: false, nonegate: true }).source)
    .join('|');
}

/**
 * The pattern below a folder. One that `restricts` also covers where its fixed part really leads. One that allows
 * must not, since a command could put a link there.
 */
function globsUnder(folder: string, pattern: string, restricts: boolean): string[] {
  const segments = pattern.replace(/(^|\/)(\*\*)?\/*$/, '').split('/');
  const wild = segments.findIndex((each) => /[*?[{]/.test(each.replaceAll(/\\./g, '')));
  const fixed = segments.splice(0, wild < 0 ? segments.length : wild);
  const below = `./${fixed.join('/').replaceAll(/\\(.)/g, '$1')}`;
  const spelled = resolve(folder, below);
  const real = restricts ? destination(spelled) : resolve(destination(folder), below);
  const rest = segments.map((each) => each.replaceAll(/(?<!\\)[()|]/g, '\\$&'));
  return [...new Set([spelled, real])].map((base) =>
    [rest.length ? literal(base).replace(/\/$/, '') : literal(base), ...rest].join('/'),
  );
}

/** The real location, or the path itself where a loop of links leads nowhere. */
export function destination(path: string): string {
  try {
    return realPath(path);
  } catch {
    return resolve(path);
  }
}

function absoluteGlobs(pattern: string, restricts: boolean): string[] {
  const drive = WINDOWS ? /^\/*([a-z]):?(?:\/|$)(.*)/is.exec(pattern) : null;
  return drive
    ? globsUnder(`${drive[1]?.toUpperCase()}:/`, drive[2] ?? '', restricts)
    : globsUnder('/', pattern, restricts);
}

/** The globs, and for each that reaches into the project, one for the same files in the copy. */
export function withCopies(globs: string[], copy: Copy | undefined): string[] {
  if (!copy) return globs;
  const copies = globs.flatMap((glob) => {
    const segments = glob.split('/');
    return segments.flatMap((segment, at) => {
      const head = segments.slice(0, at + 1).join('/');
      if (!head || !picomatch.isMatch(slashed(copy.of), head, { dot: true, windows: false, nonegate: true })) return [];
      const rest = segments.slice(segment === '**' ? at : at + 1);
      // A rule that closes the whole checkout is a reason to work in a copy.
      return rest.length ? [literal(copy.at), ...rest].join('/') : [];
    });
  });
  return [...new Set([...globs, ...copies])];
}

/** A permission rule's path. One that `restricts` reaches further where the spelling leaves room. */
export function ruleGlobs(written: string, bases: Bases, restricts: boolean): string[] {
  return withCopies(spelledGlobs(written, bases, restricts), restricts ? bases.copy : undefined);
}

function spelledGlobs(written: string, { anchors, roots, userHome }: Bases, restricts: boolean): string[] {
  const pattern = WINDOWS ? written.replaceAll(/\\(?![*?[\]{}()|])/g, '/') : written;
  if (pattern.startsWith('//') || (WINDOWS && /^[a-z]:/i.test(pattern))) return absoluteGlobs(pattern, restricts);
  if (/^~(\/|$)/.test(pattern)) return globsUnder(userHome, pattern.slice(1), restricts);
  if (pattern.startsWith('/')) return anchors.flatMap((anchor) => globsUnder(anchor, pattern, restricts));
  const oneName = restricts ? /^(?:\.\/)?(?!\.\.?(?:\/|$))([^/]+)(?:\/|\/\*\*)?$/ : /^(?!\.\.?(?:\/|$))([^/]+)\/?$/;
  const name = oneName.exec(pattern)?.[1];
  const patterns = name && name !== '**' ? [`**/${name}`, name] : [pattern];
  return roots.flatMap((root) => patterns.flatMap((each) => globsUnder(root, each, restricts)));
}

/** A path of the `sandbox` settings, where one leading slash is absolute. */
export function settingGlobs(written: string, anchor: string, userHome: string, restricts: boolean): string[] {
  const pattern = slashed(written);
  if (/^(\/|[a-z]:)/i.test(pattern)) return absoluteGlobs(pattern, restricts);
  return /^~(\/|$)/.test(pattern)
    ? globsUnder(userHome, pattern.slice(1), restricts)
    : globsUnder(anchor, pattern, restricts);
}

export function settingFolder(written: string, anchor: string, userHome: string): string {
  const folder = written.replace(/\/\*\*$/, '').replace(/^~(?=$|[\\/])/, () => userHome);
  return resolve(anchor, folder);
}

/**
 * Where the `wanted` folders really are. A link that lies in a root or in one of `all` is left out, since a
 * command could have put it there.
 */
export function realFolders(wanted: string[], all: string[], roots: readonly string[]): string[] {
  const open = [...roots, ...all.map(destination)];
  const isPlantable = (path: string): boolean => {
    const parent = dirname(path);
    if (parent === path) return false;
    const at = destination(parent);
    const isLink = destination(path) !== join(at, basename(path));
    return (isLink && open.some((folder) => isInside(at, folder))) || isPlantable(parent);
  };
  return wanted.filter((folder) => !isPlantable(folder)).map(destination);
}
