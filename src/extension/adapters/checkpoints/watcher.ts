import { randomUUID } from 'node:crypto';
import { type FSWatcher, readFileSync, rmSync, statfsSync, watch, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { errorCode } from '../../core/errors';

/** ext, XFS, Btrfs, tmpfs, overlay, ZFS and F2FS. On shared or remote file systems, others' writes go unreported. */
const LOCAL_FILE_SYSTEMS = new Set([0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010]);
const MARKER_PATIENCE_MS = 1000;

/** All of a process's watchers share one kernel queue, which drops events unannounced when it is full. */
let eventsInProcess = 0;

const kernelLimit = (name: string) => Number(readFileSync(`/proc/sys/fs/inotify/${name}`, 'utf8'));

/**
 * Says which paths may have changed, or that it does not know. It relies on inotify queueing events in order, before
 * the call that caused them returns. Elsewhere it never knows.
 */
export class Watcher {
  readonly #root: string;
  readonly #signals: string;
  readonly #folders = new Map<string, FSWatcher>();
  readonly #devices = new Set<number>();
  #limits = { folders: 0, events: 0 };
  #markers: FSWatcher | undefined;
  #awaited: { name: string; arrived(seen: boolean): void } | undefined;
  #dirty = new Set<string>();
  #eventsAtLastTake = eventsInProcess;

  /** `signals` is a folder of Reins' own. */
  constructor(root: string, signals: string) {
    this.#root = root;
    this.#signals = signals;
    if (process.platform !== 'linux') return;
    try {
      // The editor and the person's tools draw on the same allowance.
      this.#limits = { folders: kernelLimit('max_user_watches') / 4, events: kernelLimit('max_queued_events') / 2 };
      this.#markers = this.#watch(signals, (name) => name === this.#awaited?.name && this.#awaited.arrived(true));
    } catch {
      this.close();
    }
  }

  get working(): boolean {
    return this.#markers !== undefined;
  }

  /** Call before reading the folder. It replaces an earlier watch, which may be on a folder that has since gone. */
  add(folder: string, device: number): void {
    if (!this.working) return;
    try {
      if (this.#folders.size >= this.#limits.folders) return this.close();
      if (!this.#devices.has(device) && !LOCAL_FILE_SYSTEMS.has(statfsSync(folder).type)) return this.close();
      this.#devices.add(device);
      const watcher = this.#watch(folder, (name) => {
        this.#dirty.add(join(folder, name));
        // An event about the watched folder itself comes under its own name, and no parent reports on the root.
        if (folder === this.#root && name === basename(folder)) this.#dirty.add(folder);
      });
      this.#folders.get(folder)?.close();
      this.#folders.set(folder, watcher);
    } catch (error) {
      // The parent's watch reports when such a folder comes back or becomes readable.
      if (folder === this.#root || !['ENOENT', 'ENOTDIR', 'EACCES'].includes(errorCode(error) ?? '')) this.close();
    }
  }

  remove(folder: string): void {
    this.#folders.get(folder)?.close();
    if (this.#folders.delete(folder)) eventsInProcess++;
  }

  /** Every path that changed before this call and since the last, or undefined if some may be missing. */
  async take(): Promise<Set<string> | undefined> {
    const complete = this.working && (await this.#caughtUp());
    const dirty = this.#dirty;
    const events = eventsInProcess - this.#eventsAtLastTake;
    this.#dirty = new Set();
    this.#eventsAtLastTake = eventsInProcess;
    return complete && this.working && events < this.#limits.events ? dirty : undefined;
  }

  close(): void {
    for (const folder of this.#folders.keys()) this.remove(folder);
    this.#markers?.close();
    this.#markers = undefined;
    this.#awaited?.arrived(false);
  }

  /** Once the event for a new file of our own has arrived, so has every earlier event. */
  async #caughtUp(): Promise<boolean> {
    const name = randomUUID();
    let timer: NodeJS.Timeout | undefined;
    try {
      writeFileSync(join(this.#signals, name), '');
      rmSync(join(this.#signals, name));
      return await new Promise<boolean>((arrived) => {
        this.#awaited = { name, arrived };
        timer = setTimeout(arrived, MARKER_PATIENCE_MS, false);
      });
    } catch {
      return false;
    } finally {
      clearTimeout(timer);
    }
  }

  #watch(folder: string, changed: (name: string) => unknown): FSWatcher {
    return watch(folder, { persistent: false }, (_, name) => {
      eventsInProcess++;
      changed(name ?? '');
    }).on('error', () => this.close());
  }
}
