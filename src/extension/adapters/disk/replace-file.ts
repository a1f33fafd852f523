import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '../../core/errors';
import { diskChanged } from '../../core/glance';

/** A folder that takes no new file, an owner that cannot be kept, a file that is mounted or that Windows holds open. */
const CANNOT_SWAP = new Set(['EACCES', 'EPERM', 'EBUSY', 'EROFS', 'EXDEV']);

/** Keeps the file's mode, owner and other names. A failure at any point leaves the old content in place. */
export function replaceFile(path: string, bytes: Uint8Array): void {
  diskChanged();
  const old = fs.statSync(path, { throwIfNoEntry: false });
  if (!old) fs.mkdirSync(dirname(path), { recursive: true });
  if (old && old.nlink > 1) return overwrite(path, bytes);
  try {
    swap(path, bytes, old);
  } catch (error) {
    if (!old || !CANNOT_SWAP.has(errorCode(error) ?? '')) throw error;
    overwrite(path, bytes);
  }
}

/** Not write-file-atomic, which takes a short write on a full disk for a whole one. */
function swap(path: string, bytes: Uint8Array, old: fs.Stats | undefined): void {
  const spare = join(dirname(path), `.reins-${randomUUID().slice(0, 8)}.tmp`);
  try {
    fs.writeFileSync(spare, bytes, { flag: 'wx', mode: old?.mode });
    if (old) {
      const { uid, gid, mode } = fs.statSync(spare);
      if (uid !== old.uid || gid !== old.gid) fs.chownSync(spare, old.uid, old.gid);
      if (mode !== old.mode) fs.chmodSync(spare, old.mode);
    }
    fs.renameSync(spare, path);
  } catch (error) {
    fs.rmSync(spare, { force: true });
    throw error;
  }
}

/** The file grows first, so that a full disk stops the write before it has touched the old content. */
function overwrite(path: string, bytes: Uint8Array): void {
  const old = fs.readFileSync(path);
  function fill(content: Uint8Array): void {
    fs.writeFileSync(path, content, { flag: 'r+' });
    fs.truncateSync(path, content.length);
  }
  try {
    fs.appendFileSync(path, bytes.subarray(old.length));
    fill(bytes);
  } catch (error) {
    fill(old);
    throw error;
  }
}
