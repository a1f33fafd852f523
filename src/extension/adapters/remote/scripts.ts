// How Reins words and runs its own scripts on a machine.
import { randomUUID } from 'node:crypto';
import { unlessStopped } from '../../core/errors';
import { type Machine, MachineLost, type RemoteProcess } from '../../core/machine';
import { clip } from '../../core/text/clip';

/** Reins' own files on the machine. Commands clear out /tmp more often than this. */
export const STATE = '/var/tmp/reins';
/** The SDK keeps all that a process prints in memory. */
export const MAX_OUTPUT = 64 * 1024 * 1024;
/** Linux takes 128 kB in one argument. */
const MAX_INLINE_BYTES = 100_000;
const DEADLINE_MS = 300_000;
const WINDOWS = process.platform === 'win32';

export const spareFile = (extension: string): string => `${STATE}/${randomUUID()}.${extension}`;

/** A folder has the same path on both sides, so paths in commands and their output need no translation. */
export function remotePath(local: string): string {
  if (!WINDOWS) return local;
  return local.replaceAll('\\', '/').replace(/^([a-z]):/i, (_, drive: string) => `/${drive.toLowerCase()}`);
}

export function localPath(remote: string): string {
  return WINDOWS ? remote.replace(/^\/([a-z])(\/|$)/, (_, drive: string) => `${drive.toUpperCase()}:/`) : remote;
}

export async function startScript(
  machine: Machine,
  script: string,
  output: (text: string) => void,
): Promise<RemoteProcess> {
  if (Buffer.byteLength(script) <= MAX_INLINE_BYTES) return machine.start(script, output);
  const file = spareFile('sh');
  await machine.upload(file, Buffer.from(script));
  return machine.start(`. ${file}`, output);
}

/** Returns what it printed. After a failure halfway nobody knows what the machine holds, so that loses it. */
export async function runScript(machine: Machine, script: string): Promise<string> {
  let printed = '';
  const overlong = new AbortController();
  // The NUL marks the end of whatever the login files print.
  const whole = `exec 2>&1; set -eo pipefail; export LC_ALL=C; printf '\\0'\n${script}`;
  const process = await startScript(machine, whole, (text) => {
    if ((printed += text).length > MAX_OUTPUT) overlong.abort();
  });
  const signal = AbortSignal.any([overlong.signal, AbortSignal.timeout(DEADLINE_MS)]);
  const code = await unlessStopped(process.exited, signal).catch((error: unknown) => {
    process.detach();
    throw signal.aborted ? new MachineLost('a sync did not come to an end') : error;
  });
  printed = printed.slice(printed.indexOf('\0') + 1);
  if (code) throw new MachineLost(`a sync failed with ${JSON.stringify(clip(printed.trim(), 300))}`);
  return printed;
}
