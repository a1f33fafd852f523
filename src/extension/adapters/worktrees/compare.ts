// How a worktree and its origin have moved apart, and how each gets what the other has.
import { mkdtempSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { blobOf, modeOf } from '../../core/snapshots';
import type { Work } from '../../core/worktrees';
import { type BlobStore, blobName } from '../checkpoints/blob-store';
import { isBehindLink, statOf } from '../checkpoints/disk';
import { decode } from '../disk/encoding';
import type { RunGit } from '../git/checkout';
import { fields } from '../git/client';
import { type Copy, changedSince, copyOf, put, same, submodulesIn, versionOf } from './files';
import { type Sides, hasMarks, mergeSides } from './merge';
import type { WorktreeRecord } from './records';

/** A larger file is accepted or rejected whole. */
const MAX_REVIEWED_BYTES = 2 * 1024 * 1024;

/** One worktree, held for a piece of work. The caller saves `record` afterwards. */
export interface Held {
  record: WorktreeRecord;
  /** Has the bytes of the record's versions. */
  blobs: BlobStore;
  gitIn: (top: string) => Promise<RunGit>;
}

type Compared = { file: string } & ({ sides: Sides; merged: Copy; conflict: boolean } | { sides?: undefined });

/** Each file that may have changed in the checkout at `top`. Without `sides`, it cannot be copied. */
async function* compare({ record, blobs, gitIn }: Held, top: string): AsyncGenerator<Compared> {
  const [shared, landed] = [new Map(record.shared), new Map(record.landed)];
  const run = await gitIn(top);
  const changed = await changedSince(run, record.commit);
  const scratch = mkdtempSync(join(blobs.folder, 'scratch-'));
  const load = async (version: string | null) =>
    (version && { mode: modeOf(version), bytes: await blobs.read(blobOf(version) ?? '') }) as Copy;
  try {
    const files = [...new Set([...changed.keys(), ...shared.keys(), ...landed.keys()])].toSorted();
    // A checkout, since the commit's own bytes may have other line ends or be a filter's pointer.
    const committed = join(scratch, 'commit');
    const wanted = files.filter((file) => !shared.has(file));
    if (wanted.some((file) => changed.get(file) !== false)) {
      const indexFile = join(scratch, 'index');
      await run(['read-tree', record.commit], { indexFile });
      const listed = new Set((await run(['ls-files', '-z'], { indexFile })).split('\0'));
      const input = wanted.map((file) => (listed.has(file) ? `${file}\0` : '')).join('');
      if (input) await run(['checkout-index', `--prefix=${committed}/`, '-z', '--stdin'], { indexFile, input });
    }
    for (const file of files) {
      const [origin, worktree] = [copyOf(record.origin, file), copyOf(record.folder, file)];
      const first = shared.has(file) ? await load(shared.get(file) ?? null) : copyOf(committed, file);
      if (origin === undefined || worktree === undefined || first === undefined) {
        yield { file };
        continue;
      }
      // Where the person has undone what was brought back, it is the worktree's work again.
      const base = landed.has(file) && !same(origin, first) ? await load(landed.get(file) ?? null) : first;
      const sides = { base, origin, worktree };
      yield { file, sides, ...(await mergeSides(sides, scratch)) };
    }
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

export async function keep(blobs: BlobStore, copy: Copy): Promise<string | null> {
  if (copy) await blobs.write(new Map([[blobName(copy.bytes), copy.bytes]]));
  return versionOf(copy);
}

export async function noteEdit({ record, blobs }: Held, file: string): Promise<void> {
  const copy = record.edited.some(([each]) => each === file) ? undefined : copyOf(record.folder, file);
  if (copy !== undefined) record.edited = [...record.edited, [file, await keep(blobs, copy)]];
}

/** Git reports no change to an ignored file, so one that was edited is compared from now on. */
async function followIgnored(record: WorktreeRecord, run: RunGit): Promise<void> {
  if (!record.edited.length) return;
  const seen = fields(await run(['ls-files', '-z', '--cached', '--others', '--exclude-standard']));
  const known = new Set([...seen, ...record.shared.map(([file]) => file)]);
  for (const [file, before] of record.edited) {
    const now = known.has(file) ? undefined : copyOf(record.folder, file);
    if (!now || versionOf(now) === before) continue;
    record.shared = [...record.shared, [file, copyOf(record.origin, file) ? before : null]];
  }
}

/** It also notes which files the origin has by now, so that later changes to them are merged from there. */
export async function workOf(held: Held): Promise<Work[]> {
  const { record, blobs } = held;
  const landed = new Map(record.landed);
  const run = await held.gitIn(record.folder);
  await followIgnored(record, run);
  const submodules = await submodulesIn(run, record.folder);
  const work: Work[] = submodules.map((file) => ({ file, kind: 'stuck' }));
  for await (const each of compare(held, record.folder)) {
    const { file } = each;
    if (!each.sides) work.push({ file, kind: 'stuck' });
    else if (each.conflict) work.push({ file, kind: 'conflict' });
    else if (!same(each.merged, each.sides.origin))
      work.push(await describe(record.origin, file, each.sides.origin, each.merged));
    else if (!same(each.sides.worktree, each.sides.base)) landed.set(file, await keep(blobs, each.sides.worktree));
  }
  record.landed = [...landed];
  return work;
}

/** How a file under `top` is taken from one version to another. */
export async function describe(top: string, file: string, from: Copy, to: Copy): Promise<Work> {
  if (isObstructed(join(top, file))) return { file, kind: 'stuck' };
  const [before, after] = await Promise.all([from, to].map(textOf));
  const form = from ? before : { encoding: 'utf-8', bom: false };
  const keepsForm = after && form?.encoding === after.encoding && form.bom === after.bom;
  if (keepsForm && before?.text !== after.text)
    return { file, kind: 'text', before: before?.text ?? null, after: after.text };
  function write() {
    const now = copyOf(top, file);
    if (now === undefined || !same(now, from)) throw new Error(`${file} has just changed.`);
    put(top, file, to);
  }
  return { file, kind: 'whole', change: changeOf(from, to), write };
}

/** A folder is in the file's place, or a file or link in the place of a folder above it. */
function isObstructed(path: string): boolean {
  let above = dirname(path);
  while (!statOf(above) && dirname(above) !== above) above = dirname(above);
  return isBehindLink(path) || !statOf(above)?.isDirectory() || statOf(path)?.isDirectory() === true;
}

async function textOf(copy: Copy) {
  const file = copy && copy.mode !== 'link' && copy.bytes.length <= MAX_REVIEWED_BYTES && (await decode(copy.bytes));
  return file && !file.lossy ? file : undefined;
}

function changeOf(from: Copy, to: Copy): string {
  if (!to) return 'delete';
  if (to.mode === 'link') return `link to ${JSON.stringify(to.bytes.toString())}`;
  if (from?.bytes.equals(to.bytes)) return to.mode === '755' ? 'make executable' : 'make not executable';
  return `${from ? 'replace' : 'add'}, ${to.bytes.length} bytes`;
}

export async function catchUp(held: Held, followsReverts = false): Promise<string[]> {
  const { record, blobs } = held;
  if (followsReverts) Object.assign(record, { shared: [...record.shared, ...record.landed], landed: [] });
  const [shared, landed] = [new Map(record.shared), new Map(record.landed)];
  const conflicts: string[] = [];
  try {
    for await (const each of compare(held, record.origin)) {
      if (!each.sides || same(each.sides.origin, each.sides.base)) continue;
      const { file, sides, merged, conflict } = each;
      if (conflict) conflicts.push(file);
      // Marks from an earlier time are resolved first, and this change is merged after that.
      const isUnresolved = conflict && merged === sides.worktree && hasMarks(merged);
      if (isUnresolved || (merged && isObstructed(join(record.folder, file)))) continue;
      const version = await keep(blobs, sides.origin);
      put(record.folder, file, merged, record.origin);
      shared.set(file, version);
      landed.delete(file);
    }
  } finally {
    Object.assign(record, { shared: [...shared], landed: [...landed] });
  }
  return conflicts;
}
