// Paths as rules and settings write them, turned into absolute globs.
import { resolve } from 'node:path';
import picomatch from 'picomatch';
import { realPath } from '../../../core/paths';

/** Where a written path starts from. */
export interface Bases {
  /** For one leading slash. */
  anchors: readonly string[];
  roots: readonly string[];
  userHome: string;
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
  const compile = () => {
    const all = globs.flatMap((glob) => [glob, `${glob.replace(/\/$/, '')}/**`]);
    const sources = all.map((glob) => picomatch.makeRe(glob, { dot: true, windows: false, nonegate: true }).source);
    // Without the `s` flag, a name with a line break would slip past `**`.
    return new RegExp(sources.join('|'), nocase ? 'is' : 's');
  };
  return (path) => globs.length > 0 && (pattern ??= compile()).test(slashed(path));
}

/** The pattern below a folder, as it is spelled and where its fixed part really leads. */
function globsUnder(folder: string, pattern: string): string[] {
  const segments = pattern.replace(/(^|\/)(\*\*)?\/*$/, '').split('/');
  const wild = segments.findIndex((each) => /[*?[{]/.test(each.replaceAll(/\\./g, '')));
  const fixed = segments.splice(0, wild < 0 ? segments.length : wild);
  const spelled = resolve(folder, `./${fixed.join('/').replaceAll(/\\(.)/g, '$1')}`);
  const rest = segments.map((each) => each.replaceAll(/(?<!\\)[()|]/g, '\\$&'));
  return [...new Set([spelled, destination(spelled)])].map((base) =>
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

function absoluteGlobs(pattern: string): string[] {
  const drive = WINDOWS ? /^\/*([a-z]):?(?:\/|$)(.*)/is.exec(pattern) : null;
  return drive ? globsUnder(`${drive[1]?.toUpperCase()}:/`, drive[2] ?? '') : globsUnder('/', pattern);
}

/** A permission rule's path. One that `restricts` reaches further where the spelling leaves room. */
export function ruleGlobs(written: string, { anchors, roots, userHome }: Bases, restricts: boolean): string[] {
  const pattern = WINDOWS ? written.replaceAll(/\\(?![*?[\]{}()|])/g, '/') : written;
  if (pattern.startsWith('//') || (WINDOWS && /^[a-z]:/i.test(pattern))) return absoluteGlobs(pattern);
  if (/^~(\/|$)/.test(pattern)) return globsUnder(userHome, pattern.slice(1));
  if (pattern.startsWith('/')) return anchors.flatMap((anchor) => globsUnder(anchor, pattern));
  const oneName = restricts ? /^(?:\.\/)?(?!\.\.?(?:\/|$))([^/]+)(?:\/|\/\*\*)?$/ : /^(?!\.\.?(?:\/|$))([^/]+)\/?$/;
  const name = oneName.exec(pattern)?.[1];
  const patterns = name && name !== '**' ? [`**/${name}`, name] : [pattern];
  return roots.flatMap((root) => patterns.flatMap((each) => globsUnder(root, each)));
}

/** A path of the `sandbox` settings, where one leading slash is absolute. */
export function settingGlobs(written: string, anchor: string, userHome: string): string[] {
  const pattern = slashed(written);
  if (/^(\/|[a-z]:)/i.test(pattern)) return absoluteGlobs(pattern);
  return /^~(\/|$)/.test(pattern) ? globsUnder(userHome, pattern.slice(1)) : globsUnder(anchor, pattern);
}

export function settingFolder(written: string, anchor: string, userHome: string): string {
  const folder = written.replace(/\/\*\*$/, '').replace(/^~(?=$|[\\/])/, () => userHome);
  return destination(resolve(anchor, folder));
}
