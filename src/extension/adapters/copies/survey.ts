// Decides what a copy gets, before anything is written.
import { type Stats, existsSync, lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import ignore from 'ignore';
import { isSecretFile } from '../../core/protected';
import { LIMITS } from '../checkpoints/disk';
import { IgnoreRules, isGitEntry } from '../checkpoints/ignore-rules';
import { readSmallFile } from '../git/locate';
import { INCLUDE_FILE } from '../worktrees/create';

/** A build needs these, however large they are. */
const DEPENDENCIES = ['node_modules', 'vendor', '.yarn', 'Pods'];
/** Of any other ignored file or folder. */
const MAX_IGNORED = { bytes: 100 * 1024 * 1024, entries: 20_000 };
const UNLIMITED = { bytes: Infinity, entries: Infinity };

export interface Found {
  /** From the top, with forward slashes. */
  file: string;
  stats: Stats;
}

export interface Survey {
  /** What git sees, or would. Folders come before what they hold. */
  sources: Found[];
  ignored: Found[];
  /** Ignored secrets, and what is too large or cannot be read. */
  leftOut: string[];
}

/** Lets a signal be heard during a long run of synchronous calls. */
export async function breathe(step: number, signal?: AbortSignal): Promise<void> {
  if (step % 500 === 0) await setImmediate();
  signal?.throwIfAborted();
}

/** Everything below `folder` but git's own. It enters the folders that `enters` agrees to, and follows no link. */
export function* walk(
  top: string,
  folder: string,
  enters: (found: Found) => boolean,
  unread: string[],
): Generator<Found> {
  const attempt = <T>(file: string, read: (path: string) => T) => {
    try {
      return read(join(top, file));
    } catch {
      return void unread.push(file);
    }
  };
  for (const name of attempt(folder, (path) => readdirSync(path)) ?? []) {
    const file = folder ? `${folder}/${name}` : name;
    const stats = isGitEntry(name) ? undefined : attempt(file, (path) => lstatSync(path));
    if (!stats || !(stats.isFile() || stats.isDirectory() || stats.isSymbolicLink())) continue;
    yield { file, stats };
    if (stats.isDirectory() && enters({ file, stats })) yield* walk(top, file, enters, unread);
  }
}

export async function survey(top: string, tracked: string[], signal?: AbortSignal): Promise<Survey> {
  const rules = new IgnoreRules(top);
  const included = ignore({ allowRelativePaths: true }).add(readSmallFile(join(top, INCLUDE_FILE)));
  const known = new Set(
    tracked.flatMap((file) => file.split('/').map((_, at, parts) => parts.slice(0, at + 1).join('/'))),
  );
  const isSource = ({ file, stats }: Found) => known.has(file) || !rules.ignores(join(top, file), stats.isDirectory());
  const isIncluded = ({ file, stats }: Found) => included.ignores(stats.isDirectory() ? `${file}/` : file);
  const result: Survey = { sources: [], ignored: [], leftOut: [] };
  let [bytes, steps] = [0, 0];

  async function takeIgnored(head: Found): Promise<void> {
    const isNeeded = DEPENDENCIES.includes(basename(head.file)) || existsSync(join(top, head.file, 'pyvenv.cfg'));
    const most = isNeeded || isIncluded(head) ? UNLIMITED : MAX_IGNORED;
    const all = [head];
    let { size } = head.stats;
    const fits = () => size <= most.bytes && all.length <= most.entries;
    for (const found of head.stats.isDirectory() ? walk(top, head.file, fits, result.leftOut) : []) {
      await breathe(++steps, signal);
      size += found.stats.size;
      all.push(found);
    }
    if (!fits()) return void result.leftOut.push(head.file);
    for (const found of all) {
      if (found.stats.isFile() && isSecretFile(found.file) && !isIncluded(found)) result.leftOut.push(found.file);
      else result.ignored.push(found);
    }
  }

  for (const found of walk(top, '', isSource, result.leftOut)) {
    await breathe(++steps, signal);
    if (!isSource(found)) await takeIgnored(found);
    else if (result.sources.push(found) > LIMITS.rootEntries || (bytes += found.stats.size) > LIMITS.rootBytes)
      throw new Error(`${top} holds over 2 GB or 500,000 files that are not ignored, which is too much to copy.`);
  }
  return result;
}
