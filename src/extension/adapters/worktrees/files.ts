// The files of a checkout, as bytes. Nothing here follows a link.
import { join } from 'node:path';
import type { Copy } from '../../core/delivery';
import { blobName } from '../checkpoints/blob-store';
import { LIMITS, isBehindLink, putEntry, readEntry, statOf } from '../checkpoints/disk';
import type { RunGit } from '../git/checkout';
import { fields } from '../git/client';

export type { Copy };

/** Undefined for what cannot be copied: a nested repository, a device or a very large file. */
export function copyOf(top: string, file: string): Copy | undefined {
  const path = join(top, file);
  const stats = isBehindLink(path) ? undefined : statOf(path);
  if (!stats) return null;
  if (stats.isDirectory()) return statOf(join(path, '.git')) ? undefined : null;
  if ((!stats.isFile() && !stats.isSymbolicLink()) || stats.size > LIMITS.pinnedFile) return undefined;
  const mode = stats.isSymbolicLink() ? 'link' : stats.mode & 0o100 ? '755' : '644';
  return { mode, bytes: readEntry(path, stats).bytes };
}

export const versionOf = (copy: Copy): string | null => copy && `${copy.mode}:${blobName(copy.bytes)}`;

export const same = (a: Copy, b: Copy): boolean => (a && b ? a.mode === b.mode && a.bytes.equals(b.bytes) : a === b);

/** A file that `like` shows to be private stays so. */
export function put(top: string, file: string, copy: Copy, like = top): void {
  const present = copyOf(top, file);
  if (present !== undefined && same(present, copy)) return;
  const model = statOf(join(like, file));
  const allowed = model?.isFile() && !(model.mode & 0o044) ? 0o700 : 0o777;
  const mode = copy && (copy.mode === 'link' ? 'link' : (Number.parseInt(copy.mode, 8) & allowed).toString(8));
  putEntry(join(top, file), mode && `${mode}:`, copy?.bytes ?? Buffer.alloc(0));
}

/** The files that may differ from a commit, each with whether the commit has it. Ignored files are left out. */
export async function changedSince(run: RunGit, commit: string): Promise<Map<string, boolean>> {
  const [tracked, untracked] = await Promise.all([
    run(['diff', '--name-status', '-z', '--no-renames', '--no-ext-diff', '--ignore-submodules=all', commit, '--']),
    run(['ls-files', '-z', '--others', '--exclude-standard']),
  ]);
  const changed = new Map(fields(untracked).map((file) => [file.replace(/\/$/, ''), false]));
  const parts = fields(tracked);
  for (let at = 0; at < parts.length; at += 2) changed.set(parts[at + 1] ?? '', parts[at] !== 'A');
  return changed;
}

/** Submodules that have been checked out, and so may hold work of their own. */
export async function submodulesIn(run: RunGit, top: string): Promise<string[]> {
  if (!statOf(join(top, '.gitmodules'))) return [];
  const links = fields(await run(['ls-files', '-z', '--stage'])).flatMap(
    (line) => /^160000 .*?\t(.*)/s.exec(line)?.[1] ?? [],
  );
  return links.filter((file) => copyOf(top, file) === undefined);
}
