import { accessSync, constants, existsSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorCode, messageOf } from '../../core/errors';
import { realPath } from '../../core/paths';
import type { Files, TextFile } from '../../core/ports';
import { decode, encode } from './encoding';
import { replaceFile } from './replace-file';

const MAX_TEXT_BYTES = 64 * 1024 * 1024;
/** A colon would write a hidden stream of another file. */
const WINDOWS_RESERVED = /^(con|prn|aux|nul|com[1-9]|lpt[1-9]) *(\..*)?$|[<>:"|?*]|[. ]$/i;

/** Files as they are on disk. Calls are synchronous because a trip through the thread pool costs more than most reads. */
export const diskFiles: Files = {
  read: (path) => explained(`${path} cannot be read`, () => read(path)),
  check: (path, text, over) =>
    explained(`${path} cannot be written`, async () => {
      await prepare(path, text, over);
    }),
  write: (path, text, over) =>
    explained(`${path} cannot be written`, async () => replaceFile(path, await prepare(path, text, over))),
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
  if (!file) throw new Error(`it is binary (${stats.size} bytes). Use a command that knows its format`);
  return file;
}

async function prepare(path: string, text: string, over: TextFile | null): Promise<Uint8Array> {
  const bytes = await encode(text, over);
  if (process.platform === 'win32' && !over) checkNewName(path);
  // The path was judged as a real location, and a link may have been put in its way since.
  if (realPath(path) !== path) throw new Error('it now leads somewhere else, through a link');
  if (over && !isWritable(path)) throw new Error('it is read-only. Ask the user before changing its permissions');
  return bytes;
}

function checkNewName(path: string): void {
  if (existsSync(path) || dirname(path) === path) return;
  if (WINDOWS_RESERVED.test(basename(path)))
    throw new Error(`Windows keeps the name ${basename(path)} for a device, or does not allow it`);
  checkNewName(dirname(path));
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
