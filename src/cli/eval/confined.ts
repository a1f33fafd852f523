// Runs a task's own commands in a sandbox, since they run what the agent wrote.
import { homedir } from 'node:os';
import { join } from 'node:path';
import { escaped } from '../../extension/adapters/sandbox/patterns';
import { Sandbox } from '../../extension/adapters/sandbox/sandbox';
import { Custodian } from '../../extension/adapters/shell/custodian';
import { findShell } from '../../extension/adapters/shell/find-shell';
import { unlessStopped, within } from '../../extension/core/errors';
import type { Confinement } from '../../extension/core/policy';
import { type Site, withoutSandbox } from './site';

const KEPT_CHARACTERS = 1024 * 1024;

export interface Confined {
  command: string;
  root: string;
  hosts?: string[];
  /** Paths in `root` that it may not change. */
  fixed?: string[];
  seconds: number;
  signal: AbortSignal;
}

/** Throws when the sandbox cannot start or the time runs out. `output` is the end of both streams. */
export async function runConfined(site: Site, job: Confined): Promise<{ code: number; output: string }> {
  const { command, root, hosts = [], fixed = [], seconds, signal } = job;
  const store = `${root}.store`;
  const policy: Confinement = {
    enabled: true,
    required: true,
    mayLeave: false,
    writable: [],
    unwritable: fixed.map((name) => escaped(join(root, name))),
    unreadable: site.hidden.map(escaped),
    readable: [escaped(join(site.dist, 'vendor'))],
    denied: [],
    allowedHosts: hosts,
    deniedHosts: [],
    allowLocalBinding: process.platform === 'darwin',
    unixSockets: [],
  };
  const custodian = new Custodian(store);
  const sandbox = new Sandbox(
    {
      roots: [root],
      userHome: homedir(),
      store,
      dist: site.dist,
      cache: join(store, 'cache'),
      outputs: join(store, 'none', 'outputs'),
      bash: findShell(process.env).path,
      custodian,
      environment: () => Promise.resolve(site.environment()),
    },
    { limits: () => ({ policy, widened: policy }), ask: () => Promise.resolve(false), report: () => undefined },
  );
  try {
    await sandbox.prepare().catch((error: unknown) => {
      throw withoutSandbox(error);
    });
    const decoder = new TextDecoder();
    let output = '';
    const keep = (chunk: Buffer) => {
      output += decoder.decode(chunk, { stream: true });
      if (output.length > 2 * KEPT_CHARACTERS) output = output.slice(-KEPT_CHARACTERS);
    };
    const { exited } = await sandbox.start({ command, cwd: root, output: keep }, false);
    const exit = await within(seconds * 1000, unlessStopped(exited, signal));
    if (!exit) throw new Error(`"${command.trim()}" did not end within ${seconds} s.`);
    if (exit.endedBecause) throw new Error(`"${command.trim()}" was ended, because ${exit.endedBecause}.`);
    return { code: exit.code, output };
  } finally {
    await sandbox.dispose().finally(() => custodian.dispose());
  }
}
