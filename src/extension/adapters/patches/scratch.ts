import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { realPath } from '../../core/paths';
import type { RunGit } from '../git/checkout';
import { git } from '../git/client';

/** An empty repository for one piece of work. No setting or attribute of the person's changes a byte in it. */
export async function inScratchRepository<T>(work: (top: string, run: RunGit) => Promise<T>): Promise<T> {
  const top = realPath(mkdtempSync(join(tmpdir(), 'reins-patch-')));
  const run: RunGit = (args, options) => git(['-C', top, ...args], options);
  try {
    await run(['init']);
    return await work(top, run);
  } finally {
    rmSync(top, { recursive: true, force: true });
  }
}
