// A git pack whose blobs are not compressed (see gitformat-pack and RFC 1950). Git itself would hash each blob again
// and set up zlib for it, which is most of what a folder's first copy costs.
import { createHash, randomUUID } from 'node:crypto';
import { rename, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Pace } from './pace';

const BLOB = 3;
const BLOCK = 0xffff;
/** An entry's size, zlib's header and checksum, and the header of one block. */
const OVERHEAD = 16;
const ADLER_BASE = 65_521;
/** The most bytes after which both sums are still small integers. */
const ADLER_RUN = 2048;

export async function writePlainPack(folder: string, blobs: Map<string, Uint8Array>, pace: Pace): Promise<void> {
  let room = 12;
  for (const { length } of blobs.values()) room += length + OVERHEAD + 5 * Math.floor(length / BLOCK);
  const pack = Buffer.allocUnsafe(room);
  const hash = createHash('sha1');
  // The first version of the index needs no checksum for each entry.
  const index = Buffer.alloc(1024 + 24 * blobs.size);
  const counts = new Uint32Array(256);
  pack.write('PACK');
  let [at, hashed] = [pack.writeUInt32BE(blobs.size, pack.writeUInt32BE(2, 4)), 0];
  for (const [place, name] of [...blobs.keys()].toSorted().entries()) {
    const nameAt = index.writeUInt32BE(at, 1024 + 24 * place);
    index.write(name, nameAt, 'hex');
    counts[index.readUInt8(nameAt)] = place + 1;
    for (at of writeEntry(pack, at, blobs.get(name) ?? new Uint8Array())) {
      if (!pace.due) continue;
      hash.update(pack.subarray(hashed, (hashed = at)));
      await pace.rest();
    }
  }
  for (let first = 0, upTo = 0; first < 256; first++) index.writeUInt32BE((upTo = counts[first] || upTo), 4 * first);
  const packSum = hash.update(pack.subarray(hashed, at)).digest();
  const indexSum = createHash('sha1').update(index).update(packSum).digest();
  const name = join(folder, `pack-${packSum.toString('hex')}`);
  const temporary = join(folder, `tmp_${randomUUID()}`);
  await Promise.all([
    writeFile(`${name}.pack`, [pack.subarray(0, at), packSum], { mode: 0o600, flush: true }),
    writeFile(temporary, [index, packSum, indexSum], { mode: 0o600, flush: true }),
  ]);
  // Git sees a pack once its index is there.
  await rename(temporary, `${name}.idx`);
}

/** Yields how far the pack is written, after each block and at the end. */
function* writeEntry(pack: Buffer, start: number, bytes: Uint8Array): Generator<number> {
  let at = start;
  let byte = (BLOB << 4) | (bytes.length & 15);
  for (let rest = bytes.length >>> 4; rest; rest >>>= 7) {
    pack[at++] = byte | 128;
    byte = rest & 127;
  }
  pack[at++] = byte;
  at = pack.writeUInt16BE(0x7801, at);
  let [done, checksum] = [0, 1];
  do {
    const block = bytes.subarray(done, (done += BLOCK));
    pack[at++] = Number(done >= bytes.length);
    at = pack.writeUInt16LE(block.length ^ BLOCK, pack.writeUInt16LE(block.length, at));
    pack.set(block, at);
    checksum = adler32(block, checksum);
    yield (at += block.length);
  } while (done < bytes.length);
  yield pack.writeUInt32BE(checksum, at);
}

function adler32(bytes: Uint8Array, soFar: number): number {
  let [low, high] = [soFar & 0xffff, soFar >>> 16];
  for (let at = 0; at < bytes.length;) {
    for (const end = Math.min(at + ADLER_RUN, bytes.length); at < end; at++) high += low += bytes[at] ?? 0;
    low %= ADLER_BASE;
    high %= ADLER_BASE;
  }
  return high * 0x10000 + low;
}
