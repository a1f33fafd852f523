import { setTimeout as sleep } from 'node:timers/promises';
import { Locked, lock } from './lock';

const PATIENCE_MS = 300_000;

/** Waits for the lock of a folder, and holds it while `work` runs. */
export async function whileLocked<T>(folder: string, work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
  for (const deadline = Date.now() + PATIENCE_MS; ;) {
    let release: () => void;
    try {
      release = lock(folder);
    } catch (error) {
      if (!(error instanceof Locked) || Date.now() > deadline) throw error;
      await sleep(5 + Math.random() * 20, undefined, { signal });
      continue;
    }
    return work().finally(release);
  }
}
