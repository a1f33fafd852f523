import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { isInside } from '../../core/paths';
import { type Delta, FOLDER, blobOf } from '../../core/snapshots';
import { fields, git } from '../git/client';
import { repositoryOf } from '../git/locate';
import type { BlobStore } from './blob-store';
import { claim, claimListing, claimsOf, listingOf, stampsFile } from './claims';
import { type Known, isBehindLink, isInGit, statOf } from './disk';
import { ALWAYS_IGNORED } from './ignore-rules';
import { Scan, type Scope } from './scan';
import { Table } from './table';
import { TreeWatcher } from './tree-watcher';
import { Watcher } from './watcher';

type Options = Pick<Scope, 'root' | 'store' | 'excluded' | 'signal'> & { conversation: string };

/** Follows one root for one conversation. Its table is always the first listing plus the deltas that it has returned. */
export class Tracker implements Scope {
  readonly root: string;
  readonly store: BlobStore;
  readonly excluded: Set<string>;
  readonly signal: AbortSignal;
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

  constructor({ root, store, excluded, signal, conversation }: Options) {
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
    const listing = await listingOf(this.store, claimsOf(this.store, this.#conversation));
    if (!listing) return;
    this.#listed = true;
    for (const [path, version] of [...listing, ...history.map(({ path, after }) => [path, after] as const)]) {
      this.table.set(path, version === null ? undefined : { version, stamp: '', size: 0 });
    }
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

  async #run(work: (scan: Scan) => Promise<void>): Promise<Delta[]> {
    const fromScratch = this.#behind;
    this.#behind = true;
    const deltas = await this.store.locked(async () => {
      if (fromScratch) this.store.create();
      const scan = new Scan(this, fromScratch ? this.#readStamps() : undefined);
      await work(scan);
      const found = await scan.commit((blobs) => {
        if (this.#listed && blobs.length) claim(this.store, this.#conversation, blobs);
      });
      const isFirst = !this.#listed;
      if (isFirst) {
        await claimListing(
          this.store,
          this.#conversation,
          [...this.table.entries].map(([path, { version }]) => [path, version]),
        );
        this.#listed = true;
      }
      if (fromScratch && scan.read) this.#writeStamps();
      return isFirst ? [] : found;
    }, this.signal);
    this.#behind = false;
    return deltas;
  }

  #readStamps(): Map<string, Known> | undefined {
    try {
      return new Map(JSON.parse(readFileSync(stampsFile(this.store), 'utf8')) as [string, Known][]);
    } catch {
      return undefined;
    }
  }

  #writeStamps(): void {
    const file = stampsFile(this.store);
    try {
      writeFileSync(`${file}.new`, JSON.stringify([...this.table.entries].filter(([, { stamp }]) => stamp)));
      renameSync(`${file}.new`, file);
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
