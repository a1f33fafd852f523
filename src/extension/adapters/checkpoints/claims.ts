// Which blobs each conversation needs. A claim is a file of blob names; its first line names a listing of the root as
// the conversation first saw it, whose blobs are claimed too.
import { appendFileSync, existsSync, mkdirSync, readFileSync, readdirSync, rmSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Version, blobOf } from '../../core/snapshots';
import { BlobStore, Damaged } from './blob-store';
import { Pace, readPacedJson } from './pace';

type Listed = [path: string, version: Version];

export const storesFolder = (home: string): string => join(home, 'checkpoints');
const claimFile = (store: BlobStore, id: string): string => join(store.folder, 'claims', basename(id));
/** What an earlier scan found, so that the next conversation need not read every file again. */
export const stampsFile = (store: BlobStore): string => join(store.folder, 'stamps.json');
/** Its change time says when the conversation last had a command running. */
export const pulseFile = (store: BlobStore, id: string): string => join(store.folder, `pulse-${basename(id)}`);

export function claim(store: BlobStore, id: string, blobs: string[]): void {
  const file = claimFile(store, id);
  mkdirSync(dirname(file), { recursive: true });
  // The leading line break ends a line that a crash has torn.
  appendFileSync(file, `\n${blobs.join('\n')}`, { mode: 0o600 });
}

function claimants(store: BlobStore): string[] {
  const folder = join(store.folder, 'claims');
  return existsSync(folder) ? readdirSync(folder) : [];
}

/** Empties a store of which no conversation needs anything, and says whether this is one. */
export function clearIfUnclaimed(store: BlobStore): boolean {
  if (claimants(store).length) return false;
  // The stamps go first, since they vouch for blobs.
  rmSync(stampsFile(store), { force: true });
  store.clear();
  return true;
}

export function claimsOf(store: BlobStore, id: string): string[] {
  const file = claimFile(store, id);
  return existsSync(file) ? readFileSync(file, 'utf8').split('\n').filter(Boolean) : [];
}

/** False when there is none, or it is damaged. */
export async function readListing(
  store: BlobStore,
  claims: string[],
  take: (listed: Listed) => void,
  pace: Pace,
): Promise<boolean> {
  const name = claims.findLast((line) => line.startsWith('listing '))?.slice(8);
  if (!name) return false;
  try {
    await readPacedJson(await store.read(name), take, pace);
    return true;
  } catch (error) {
    if (error instanceof Damaged) return false;
    throw error;
  }
}

/** Frees what only this conversation needed, in the store of every root that it had. */
export async function freeCheckpoints(home: string, id: string): Promise<void> {
  const stores = existsSync(storesFolder(home)) ? readdirSync(storesFolder(home)) : [];
  for (const name of stores) {
    const store = new BlobStore(join(storesFolder(home), name));
    if (existsSync(claimFile(store, id))) await store.locked(() => release(store, id));
  }
}

async function release(store: BlobStore, id: string): Promise<void> {
  const remove = (path: string) => rmSync(path, { recursive: true, force: true });
  remove(claimFile(store, id));
  remove(pulseFile(store, id));
  if (clearIfUnclaimed(store)) return;
  const alive = new Set<string>();
  const pace = new Pace();
  for (const other of claimants(store)) {
    const claims = claimsOf(store, other);
    const listed = claims.every((line) => !line.startsWith('listing ') || alive.has(line.slice(8)));
    if (!listed) await readListing(store, claims, ([, version]) => alive.add(blobOf(version) ?? ''), pace);
    for (const line of claims) alive.add(line.slice(-40));
  }
  await store.prune(alive, () => remove(stampsFile(store)));
}
