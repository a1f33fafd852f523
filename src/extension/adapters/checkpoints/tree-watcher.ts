import { type FSWatcher, watch } from 'node:fs';
import { dirname, join } from 'node:path';
import { isUncopied } from '../../core/snapshots';
import { isInGit, statOf } from './disk';
import type { Table } from './table';

/** Events are dropped in floods, and not always with a sign. */
const MAX_EVENTS = 1000;

/**
 * macOS and Windows report on a whole tree, a moment late and with no way to wait for the rest. That cannot say what a
 * command did, but does say what the person has touched between commands, which spares the scan before the next one.
 */
export class TreeWatcher {
  readonly #root: string;
  #watcher: FSWatcher | undefined;
  /** Some file systems accept a watch and never report. */
  #hasReported = false;
  #events = 0;
  #paths = new Set<string>();

  constructor(root: string) {
    this.#root = root;
    if (process.platform !== 'darwin' && process.platform !== 'win32') return;
    try {
      this.#watcher = watch(root, { recursive: true, persistent: false }, (_, name) => {
        this.#hasReported = true;
        if (!name) this.distrust();
        else if (++this.#events < MAX_EVENTS) this.#paths.add(join(root, name));
      }).on('error', () => this.close());
    } catch {
      // Each scan then looks at every file.
    }
  }

  /** The next scan must look at every file. */
  distrust(): void {
    this.#events = MAX_EVENTS;
  }

  /** The paths in the table that were reported since the last call, or undefined if more may have changed. */
  take(table: Table): Set<string> | undefined {
    const paths = [...this.#paths];
    const isTrusted = this.#watcher && this.#hasReported && this.#events < MAX_EVENTS;
    this.#paths = new Set();
    this.#events = 0;
    // A new name may be spelled otherwise than its folder lists it, so only a full scan enters one.
    if (!isTrusted || paths.some((path) => this.#isNew(path, table))) return undefined;
    return new Set(paths.filter((path) => table.entries.has(path)));
  }

  close(): void {
    this.#watcher?.close();
    this.#watcher = undefined;
  }

  #isNew(path: string, { entries }: Table): boolean {
    if (entries.has(path) || isInGit(path)) return false;
    for (let above = dirname(path); above.length > this.#root.length; above = dirname(above)) {
      if (isUncopied(entries.get(above)?.version ?? null)) return false;
    }
    try {
      return statOf(path) !== undefined;
    } catch {
      return true;
    }
  }
}
