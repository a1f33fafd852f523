import { randomUUID } from 'node:crypto';
import { accessSync, constants, copyFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { errorCode, messageOf } from '../../core/errors';
import { realPath } from '../../core/paths';
import type { Files, TextFile } from '../../core/ports';
import { decode, encode } from './encoding';

const MAX_TEXT_BYTES = 64 * 1024 * 1024;
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\..*)?$/i;

/** Files as they are on disk. Calls are synchronous because a trip through the thread pool costs more than most reads. */
export const diskFiles: Files = {
  read: (path) => explained(`${path} cannot be read`, () => read(path)),
  check: (path, text, over) =>
    explained(`${path} cannot be written`, async () => {
      await prepare(path, text, over);
    }),
  write: (path, text, over) =>
    explained(`${path} cannot be written`, async () => replace(path, await prepare(path, text, over))),
  unsaved: () => new Map(),
};

async function explained<T>(what: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new Error(`${what}: ${messageOf(error)}.`, { cause: error });
  }
}

async function read(path: string): Promise<TextFile | null> {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) return null;
  if (stats.isDirectory()) throw new Error('it is a folder');
  if (!stats.isFile()) throw new Error('it is a pipe, socket or device');
  if (stats.size > MAX_TEXT_BYTES) throw new Error('it is larger than 64 MB. Use Grep, or a command such as head');
  const file = await decode(readFileSync(path));
  if (!file) throw new Error(`it is binary (${stats.size} bytes), or UTF-16 without a byte order mark`);
  return file;
}

async function prepare(path: string, text: string, over: TextFile | null): Promise<Uint8Array> {
  const bytes = await encode(text, over);
  if (process.platform === 'win32' && WINDOWS_DEVICE.test(basename(path)))
    throw new Error('Windows reserves that name for a device');
  // The path was judged as a real location, and a link may have been put in its way since.
  if (realPath(path) !== path) throw new Error('it now leads somewhere else, through a link');
  if (over && !isWritable(path)) throw new Error('it is read-only. Ask the user before changing its permissions');
  return bytes;
}

/** The mode counts for root too, since a replacement by rename would succeed regardless. */
function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return (statSync(path).mode & 0o222) !== 0;
  } catch (error) {
    return errorCode(error) === 'ENOENT';
  }
}

/** A failure at any point leaves the old content in place. */
function replace(path: string, bytes: Uint8Array): void {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) mkdirSync(dirname(path), { recursive: true });
  if (!stats || stats.nlink === 1) return writeFileAtomic.sync(path, Buffer.from(bytes), { fsync: false });
  // A rename would part the file from its other names, so it is rewritten in place with a spare copy beside it.
  const spare = `${path}.${randomUUID().slice(0, 8)}.bak`;
  copyFileSync(path, spare);
  try {
    writeFileSync(path, bytes);
  } catch (error) {
    writeFileSync(path, readFileSync(spare));
    rmSync(spare);
    throw error;
  }
  rmSync(spare);
}
