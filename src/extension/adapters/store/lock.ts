import { mkdirSync, readFileSync, readdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { errorCode } from '../../core/errors';

export class Locked extends Error {
  readonly pid: number;

  constructor(pid: number) {
    super(`It is in use by another Reins (process ${pid}).`);
    this.pid = pid;
  }
}

/**
 * Takes the lock of a folder, and returns the function that releases it. Each contender leaves a file with its own
 * name and then looks for others, so taking over from a dead owner cannot race.
 */
export function lock(folder: string): () => void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const own = `lock-${ownProcess()}`;
  if (held.has(folder)) throw new Locked(process.pid);
  writeFileSync(join(folder, own), '', { mode: 0o600 });
  const release = () => {
    held.delete(folder);
    rmSync(join(folder, own), { force: true });
  };
  for (const name of readdirSync(folder)) {
    const [, owner, pid] = /^lock-((\d+)-\d*)$/.exec(name) ?? [];
    if (!owner || name === own) continue;
    const madeAt = statSync(join(folder, name), { throwIfNoEntry: false })?.mtimeMs;
    // Its owner has let go. Removing the name now could remove that owner's next lock.
    if (madeAt === undefined) continue;
    if (isAlive(owner, madeAt)) {
      release();
      throw new Locked(Number(pid));
    }
    rmSync(join(folder, name), { force: true });
  }
  held.add(folder);
  return release;
}

const held = new Set<string>();
let ownName: string | undefined;

export function ownProcess(): string {
  return (ownName ??= `${process.pid}-${birthOf(process.pid)}`);
}

/** Whether a process, as `ownProcess` named it at the time `since`, still runs. */
export function isAlive(name: string, since: number): boolean {
  if (name === ownProcess()) return true;
  const [id, birth] = name.split('-');
  const pid = Number(id);
  if (!(pid > 0) || since < Date.now() - uptime() * 1000 - 60_000) return false;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errorCode(error) === 'ESRCH') return false;
  }
  return birthOf(pid) === birth;
}

/** Tells a process from a later one with the same id, which is common in containers. Empty outside Linux. */
function birthOf(pid: number): string {
  try {
    const [state, ...fields] = readFileSync(`/proc/${pid}/stat`, 'utf8')
      .replace(/^.*\) /s, '')
      .split(' ');
    return state === 'Z' ? '' : (fields[18] ?? '');
  } catch {
    return '';
  }
}
