import { type Dirent, lstatSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as pause } from 'node:timers/promises';

export const MAX_FOLDERS = 20_000;
const FOLDERS_AT_A_TIME = 100;
/** A file system's clock is coarse, so a folder that changed this recently may change again unnoticed. */
const CLOCK_STEP_MS = 20;

/** Installed or generated, and often huge. */
const SKIPPED = new Set(['node_modules', '__pycache__', 'site-packages', '.git']);

interface Listing {
  changed: number | undefined;
  matches: string[];
  folders: string[];
}

/** Finds the paths that match below some folders. It lists a folder again only when that has changed. */
export class Survey {
  /** Whether the deepest folders had to be left out. */
  truncated = false;
  readonly #roots: string[];
  readonly #matches: (folder: string, entry: Dirent) => boolean;
  #listings = new Map<string, Listing>();

  constructor(roots: string[], matches: (folder: string, entry: Dirent) => boolean) {
    this.#roots = roots;
    this.#matches = matches;
  }

  /** Does the first, slow pass without holding up the event loop. */
  async prime(): Promise<void> {
    const walk = this.#walk();
    for (let count = 1; !walk.next().done; count++) if (count % FOLDERS_AT_A_TIME === 0) await pause();
  }

  find(): string[] {
    return [...this.#walk()].flat();
  }

  *#walk(): Generator<string[]> {
    const listings = new Map<string, Listing>();
    const queue = new Set(this.#roots);
    for (const folder of queue) {
      if ((this.truncated = listings.size >= MAX_FOLDERS)) break;
      const listing = this.#list(folder);
      listings.set(folder, listing);
      for (const each of listing.folders) queue.add(each);
      yield listing.matches;
    }
    this.#listings = listings;
  }

  #list(folder: string): Listing {
    const listing: Listing = { changed: undefined, matches: [], folders: [] };
    try {
      const { ctimeMs } = lstatSync(folder);
      const known = this.#listings.get(folder);
      if (known?.changed === ctimeMs) return known;
      if (Date.now() - ctimeMs > CLOCK_STEP_MS) listing.changed = ctimeMs;
      const entries = readdirSync(folder, { withFileTypes: true });
      const isBuildOutput = basename(folder) === 'target' && entries.some(({ name }) => name === 'CACHEDIR.TAG');
      for (const entry of entries) {
        if (this.#matches(folder, entry)) listing.matches.push(join(folder, entry.name));
        if (entry.isDirectory() && !SKIPPED.has(entry.name) && !isBuildOutput)
          listing.folders.push(join(folder, entry.name));
      }
    } catch {
      // The folder has gone, or cannot be listed.
    }
    return listing;
  }
}
