import { readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';

/** Launchers, and the files through which Python finds a project that is installed in place. */
const POINTERS = /\.(pth|egg-link)$|^__editable__|^pyvenv\.cfg$/;
const LAUNCHERS = /^(\.?bin|Scripts)$/;
const MAX_POINTER_BYTES = 256 * 1024;

/** Turns each path at or under `from` in a text into the same one under `to`. */
export function relocator(from: string, to: string): (text: string) => string {
  const pattern = new RegExp(`(?<![\\w.~}-])${from.replaceAll(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'g');
  return (text) => text.replaceAll(pattern, () => to);
}

/** An installed file that named the checkout would have the copy's tests run the checkout's code. */
export function repoint(path: string, size: number, relocate: (text: string) => string): void {
  if (size > MAX_POINTER_BYTES || !(POINTERS.test(basename(path)) || LAUNCHERS.test(basename(dirname(path))))) return;
  const text = readFileSync(path, 'utf8');
  if (!text.includes('\0') && !text.includes('\uFFFD') && relocate(text) !== text) writeFileSync(path, relocate(text));
}
