import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { errorCode } from './errors';

/** A POSIX path that is absolute and has no `.`, `..` or empty part. */
const PLAIN = /^(?:\/(?!\.\.?(?:\/|$))[^/]+)+$/;

export function isInside(path: string, folder: string): boolean {
  // It is asked dozens of times for each call, and `relative` is slow.
  if (sep === '/' && PLAIN.test(path) && PLAIN.test(folder)) return `${path}/`.startsWith(`${folder}/`);
  const rest = relative(folder, path);
  return rest !== '..' && !rest.startsWith(`..${sep}`) && !isAbsolute(rest);
}

/** Whether there is anything by that name, even a link that leads nowhere. In doubt there is. */
export function isTaken(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return true;
  }
}

/** Where an absolute path really leads, also when it, or the target of a link in it, does not exist yet. */
export function realPath(path: string): string {
  try {
    // A missing name is common, and an exception costs ten times a look at the disk.
    const isMissing = dirname(path) !== path && !lstatSync(path, { throwIfNoEntry: false });
    return isMissing ? join(realPath(dirname(path)), basename(path)) : realpathSync.native(path);
  } catch (error) {
    if (errorCode(error) === 'ELOOP') throw new Error(`${path} is a loop of symbolic links.`, { cause: error });
    if (dirname(path) === path) return path;
  }
  const folder = realPath(dirname(path));
  let target: string;
  try {
    target = readlinkSync(path);
  } catch {
    return join(folder, basename(path));
  }
  return realPath(resolve(folder, target));
}

/** A path as someone wrote it: `via` is its absolute spelling and `path` its real location. */
export function locate(written: string, base: string): { path: string; via: string } {
  const via = resolve(base, written.replace(/^~(?=$|[\\/])/, homedir));
  return { path: realPath(via), via };
}

/** Relative inside the first root, absolute elsewhere, so that tools find it again either way. */
export function shortPath(path: string, [root]: Roots): string {
  return isInside(path, root) ? relative(root, path) || '.' : path;
}

/** The workspace's folders, as real paths. Relative paths start at the first. */
export type Roots = readonly [string, ...string[]];
