import { dirname } from 'node:path';
import type { Skipped } from '../../../protocol/undo';
import { isUncopied, modeOf } from '../../core/snapshots';
import type { Known } from './disk';

/** A root as it was last seen. */
export class Table {
  readonly entries = new Map<string, Known>();
  readonly skipped = new Map<string, Skipped['reason']>();
  readonly #children = new Map<string, Set<string>>();
  bytes = 0;

  childrenOf(folder: string): Iterable<string> {
    return this.#children.get(folder) ?? [];
  }

  clear(): void {
    for (const map of [this.entries, this.skipped, this.#children]) map.clear();
    this.bytes = 0;
  }

  set(path: string, known: Known | undefined): void {
    this.bytes += (known?.size ?? 0) - (this.entries.get(path)?.size ?? 0);
    const folder = dirname(path);
    if (known && isUncopied(known.version))
      this.skipped.set(path, modeOf(known.version)?.slice(1) as Skipped['reason']);
    else this.skipped.delete(path);
    if (known) {
      this.entries.set(path, known);
      this.#children.set(folder, (this.#children.get(folder) ?? new Set<string>()).add(path));
    } else {
      this.entries.delete(path);
      this.#children.get(folder)?.delete(path);
    }
  }
}
