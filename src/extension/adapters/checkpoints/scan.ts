import { type Stats, readdirSync } from 'node:fs';
import { basename, sep } from 'node:path';
import { errorCode } from '../../core/errors';
import { type Delta, FOLDER, UNSEEN, blobOf, isUncopied } from '../../core/snapshots';
import { type Known, LIMITS, isBehindLink, markOf, readEntry, stampOf, statOf, uncopied } from './disk';
import { IgnoreRules, isGitEntry } from './ignore-rules';
import type { Pace } from './pace';
import type { Table } from './table';
import type { Watcher } from './watcher';

const BATCH = { bytes: 16 * 1024 * 1024, blobs: 5000 };
const A_FOLDER: Known = { version: FOLDER, stamp: '', size: 0 };

export interface Scope {
  root: string;
  table: Table;
  watcher: Watcher;
  /** Other roots, and Reins' own folder. */
  excluded: Set<string>;
  /** Files that git tracks in spite of the ignore rules, and their folders. */
  forced: Set<string>;
  /** Files that are copied wherever they are. */
  pinned: Set<string>;
  /** Files with a second name, through which they can change unreported. */
  linked: Set<string>;
  pace: Pace;
}

type Keep = (blobs: Map<string, Buffer>) => Promise<void>;

/** One comparison of the disk with the table. The table changes only once every copy is stored. */
export class Scan {
  readonly #scope: Scope;
  readonly #keep: Keep;
  readonly #rules: IgnoreRules;
  readonly #hints: Map<string, Known> | undefined;
  readonly #found = new Map<string, Known | undefined>();
  readonly #unseen = new Set<string>();
  readonly #kept = new Set<string>();
  #blobs = new Map<string, Buffer>();
  #blobBytes = 0;
  #writing: Promise<void> = Promise.resolve();
  #growth = { bytes: 0, entries: 0 };
  /** Whether any file had to be read. */
  read = false;
  /** A file has gained a second name, and the first may be anywhere. */
  foundNewLink = false;

  /** `hints` come from another conversation's scan, whose blobs are in the store. */
  constructor(scope: Scope, keep: Keep, hints?: Map<string, Known>) {
    scope.pace.begin();
    this.#keep = keep;
    this.#scope = scope;
    this.#rules = new IgnoreRules(scope.root);
    this.#hints = hints;
  }

  /** What the table will say of a path. */
  versionOf(path: string): string | undefined {
    return (this.#found.has(path) ? this.#found.get(path) : this.#scope.table.entries.get(path))?.version;
  }

  /** Looks at a path and all under it. `unseen`: it was out of sight, so being there now is no change. */
  async visit(path: string, unseen = false): Promise<void> {
    const folders = this.#enter(path, unseen) ? [path] : [];
    // Breadth first, so that a limit falls on what is deepest.
    for (const folder of folders) {
      for (const child of this.#list(folder)) {
        if (this.#enter(child, this.#unseen.has(folder))) folders.push(child);
        if (this.#scope.pace.due) await this.#pause();
      }
    }
    if (this.#scope.pace.due) await this.#pause();
  }

  /** Looks at a file that no walk reaches. */
  async visitPinned(path: string, unseen: boolean): Promise<void> {
    if (isBehindLink(path) || statOf(path)?.isDirectory()) this.#note(path, undefined);
    else await this.visit(path, unseen);
  }

  /** Stores what is left to store, and gives the differences from the table. */
  async deltas(): Promise<Delta[]> {
    const { table, pace } = this.#scope;
    await this.#flush();
    const deltas: Delta[] = [];
    for (const [path, known] of this.#found) {
      const before = table.entries.get(path)?.version ?? null;
      const after = known?.version ?? null;
      if (before !== after) deltas.push({ path, before: this.#unseen.has(path) ? UNSEEN : before, after });
      if (pace.due) await pace.rest();
    }
    await this.#writing;
    return deltas;
  }

  async commit(): Promise<void> {
    const { table, pace } = this.#scope;
    for (const [path, known] of this.#found) {
      table.set(path, known);
      if (pace.due) await pace.breathe();
    }
  }

  /** Nothing is being written any more, whether or not that went well. */
  async settled(): Promise<void> {
    await this.#writing.catch(() => undefined);
  }

  /** Returns whether it is a folder to go into. */
  #enter(path: string, unseen: boolean): boolean {
    const { root, table, watcher, excluded } = this.#scope;
    if (excluded.has(path) || (path !== root && isGitEntry(basename(path)))) return false;
    if (unseen) this.#unseen.add(path);
    const old = table.entries.get(path);
    let stats: Stats | undefined;
    let known: Known | undefined;
    try {
      stats = statOf(path);
      if (stats) known = this.#classify(path, stats, old);
      // A name that is not UTF-8 is listed, and cannot be opened by that spelling.
      else if (path.includes('\uFFFD') && !blobOf(old?.version ?? null)) known = uncopied('unreadable');
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') known = uncopied('unreadable', stats);
    }
    const cameIntoSight = old && isUncopied(old.version) && stats && old.version.endsWith(`:${markOf(stats)}`);
    if (cameIntoSight) this.#unseen.add(path);
    if (known !== old) this.#note(path, known);
    if (stats && known?.version === FOLDER) watcher.add(path, stats.dev);
    else if (old?.version === FOLDER) this.#forgetChildren(path);
    return known?.version === FOLDER;
  }

  #classify(path: string, stats: Stats, old: Known | undefined): Known | undefined {
    const { root, table, forced, pinned, linked } = this.#scope;
    const isFolder = stats.isDirectory();
    if (!isFolder && !stats.isFile() && !stats.isSymbolicLink()) return undefined;
    // What was copied once stays covered, so that a new ignore rule cannot hide a change.
    const covered = old && !isUncopied(old.version) && isFolder === (old.version === FOLDER);
    if (!covered && path !== root && !pinned.has(path)) {
      if (!forced.has(path) && this.#rules.ignores(path, isFolder)) return uncopied('ignored', stats);
      const full =
        table.entries.size + this.#growth.entries >= LIMITS.rootEntries ||
        (!isFolder && stats.size <= LIMITS.file && table.bytes + this.#growth.bytes + stats.size > LIMITS.rootBytes);
      if (full) return uncopied('limit', stats);
    }
    if (isFolder) return A_FOLDER;
    if (stats.size > (pinned.has(path) ? LIMITS.pinnedFile : LIMITS.file)) return uncopied('large', stats);
    if (stats.nlink > 1 && !linked.has(path)) this.foundNewLink = Boolean(linked.add(path));
    const stamp = stampOf(stats);
    if (old?.stamp === stamp) return old;
    const hint = this.#hints?.get(path);
    if (hint?.stamp === stamp) return hint;
    const { bytes, blob, ...known } = readEntry(path, stats);
    this.read = true;
    if (blob !== blobOf(old?.version ?? null) && !this.#kept.has(blob)) {
      this.#kept.add(blob);
      this.#blobs.set(blob, bytes);
      this.#blobBytes += bytes.length;
    }
    return known;
  }

  /** The paths that are in a folder, or were. */
  #list(folder: string): Set<string> {
    const prefix = folder.endsWith(sep) ? folder : folder + sep;
    const paths = new Set(this.#scope.table.childrenOf(folder));
    try {
      for (const name of readdirSync(folder)) paths.add(prefix + name);
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') this.#note(folder, uncopied('unreadable'));
    }
    return paths;
  }

  #note(path: string, known: Known | undefined): void {
    const old = this.#scope.table.entries.get(path);
    if (!this.#found.has(path)) {
      this.#growth.bytes += (known?.size ?? 0) - (old?.size ?? 0);
      this.#growth.entries += Number(Boolean(known)) - Number(Boolean(old));
    }
    this.#found.set(path, known);
  }

  #forgetChildren(folder: string): void {
    const { table, watcher } = this.#scope;
    watcher.remove(folder);
    for (const child of table.childrenOf(folder)) {
      this.#note(child, undefined);
      this.#forgetChildren(child);
    }
  }

  async #pause(): Promise<void> {
    if (this.#blobBytes > BATCH.bytes || this.#blobs.size > BATCH.blobs) await this.#flush();
    await this.#scope.pace.rest();
  }

  /** One batch is stored while the next is read. */
  async #flush(): Promise<void> {
    await this.#writing;
    if (!this.#blobs.size) return;
    this.#writing = this.#keep(this.#blobs);
    this.#writing.catch(() => undefined); // It is awaited by the next flush, but may fail before that.
    this.#blobs = new Map();
    this.#blobBytes = 0;
  }
}
