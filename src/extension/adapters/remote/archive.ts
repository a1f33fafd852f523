// Batches of files as gzipped tar, in memory. Nothing from the machine is ever unpacked onto the disk.
import { promisify } from 'node:util';
import { gunzip, gzip } from 'node:zlib';
import { Header } from 'tar/header';
import { Parser } from 'tar/parse';
import { Pax } from 'tar/pax';
import type { Copy } from '../../core/delivery';

const BLOCK = 512;

export type Batch = Map<string, NonNullable<Copy>>;

export function pack(batch: Batch): Promise<Buffer> {
  const blocks = [...batch].flatMap(([file, { mode, bytes }]) => {
    const body = mode === 'link' ? Buffer.alloc(0) : bytes;
    const names = { path: `./${file}`, ...(mode === 'link' && { linkpath: bytes.toString() }) };
    const type = mode === 'link' ? 'SymbolicLink' : 'File';
    const header = Buffer.alloc(BLOCK);
    const isLong = new Header({ ...names, type, size: body.length, mode: mode === '644' ? 0o644 : 0o755 }).encode(
      header,
    );
    const padding = Buffer.alloc(-body.length & (BLOCK - 1));
    return [...(isLong ? [new Pax(names).encode()] : []), header, body, padding];
  });
  return promisify(gzip)(Buffer.concat([...blocks, Buffer.alloc(2 * BLOCK)]), { level: 3 });
}

/** Only the files and links that are `wanted`. Throws for an archive that is damaged, or larger than `maxBytes`. */
export async function unpack(archive: Buffer, wanted: Set<string>, maxBytes: number): Promise<Batch> {
  const plain = await promisify(gunzip)(archive, { maxOutputLength: maxBytes });
  const batch: Batch = new Map();
  // The parser takes an archive without entries for no archive, and would inflate a second layer without a limit.
  if (plain[0] === 0) return batch;
  if (plain.toString('latin1', 0, 2) !== './') throw new Error('it sent something other than an archive');
  await new Promise((resolve, reject) => {
    const parser = new Parser({
      strict: true,
      onReadEntry(entry) {
        const file = entry.path.slice(2);
        const chunks: Buffer[] = [];
        entry.on('data', (chunk: Buffer) => chunks.push(chunk));
        entry.on('end', () => {
          if (!wanted.has(file)) return;
          if (entry.type === 'SymbolicLink')
            batch.set(file, { mode: 'link', bytes: Buffer.from(entry.linkpath ?? '') });
          else if (entry.type === 'File')
            batch.set(file, { mode: (entry.mode ?? 0) & 0o100 ? '755' : '644', bytes: Buffer.concat(chunks) });
        });
      },
    });
    parser.on('error', reject).on('end', resolve).end(plain);
  });
  return batch;
}
