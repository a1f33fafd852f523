import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Locked, lock } from '../store/lock';
import { readJson, writePrivate } from './json-file';

const VERSION = 1;
const LOCK_WAIT_MS = 60_000;

export const keyOf = (identity: unknown) =>
  createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 32);

/** One value in Reins' store, which every window and the command line share. */
export class Vault<Value> {
  readonly #path: string;

  constructor(home: string, kind: 'catalogs' | 'inputs' | 'sign-ins', identity: unknown) {
    this.#path = join(home, 'mcp', kind, `${keyOf(identity)}.json`);
  }

  get exists(): boolean {
    return existsSync(this.#path);
  }

  read(): Value | undefined {
    const { version, value } = readJson(this.#path).json;
    return version === VERSION ? (value as Value) : undefined;
  }

  write(value: Value): void {
    writePrivate(this.#path, JSON.stringify({ version: VERSION, value }));
  }

  clear(): void {
    rmSync(this.#path, { force: true });
  }

  /** Runs `work` while no other process or conversation does. */
  async exclusively<T>(work: () => Promise<T> | T): Promise<T> {
    const deadline = Date.now() + LOCK_WAIT_MS;
    let release;
    while (!release) {
      try {
        release = lock(`${this.#path}.lock`);
      } catch (error) {
        if (!(error instanceof Locked) || Date.now() > deadline) throw error;
        // Two that try at once both fail, so they must not come back in step.
        await sleep(10 + Math.random() * 50);
      }
    }
    try {
      return await work();
    } finally {
      release();
    }
  }
}
