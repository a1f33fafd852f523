import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { git } from '../git/client';
import { type Copy, same } from './files';

const MAIN_LABEL = 'main checkout';
const MARK = new RegExp(`^(<{7} worktree|>{7} ${MAIN_LABEL})\\r?$`, 'm');

/** One file as both checkouts had it, and as each has it now. */
export interface Sides {
  base: Copy;
  origin: Copy;
  worktree: Copy;
}

const isText = (copy: Copy) => !copy || (copy.mode !== 'link' && !copy.bytes.includes(0));
export const hasMarks = (copy: Copy): boolean => MARK.test(copy?.bytes.toString('latin1') ?? '');
const usesCrlf = (copy: Copy) => copy?.bytes.includes('\r\n');

/** Both sides' changes. A conflict gives marked text, or else the worktree's file. `scratch` is a private folder. */
export async function mergeSides(sides: Sides, scratch: string): Promise<{ merged: Copy; conflict: boolean }> {
  const { base, origin, worktree } = inLineEndsOfOrigin(sides);
  if (hasMarks(worktree) && !hasMarks(origin)) return { merged: sides.worktree, conflict: true };
  if (same(origin, base) || same(origin, worktree)) return { merged: worktree, conflict: false };
  if (same(worktree, base)) return { merged: origin, conflict: false };
  if (!origin || !worktree) return { merged: worktree, conflict: true };
  const mode = worktree.mode === (base?.mode ?? '644') ? origin.mode : worktree.mode;
  if (![base, origin, worktree].every(isText)) return { merged: sides.worktree, conflict: true };
  const paths = Object.entries({ worktree, base, origin }).map(([name, copy]) => {
    writeFileSync(join(scratch, name), copy?.bytes ?? '');
    return join(scratch, name);
  });
  const labels = ['worktree', 'base', MAIN_LABEL].flatMap((label) => ['-L', label]);
  // Git reports conflicts through its exit code, like any other failure.
  const failure = await git(['merge-file', ...labels, ...paths]).then(
    () => undefined,
    (error: Error) => error,
  );
  const merged = { mode, bytes: readFileSync(join(scratch, 'worktree')) };
  if (failure && !hasMarks(merged)) throw failure;
  return { merged, conflict: Boolean(failure) };
}

/** Under `core.autocrlf`, a new checkout may have other line ends than the person's. That is nobody's change. */
function inLineEndsOfOrigin(sides: Sides): Sides {
  const { base, origin, worktree } = sides;
  if (!base || !origin?.bytes.includes('\n') || !base.bytes.includes('\n')) return sides;
  if (usesCrlf(base) === usesCrlf(origin) || ![base, origin, worktree].every(isText)) return sides;
  const end = usesCrlf(origin) ? '\r\n' : '\n';
  const convert = (copy: Copy): Copy =>
    copy && { ...copy, bytes: Buffer.from(copy.bytes.toString('latin1').replaceAll(/\r?\n/g, end), 'latin1') };
  return { base: convert(base), origin, worktree: convert(worktree) };
}
