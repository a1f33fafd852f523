import { mkdtempSync, readdirSync, rmSync, rmdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Copy, Delivery, FileChange } from '../../core/delivery';
import { isInside, realPath } from '../../core/paths';
import type { Work } from '../../core/worktrees';
import { isBehindLink, isInGit } from '../checkpoints/disk';
import { describe } from '../worktrees/compare';
import { copyOf, same } from '../worktrees/files';
import { mergeSides } from '../worktrees/merge';

/** Why a name from elsewhere cannot be a file under `top`. */
export function objectionTo(top: string, file: string): string | undefined {
  if (file.split(/[\\/]/).some((part) => /^(\.{0,2}|[a-z]:)$/i.test(part))) return 'is not a path inside the project';
  if (isInGit(join('.', file))) return 'belongs to git';
  return isBehindLink(join(top, file)) ? 'is behind a link' : undefined;
}

function leadsOut(top: string, { file, after }: FileChange): boolean {
  return after?.mode === 'link' && !isInside(realPath(resolve(top, dirname(file), after.bytes.toString())), top);
}

/** The file with the change, and with whatever else has happened to it. Undefined for a conflict. */
async function wanted({ before, after }: FileChange, now: Copy): Promise<Copy | undefined> {
  // An edit writes the text, and leaves the mode for later.
  if (same(now, before) || same(now, after) || (!before && now && after?.bytes.equals(now.bytes))) return after;
  const scratch = mkdtempSync(join(tmpdir(), 'reins-merge-'));
  try {
    const { merged, conflict } = await mergeSides({ base: before, origin: now, worktree: after }, scratch);
    return conflict ? undefined : merged;
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

function removeIfEmpty(folder: string, top: string): void {
  if (folder === top || readdirSync(folder).length) return;
  rmdirSync(folder);
  removeIfEmpty(dirname(folder), top);
}

async function workFor(change: FileChange, { top, alwaysAsk }: Delivery): Promise<Work | undefined> {
  const { file } = change;
  const now = objectionTo(top, file) || (!alwaysAsk && leadsOut(top, change)) ? undefined : copyOf(top, file);
  if (now === undefined) return { file, kind: 'stuck' };
  const to = await wanted(change, now);
  if (to === undefined) return { file, kind: 'conflict' };
  if (same(now, to)) return undefined;
  const work = await describe(top, file, now, to);
  if (to || work.kind !== 'whole') return work;
  return {
    ...work,
    write() {
      work.write();
      removeIfEmpty(dirname(join(top, file)), top);
    },
  };
}

/** What the files under a delivery's top still lack of it. */
export async function workOf(delivery: Delivery): Promise<Work[]> {
  const work: (Work | undefined)[] = [];
  for (const change of delivery.files) work.push(await workFor(change, delivery));
  return work.filter((each) => each !== undefined);
}
