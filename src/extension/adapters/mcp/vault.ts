import { createHash } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { whileLocked } from '../store/while-locked';
import { readJson, writePrivate } from './json-file';

const VERSION = 1;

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
  exclusively<T>(work: () => Promise<T> | T): Promise<T> {
    return whileLocked(`${this.#path}.lock`, async () => work());
  }
}
