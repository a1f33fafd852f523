// Single files, as versions. Nothing here follows a link.
import { randomUUID } from 'node:crypto';
import {
  type Stats,
  chmodSync,
  closeSync,
  constants,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readlinkSync,
  renameSync,
  rmSync,
  rmdirSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join, sep } from 'node:path';
import type { Skipped } from '../../../protocol/undo';
import { errorCode } from '../../core/errors';
import { diskChanged } from '../../core/glance';
import { realPath } from '../../core/paths';
import { FOLDER, type Version, modeOf } from '../../core/snapshots';
import { blobName } from './blob-store';
import { isGitEntry } from './ignore-rules';

const MB = 1024 * 1024;
/** `pinnedFile` is for a file that an edit tool touched, and is as much as those tools take. */
export const LIMITS = { file: 10 * MB, pinnedFile: 64 * MB, rootBytes: 2048 * MB, rootEntries: 500_000 };

/** What is known of a path. While its `stamp` stays the same, the file need not be read again. */
export interface Known {
  version: string;
  stamp: string;
  size: number;
}

/** Undefined when nothing is there. Throws when that cannot be told. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    throw error;
  }
}

export function stampOf({ size, mtimeMs, ctimeMs, ino }: Stats): string {
  return `${size} ${mtimeMs} ${ctimeMs} ${ino}`;
}

/** Enough to tell that a file without a copy has changed. */
export function markOf(stats: Stats): string {
  return stats.isDirectory() ? '' : `${stats.size}-${stats.mtimeMs}`;
}

export function uncopied(reason: Skipped['reason'], stats?: Stats): Known {
  return { version: `?${reason}:${stats ? markOf(stats) : ''}`, stamp: '', size: 0 };
}

export function readEntry(path: string, stats: Stats): Known & { bytes: Buffer; blob: string } {
  // A second write within one tick of the file system's clock would leave the same stamp.
  const settled = Date.now() - stats.ctimeMs > (stats.ctimeMs % 1000 ? 50 : 2100);
  const bytes = stats.isSymbolicLink() ? readlinkSync(path, 'buffer') : readRegular(path);
  const blob = blobName(bytes);
  const mode = stats.isSymbolicLink() ? 'link' : (stats.mode & 0o777).toString(8);
  return { version: `${mode}:${blob}`, stamp: settled ? stampOf(stats) : '', size: bytes.length, bytes, blob };
}

function readRegular(path: string): Buffer {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

export const isInGit = (path: string): boolean => path.split(sep).some(isGitEntry);
export const isBehindLink = (path: string): boolean => realPath(dirname(path)) !== dirname(path);

/** A failure leaves what was there. */
export function putEntry(path: string, version: Version, bytes: Buffer): void {
  if (isInGit(path)) throw new Error('It belongs to git.');
  if (isBehindLink(path)) throw new Error('A folder above it is now a link.');
  diskChanged();
  if (version === null) return statOf(path)?.isDirectory() ? rmdirSync(path) : unlinkSync(path);
  mkdirSync(version === FOLDER ? path : dirname(path), { recursive: true });
  if (version === FOLDER) return;
  const temporary = join(dirname(path), `.reins-${randomUUID()}`);
  try {
    if (modeOf(version) === 'link') symlinkSync(bytes, temporary);
    else {
      writeFileSync(temporary, bytes, { flag: 'wx', mode: 0o600 });
      chmodSync(temporary, Number.parseInt(version, 8));
    }
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
