import { mkdirSync } from 'node:fs';
import { readFile, rename, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../../core/paths';
import { type Delta, FOLDER, type Version, blobOf } from '../../core/snapshots';
import { fields, git } from '../git/client';
import { repositoryOf } from '../git/locate';
import { type BlobStore, blobName } from './blob-store';
import { claim, claimsOf, clearIfUnclaimed, readListing, stampsFile } from './claims';
import { type Known, isBehindLink, isInGit, statOf } from './disk';
import { ALWAYS_IGNORED } from './ignore-rules';
import { type Pace, pacedJson, readPacedJson } from './pace';
import { Scan, type Scope } from './scan';
import { Table } from './table';
import { TreeWatcher } from './tree-watcher';
import { Watcher } from './watcher';

type Options = Pick<Scope, 'root' | 'excluded' | 'pace'> & {
  store: BlobStore;
  signal: AbortSignal;
  conversation: string;
};

/** Follows one root for one conversation. Its table is always the first listing plus the deltas that it has returned. */
export class Tracker implements Scope {
  readonly root: string;
  readonly store: BlobStore;
  readonly excluded: Set<string>;
  readonly signal: AbortSignal;
  readonly pace: Pace;
  readonly table = new Table();
  readonly forced = new Set<string>();
  readonly pinned = new Set<string>();
  readonly linked = new Set<string>();
  readonly watcher: Watcher;
  readonly treeWatcher: TreeWatcher;
  readonly #conversation: string;
  #listed = false;
  /** The watcher alone does not tell what differs from the table. */
  #behind = true;

  constructor({ root, store, excluded, signal, pace, conversation }: Options) {
    this.pace = pace;
    this.root = root;
    this.store = store;
    this.excluded = excluded;
    this.signal = signal;
    this.#conversation = conversation;
    const signals = join(store.folder, 'signals');
    mkdirSync(signals, { recursive: true, mode: 0o700 });
    this.watcher = new Watcher(root, signals);
    this.treeWatcher = new TreeWatcher(root);
  }

  async open(history: Delta[]): Promise<void> {
    await this.#findForced();
    const set = ([path, version]: [string, Version]) =>
      this.table.set(path, version === null ? undefined : { version, stamp: '', size: 0 });
    this.#listed = await readListing(this.store, claimsOf(this.store, this.#conversation), set, this.pace);
    if (!this.#listed) return;
    for (const { path, after } of history) set([path, after]);
    for (const { path, after } of history) if (blobOf(after) && !this.#isWalked(dirname(path))) this.pinned.add(path);
  }

  async scan(thorough: boolean): Promise<Delta[]> {
    const reported = (await this.watcher.take()) ?? this.treeWatcher.take(this.table);
    const dirty = thorough || this.#behind ? undefined : reported;
    const unwatched = [...this.pinned].filter((path) => !this.#isWalked(dirname(path)));
    if (dirty && !dirty.size && !unwatched.length && !this.linked.size) return [];
    return this.#run(async (scan) => {
      // A changed ignore file can bring anything in its folder into sight.
      const paths = [...(dirty ?? []), ...this.linked].map((path) =>
        basename(path) === '.gitignore' ? dirname(path) : path,
      );
      if (dirty) await this.#visitEach(scan, paths);
      if (!dirty || scan.foundNewLink) await scan.visit(this.root);
      for (const path of unwatched) await scan.visitPinned(path, false);
    });
  }

  async look(paths: string[], pin: boolean): Promise<Delta[]> {
    if (this.#behind) throw new Error('The workspace has not been scanned.');
    const allowed = paths.filter((path) => !isInGit(path));
    const fresh = new Set(pin ? allowed.filter((path) => !this.pinned.has(path)) : []);
    for (const path of fresh) this.pinned.add(path);
    return this.#run(async (scan) => {
      const inRoot = allowed.filter((path) => isInside(path, this.root));
      await this.#visitEach(
        scan,
        inRoot.map((path) => this.#outermostUnknown(path)),
      );
      for (const path of allowed) {
        if (!this.pinned.has(path) || scan.versionOf(dirname(path)) === FOLDER) continue;
        await scan.visitPinned(path, fresh.has(path) && !this.table.entries.has(path));
      }
    });
  }

  /** Parents come first, so that nothing is reached through what is no longer a folder. */
  async #visitEach(scan: Scan, paths: string[]): Promise<void> {
    const visited = new Set<string>();
    const isCovered = (path: string): boolean =>
      visited.has(path) || (path.length > this.root.length && isCovered(dirname(path)));
    for (const path of paths.toSorted()) {
      if (isCovered(path) || (path !== this.root && scan.versionOf(dirname(path)) !== FOLDER)) continue;
      visited.add(path);
      await scan.visit(path);
    }
  }

  #isWalked(folder: string): boolean {
    return this.table.entries.get(folder)?.version === FOLDER;
  }

  /** The path, or the outermost of its folders that is not, or no longer, a folder in the table. */
  #outermostUnknown(path: string): string {
    const folder = dirname(path);
    if (path === this.root || (this.#isWalked(folder) && !isBehindLink(path) && statOf(folder)?.isDirectory()))
      return path;
    return this.#outermostUnknown(folder);
  }

  /** The lock is held from the first write until its blobs are claimed. Most scans write nothing, and take none. */
  async #run(work: (scan: Scan) => Promise<void>): Promise<Delta[]> {
    const { store, pace, signal } = this;
    const [fromScratch, isFirst] = [this.#behind, !this.#listed];
    this.#behind = true;
    let release = fromScratch ? await store.lock(signal) : undefined;
    let scan: Scan | undefined;
    try {
      // What a failed first scan has copied is unclaimed, and may be gone.
      if (isFirst) this.table.clear();
      const isEmpty = isFirst && clearIfUnclaimed(store);
      if (fromScratch) store.create();
      const keep = async (blobs: Map<string, Buffer>) => {
        release ??= await store.lock(signal);
        await (isEmpty ? store.writeNew(blobs, pace) : store.write(blobs, signal));
      };
      scan = new Scan(this, keep, fromScratch ? await this.#readStamps() : undefined);
      await work(scan);
      const deltas = await scan.deltas();
      const blobs = isFirst ? [] : deltas.flatMap(({ after }) => blobOf(after) ?? []);
      // Without a write, each of these blobs is claimed already.
      if (release && blobs.length) claim(store, this.#conversation, blobs);
      await scan.commit();
      if (isFirst) {
        const listing = await pacedJson(this.table.entries, ([path, { version }]) => [path, version], pace);
        const name = blobName(listing);
        await keep(new Map([[name, listing]]));
        claim(store, this.#conversation, [`listing ${name}`]);
        this.#listed = true;
      }
      if (fromScratch && scan.read) await this.#writeStamps();
      this.#behind = false;
      return isFirst ? [] : deltas;
    } finally {
      await scan?.settled();
      await release?.();
    }
  }

  async #readStamps(): Promise<Map<string, Known> | undefined> {
    const stamps = new Map<string, Known>();
    try {
      const take = ([path, known]: [string, Known]) => stamps.set(path, known);
      await readPacedJson(await readFile(stampsFile(this.store)), take, this.pace);
      return stamps;
    } catch {
      return undefined;
    }
  }

  async #writeStamps(): Promise<void> {
    const file = stampsFile(this.store);
    try {
      const stamps = await pacedJson(this.table.entries, (entry) => (entry[1].stamp ? entry : undefined), this.pace);
      await writeFile(`${file}.new`, stamps);
      await rename(`${file}.new`, file);
    } catch {
      // Without them the next conversation starts more slowly, and that is all.
    }
  }

  async #findForced(): Promise<void> {
    if (!repositoryOf(this.root)) return;
    const excludes = ALWAYS_IGNORED.map((pattern) => `--exclude=${pattern}`);
    const args = ['-C', this.root, 'ls-files', '-z', '--cached', '--ignored', '--exclude-standard', ...excludes];
    const names = fields(await git(args, { signal: this.signal }).catch(() => ''));
    for (const name of names) {
      for (let path = join(this.root, name); path.length > this.root.length; path = dirname(path))
        this.forced.add(path);
    }
  }
}
