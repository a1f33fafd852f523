// Folders of small Markdown files in Reins' own store, for memory.
import type { Found } from './documents';

export interface Shelf {
  readonly folder: string;
  /** Without what lies in folders below it. */
  list(): Promise<(Found & { changedAt: number })[]>;
  put(name: string, text: string): void;
  remove(name: string): void;
  /** Moves a file to the archive, or back. False if it is not there. */
  archive(name: string): boolean;
  restore(name: string): boolean;
  readonly archived: Shelf;
}

export interface Shelves {
  project: Shelf;
  personal: Shelf;
  progress: Shelf;
  agent(name: string, personal: boolean): Shelf;
  /** What Claude Code has noted for this project, or for an agent. Reins only reads these. */
  foreign(agent?: { name: string; memory: 'user' | 'project' | 'local' }): Shelf;
}
