import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync, inflateSync } from 'node:zlib';
import { gitBytes } from '../git/client';
import { readSmallFile } from '../git/locate';
import { whileLocked } from '../store/while-locked';
import type { Pace } from './pace';
import { writePlainPack } from './plain-pack';

/** Up to this, writing git's loose format directly is quicker than starting git. */
const LOOSE_LIMIT = { blobs: 64, bytes: 1024 * 1024 };

const areFew = (blobs: Map<string, Uint8Array>) =>
  blobs.size <= LOOSE_LIMIT.blobs &&
  [...blobs.values()].reduce((sum, { length }) => sum + length, 0) <= LOOSE_LIMIT.bytes;

export class Damaged extends Error {}

const header = (bytes: Uint8Array) => Buffer.from(`blob ${bytes.length}\0`);

export function blobName(bytes: Uint8Array): string {
  return createHash('sha1').update(header(bytes)).update(bytes).digest('hex');
}

/**
 * A bare git repository that holds nothing but blobs. It has no working tree, index or attributes, so git never looks
 * at the person's folder and never converts a byte.
 */
export class BlobStore {
  readonly folder: string;
  readonly #objects: string;
  #wanted: { names: Set<string>; found: Promise<Map<string, Buffer>> } | undefined;

  constructor(folder: string) {
    this.folder = folder;
    this.#objects = join(folder, 'objects');
  }

  /** Writers and the collector take turns, across windows. Readers need no lock. */
  locked<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    return whileLocked(join(this.folder, 'lock'), work, signal);
  }

  /** The same lock, until the function that this returns is called. */
  lock(signal: AbortSignal): Promise<() => Promise<void>> {
    return new Promise((resolve, reject) => {
      const held = this.locked(() => new Promise<void>((done) => resolve(() => (done(), held))), signal);
      held.catch(reject);
    });
  }

  clear(): void {
    rmSync(this.#objects, { recursive: true, force: true });
  }

  create(): void {
    for (const name of ['objects/pack', 'refs']) mkdirSync(join(this.folder, name), { recursive: true, mode: 0o700 });
    const head = join(this.folder, 'HEAD');
    if (!readSmallFile(head)) writeFileSync(head, 'ref: refs/heads/none\n');
  }

  /** Quicker than `write` for many blobs, but it neither compresses them nor skips those that are stored. */
  writeNew(blobs: Map<string, Uint8Array>, pace: Pace): Promise<void> {
    return areFew(blobs) ? this.write(blobs) : writePlainPack(join(this.#objects, 'pack'), blobs, pace);
  }

  async write(blobs: Map<string, Uint8Array>, signal?: AbortSignal): Promise<void> {
    if (!areFew(blobs)) {
      const stream = [...blobs.values()].flatMap((bytes) => [Buffer.from(`blob\ndata ${bytes.length}\n`), bytes]);
      const input = Buffer.concat([...stream, Buffer.from('done\n')]);
      await this.#git(['fast-import', '--quiet', '--done', '--depth=0'], input, signal);
      return;
    }
    for (const [name, bytes] of blobs) {
      const temporary = join(this.#objects, `tmp_${randomUUID()}`);
      mkdirSync(join(this.#objects, name.slice(0, 2)), { recursive: true });
      writeFileSync(temporary, deflateSync(Buffer.concat([header(bytes), bytes]), { level: 1 }), { mode: 0o600 });
      renameSync(temporary, this.#looseFile(name));
    }
  }

  /** Throws unless the bytes are exactly those that were stored. */
  async read(name: string): Promise<Buffer> {
    const bytes = this.#readLoose(name) ?? (await this.#readPacked(name));
    if (!bytes || blobName(bytes) !== name) throw new Damaged('Its copy is missing or damaged.');
    return bytes;
  }

  /** Drops every blob but these. `beforeLoss` is called first, if there is any. */
  async prune(alive: Set<string>, beforeLoss: () => void): Promise<void> {
    const listed = await this.#git(['cat-file', '--batch-all-objects', '--batch-check=%(objectname)']);
    const all = listed.toString().split('\n').filter(Boolean);
    const kept = all.filter((name) => alive.has(name));
    if (kept.length === all.length) return;
    beforeLoss();
    const packs = join(this.#objects, 'pack');
    const names = `${kept.join('\n')}\n`;
    const pack = kept.length
      ? String(await this.#git(['pack-objects', '-q', '--window=0', join(packs, 'pack')], names)).trim()
      : '';
    const stale = [
      ...readdirSync(packs).flatMap((name) => (pack && name.includes(pack) ? [] : join(packs, name))),
      ...readdirSync(this.#objects).flatMap((name) => (name === 'pack' ? [] : join(this.#objects, name))),
    ];
    for (const path of stale) rmSync(path, { recursive: true, force: true });
  }

  #looseFile(name: string): string {
    return join(this.#objects, name.slice(0, 2), name.slice(2));
  }

  #readLoose(name: string): Buffer | undefined {
    try {
      const object = inflateSync(readFileSync(this.#looseFile(name)));
      return object.subarray(object.indexOf(0) + 1);
    } catch {
      return undefined;
    }
  }

  /** Reads that are asked for together share one git process. */
  async #readPacked(name: string): Promise<Buffer | undefined> {
    if (!this.#wanted) {
      const names = new Set<string>();
      const found = new Promise(setImmediate).then(() => {
        this.#wanted = undefined;
        return this.#catFile([...names]);
      });
      this.#wanted = { names, found };
    }
    this.#wanted.names.add(name);
    return (await this.#wanted.found).get(name);
  }

  async #catFile(names: string[]): Promise<Map<string, Buffer>> {
    const output = await this.#git(['cat-file', '--batch'], `${names.join('\n')}\n`);
    const found = new Map<string, Buffer>();
    for (let at = 0, end; (end = output.indexOf('\n', at)) >= 0;) {
      const [name = '', , size] = output.toString('latin1', at, end).split(' ');
      at = end + 1;
      if (size === undefined) continue;
      found.set(name, output.subarray(at, at + Number(size)));
      at += Number(size) + 1;
    }
    return found;
  }

  #git(args: string[], input?: Buffer | string, signal?: AbortSignal): Promise<Buffer> {
    return gitBytes(args, { gitFolder: this.folder, input, signal, config: ['core.compression=1'] });
  }
}
