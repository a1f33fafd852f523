import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openSnapshots } from '../../../src/extension/adapters/checkpoints/index.ts';
import { BlobStore, blobName } from '../../../src/extension/adapters/checkpoints/blob-store.ts';
import { Pace, pacedJson, readPacedJson } from '../../../src/extension/adapters/checkpoints/pace.ts';
import { scratch } from '../../support/scratch.mjs';

const many = Object.fromEntries(Array.from({ length: 100 }, (_, index) => [`${index}.txt`, `text ${index % 90}`]));

async function opened({ home, root }, id) {
  const snapshots = openSnapshots(home, [root], id);
  onTestFinished(() => snapshots.close());
  await snapshots.open(() => []);
  return snapshots;
}

test('git accepts a plain pack, with blobs of every awkward size', async () => {
  const store = new BlobStore(scratch().outside);
  const sizes = [0, 1, 15, 16, 2047, 2048, 2049, 65_534, 65_535, 65_536, 131_070, 2 ** 21];
  const all = sizes.flatMap((size) => [Buffer.alloc(size, 255), Buffer.alloc(size, 'abc')]);
  const blobs = new Map(all.map((bytes) => [blobName(bytes), bytes]));
  store.create();
  await store.writeNew(blobs, new Pace());
  const packs = join(store.folder, 'objects/pack');
  const name = fs.readdirSync(packs).find((each) => each.endsWith('.idx'));
  expect(execFileSync('git', ['verify-pack', '-s', name], { cwd: packs, encoding: 'utf8' })).toContain(
    `${blobs.size} objects`,
  );
  const read = await Promise.all([...blobs.keys()].map((each) => store.read(each)));
  expect(read.map(blobName)).toEqual([...blobs.keys()]);
});

test.each([0, 1, 1000, 2001])('a list of %i is JSON, and is read in either form', async (length) => {
  const items = Array.from({ length }, (_, index) => [`é,\n]${index}`, null]);
  const bytes = await pacedJson(items, (item) => item, new Pace());
  expect(JSON.parse(bytes)).toEqual(items);
  for (const form of [bytes, Buffer.from(JSON.stringify(items))]) {
    const read = [];
    await readPacedJson(form, (item) => read.push(item), new Pace());
    expect(read).toEqual(items);
  }
});

test('a first scan that fails at its very end is made again in full, and a later one stores nothing twice', async () => {
  const folders = scratch(many);
  await expect.poll(() => Date.now() - fs.statSync(join(folders.root, '99.txt')).ctimeMs).toBeGreaterThan(60);
  const first = await opened(folders, 'first');
  vi.spyOn(BlobStore.prototype, 'write').mockRejectedValueOnce(new Error('The disk is full.'));
  await expect(first.scan(() => undefined)).rejects.toThrow('full');
  await first.scan(() => undefined);
  const [store] = fs.readdirSync(join(folders.home, 'checkpoints'));
  const path = (name) => join(folders.home, 'checkpoints', store, name);
  const packs = fs.readdirSync(path('objects/pack'));
  fs.rmSync(path('stamps.json'));
  await (await opened(folders, 'second')).scan(() => undefined);
  expect(fs.readdirSync(path('objects/pack'))).toEqual(packs);
  expect(String(await first.load(join(folders.root, 'gone.txt'), blobName(Buffer.from('text 7'))))).toBe('text 7');
});
