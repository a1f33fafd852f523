import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessStopped } from '../../core/errors';
import type { Execution } from './execution';
import type { Job } from './job';

const DEFAULT_TIMEOUT_MS = 60_000;
const MAX_TIMEOUT_MS = 600_000;
const PROBE_INTERVAL_MS = 100;
const LOOPBACK = ['127.0.0.1', '::1'];

export interface Wait {
  text?: string;
  port?: number;
  timeout?: number;
}

/** Waits for all that is asked, the job's end or the deadline. Returns what to tell the model. */
export async function waitOn(job: Job, { text, port, timeout }: Wait, stop: AbortSignal): Promise<string | undefined> {
  const ms = Math.min(timeout && timeout > 0 ? timeout : DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS);
  const over = new AbortController();
  const timer = setTimeout(() => over.abort(), ms);
  const signal = AbortSignal.any([stop, over.signal]);
  const missing = new Map<string, string>();
  const waits: Promise<unknown>[] = [];
  if (text) {
    missing.set('text', `${JSON.stringify(text)} did not appear`);
    waits.push(job.prints(text, signal).then(() => missing.delete('text')));
  }
  if (port) {
    missing.set('port', `port ${port} did not open`);
    waits.push(portOpens(port, job.execution, signal).then(() => missing.delete('port')));
  }
  try {
    await unlessStopped(Promise.race([...(waits.length ? [Promise.all(waits)] : []), job.over]), signal);
  } catch (error) {
    if (!over.signal.aborted) throw error;
  }
  const within = over.signal.aborted ? `within ${ms / 1000} s` : 'before the job ended';
  clearTimeout(timer);
  over.abort();
  if (missing.size) return `${[...missing.values()].join(' and ')} ${within}`;
  return port ? `port ${port} is open` : undefined;
}

/** The sandbox has a network of its own, so there a command does the trying. */
async function portOpens(port: number, { sandboxed, workspace, cwd }: Execution, signal: AbortSignal): Promise<void> {
  if (!sandboxed) {
    while (!(await Promise.all(LOOPBACK.map((host) => accepts(host, port)))).includes(true))
      await sleep(PROBE_INTERVAL_MS, undefined, { signal });
    return;
  }
  const tries = LOOPBACK.map((host) => `(: <>/dev/tcp/${host}/${port})`).join(' || ');
  const command = `until ${tries}; do sleep ${PROBE_INTERVAL_MS / 1000}; done`;
  const probe = await workspace.sandbox.start({ command, cwd, output: () => undefined }, true);
  const { code } = await unlessStopped(probe.exited, signal).finally(() => probe.end());
  if (code) throw new Error(`Port ${port} could not be watched.`);
}

function accepts(host: string, port: number): Promise<boolean> {
  const socket = connect({ host, port });
  return new Promise<boolean>((resolve) => {
    socket.once('connect', () => resolve(true)).once('error', () => resolve(false));
  }).finally(() => socket.destroy());
}
