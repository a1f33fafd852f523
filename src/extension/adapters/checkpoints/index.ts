import { existsSync, readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import type { Skipped } from '../../../protocol/undo';
import { type Roots, isInside } from '../../core/paths';
import { type Delta, FOLDER, type Snapshots, type Version, asFile, blobOf, isUncopied } from '../../core/snapshots';
import { git } from '../git/client';
import { projectFolder } from '../store/project';
import { Shelf, worktreesHome } from '../worktrees/shelf';
import { BlobStore, blobName } from './blob-store';
import { claim, claimsOf, pulseFile, storesFolder } from './claims';
import { type Known, LIMITS, isBehindLink, markOf, putEntry, readEntry, stampOf, statOf, uncopied } from './disk';
import { IgnoreRules, isGitEntry } from './ignore-rules';
import { Pace } from './pace';
import { Tracker } from './tracker';

/** How long after its last pulse a command that was cut off may still have written. */
const CUT_SLACK_MS = 500;
/** Past this many entries, the last scan answers for the rest of a folder. */
const MAX_INSPECTED = 5000;

/** One store for each root and worktree. A file outside them all goes with the first. */
export function openSnapshots(home: string, roots: Roots, conversation: string): Snapshots {
  const closing = new AbortController();
  const { signal } = closing;
  const pace = new Pace(signal);
  const shelf = new Shelf(home, roots[0]);
  const stores = new Map<string, BlobStore>();
  const trackers = new Map<string, Tracker>();
  const peeked = new Map<string, Known>();
  const innermostFirst = roots.toSorted((a, b) => b.length - a.length);
  const rootOf = (path: string) => shelf.topOf(path) ?? innermostFirst.find((root) => isInside(path, root)) ?? roots[0];
  const knownOf = (path: string) => trackers.get(rootOf(path))?.table.entries.get(path);
  const pulses = pulseFile(storeOf(roots[0]), conversation);
  let history: () => Delta[];

  function storeOf(path: string): BlobStore {
    const root = rootOf(path);
    const store = stores.get(root) ?? new BlobStore(join(storesFolder(home), basename(projectFolder(home, root))));
    stores.set(root, store);
    return store;
  }

  async function track(root: string): Promise<Tracker> {
    signal.throwIfAborted();
    const excluded = new Set([home, worktreesHome(home), ...roots].filter((each) => each !== root));
    const tracker = new Tracker({ root, store: storeOf(root), excluded, signal, pace, conversation });
    trackers.set(root, tracker);
    await tracker.open(history().filter(({ path }) => rootOf(path) === root));
    return tracker;
  }

  function worktreesOf(paths: string[]): string[] {
    return [...new Set(paths.flatMap((path) => shelf.topOf(path) ?? []))].filter((top) => existsSync(top));
  }

  async function cover(found: (deltas: Delta[]) => void, paths: string[]): Promise<void> {
    dropRemoved();
    for (const top of worktreesOf(paths)) if (!trackers.has(top)) found(await (await track(top)).scan(true));
  }

  /** The removal of a worktree is no change to undo. */
  function dropRemoved(): void {
    for (const [root, { watcher, treeWatcher }] of trackers) {
      if (!shelf.topOf(root) || existsSync(root)) continue;
      watcher.close();
      treeWatcher.close();
      trackers.delete(root);
    }
  }

  function peek(path: string): Version {
    const stats = isBehindLink(path) ? undefined : statOf(path);
    if (!stats) return null;
    const known = knownOf(path);
    if (known && isUncopied(known.version) && known.version.endsWith(`:${markOf(stats)}`)) return known.version;
    if (stats.isDirectory()) return FOLDER;
    if (!stats.isFile() && !stats.isSymbolicLink()) return uncopied('unreadable', stats).version;
    if (stats.size > LIMITS.pinnedFile) return uncopied('large', stats).version;
    const same = [known, peeked.get(path)].find((each) => each?.stamp === stampOf(stats));
    if (same) return same.version;
    const { version, stamp, size } = readEntry(path, stats);
    peeked.set(path, { version, stamp, size });
    return version;
  }

  /** The disk is asked, since the first scan may not have ended and a change may not be reported yet. */
  function findUncopied(top: string): Skipped | undefined {
    const root = rootOf(top);
    if (!isInside(top, root)) return undefined;
    const tracker = trackers.get(root);
    const rules = new IgnoreRules(root);
    const paths = [top];
    for (const path of paths) {
      const stats = statOf(path);
      if (!stats || path === home) continue;
      const known = knownOf(path);
      const covered = path === root || (known && !isUncopied(known.version)) || tracker?.forced.has(path);
      if (isGitEntry(basename(path)) || (!covered && rules.ignores(path, stats.isDirectory())))
        return { path, reason: 'ignored' };
      if (stats.isFile() && stats.size > (tracker?.pinned.has(path) ? LIMITS.pinnedFile : LIMITS.file))
        return { path, reason: 'large' };
      if (stats.isDirectory() && paths.length < MAX_INSPECTED)
        for (const name of readdirSync(path)) paths.push(join(path, name));
    }
    const isTouched = ({ path, reason }: Skipped) => isInside(path, top) || (reason === 'limit' && isInside(top, path));
    return skipped().find((each) => isTouched(each) && existsSync(each.path));
  }

  function skipped(): Skipped[] {
    return [...trackers.values()].flatMap(({ table }) =>
      [...table.skipped].map(([path, reason]) => ({ path, reason })),
    );
  }

  return {
    async open(logged) {
      history = logged;
      await git(['version'], { signal }).catch((error: unknown) => {
        throw new Error('Git is not installed, or not on the PATH.', { cause: error });
      });
      for (const root of new Set([...roots, ...worktreesOf(history().map(({ path }) => path))])) await track(root);
    },
    cover: (found, path) => cover(found, [path]),
    holdUntil: (released) => pace.holdUntil(released),
    worktreeOf: (path) => shelf.topOf(path),
    async scan(found, thorough = false) {
      dropRemoved();
      for (const tracker of trackers.values()) found(await tracker.scan(thorough));
    },
    async look(found, paths, pin) {
      await cover(found, paths);
      for (const [root, tracker] of trackers) {
        const own = paths.filter((path) => rootOf(path) === root);
        if (own.length) found(await tracker.look(own, pin));
      }
    },
    peek(path) {
      try {
        return peek(path);
      } catch {
        return uncopied('unreadable').version;
      }
    },
    pulse() {
      for (const { treeWatcher } of trackers.values()) treeWatcher.distrust();
      try {
        // Writing the file anew would have the file system flush it.
        if (existsSync(pulses)) utimesSync(pulses, new Date(), new Date());
        else writeFileSync(pulses, '.');
      } catch {
        // A change that turns up late then counts as the person's, and is left alone.
      }
    },
    predatesPulse(path, cut) {
      const root = rootOf(path);
      // Without a watcher nothing turns up late, and the file system's clock may not be this machine's.
      if (!cut && !trackers.get(root)?.watcher.working) return false;
      try {
        return changeTime(path, root) < (statOf(pulses)?.ctimeMs ?? 0) + (cut ? CUT_SLACK_MS : 0);
      } catch {
        return false;
      }
    },
    postdatesPulse(path) {
      try {
        const [file, pulse] = [statOf(path), statOf(pulses)];
        if (!file || !pulse || file.isDirectory()) return false;
        const sharesClock = file.dev === pulse.dev || trackers.get(rootOf(path))?.watcher.working === true;
        return sharesClock && file.ctimeMs > pulse.ctimeMs;
      } catch {
        return false;
      }
    },
    async save(path, bytes) {
      const store = storeOf(path);
      const name = blobName(bytes);
      await store.locked(async () => {
        await store.write(new Map([[name, bytes]]), signal);
        claim(store, conversation, [name]);
      }, signal);
      return name;
    },
    async load(path, blob) {
      // What is on disk may not be stored yet, and is quicker to read than a pack.
      const stats = blobOf(peek(path)) === blob && statOf(path);
      const present = stats && readEntry(path, stats);
      return present && present.blob === blob ? present.bytes : storeOf(path).read(blob);
    },
    nameOf: blobName,
    async put(path, version, from) {
      const blob = blobOf(version);
      const bytes = blob ? await storeOf(path).read(blob) : Buffer.alloc(0);
      if (asFile(peek(path)) !== from) throw new Error('It has just changed.');
      putEntry(path, version, bytes);
    },
    uncopied(path) {
      try {
        return findUncopied(path);
      } catch {
        return { path, reason: 'unreadable' };
      }
    },
    skipped,
    async diskUse() {
      let bytes = 0;
      for (const { folder } of stores.values()) {
        const names = await readdir(folder, { recursive: true }).catch(() => []);
        for (const stats of names.map((name) => statOf(join(folder, name)))) if (stats?.isFile()) bytes += stats.size;
      }
      return bytes;
    },
    async share(other) {
      for (const store of new Set([...roots.map(storeOf), ...stores.values()])) {
        if (claimsOf(store, conversation).length)
          await store.locked(async () => claim(store, other, claimsOf(store, conversation)));
      }
    },
    close() {
      closing.abort();
      for (const { watcher, treeWatcher } of trackers.values()) {
        watcher.close();
        treeWatcher.close();
      }
    },
  };
}

/** The latest time at which the path can have changed. Moving a folder changes only that folder's time. */
function changeTime(path: string, root: string): number {
  const time = statOf(path)?.ctimeMs;
  const folder = dirname(path);
  if (time === undefined) return folder === path ? Infinity : changeTime(folder, root);
  // A clock that counts whole seconds may be up to two behind.
  const latest = time % 1000 ? time : time + 2000;
  return folder.length > root.length ? Math.max(latest, changeTime(folder, root)) : latest;
}
