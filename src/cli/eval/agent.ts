// Runs the agent for one attempt, in a process and with a Reins home of its own.
import { fork } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { unlessStopped, within } from '../../extension/core/errors';
import type { Spending } from '../../protocol/usage';
import type { Configuration, FromAgent, ToAgent } from './agent-messages';
import type { Trial } from './check';
import { makeHome } from './home';

const CLOSING_MS = 4000;

export interface Supervision {
  configuration: Configuration;
  /** What the agent's home starts as, if it exists. */
  template: string;
  /** The person's `prices` setting. */
  prices: unknown;
  /** The total so far, each time that it grows. */
  spent(total: Spending): void;
  /** Asked before each model call. Whoever says no also ends the trial's signal. */
  mayCall(): boolean;
}

/** Throws unless the agent finished, or reached the turn cap. */
export async function runAgent(trial: Trial, root: string, supervision: Supervision): Promise<{ capped: boolean }> {
  const { site, task, folder, seconds, signal } = trial;
  const { configuration, template, prices } = supervision;
  const [userHome, temporary] = [join(folder, 'person'), join(folder, 'tmp')];
  for (const each of [userHome, temporary]) mkdirSync(each);
  // No other model may stand in for the one that is measured.
  const home = await makeHome(trial, root, template, { prices, fallbackModel: configuration.model });
  signal.throwIfAborted();
  // In a group of its own, so that Ctrl+C reaches the runner alone and is not taken for a crash.
  const child = fork(join(site.dist, 'eval-agent.js'), {
    env: { ...process.env, TMPDIR: temporary },
    execArgv: [],
    detached: true,
    stdio: ['ignore', 'ignore', 'pipe', 'ipc'],
  });
  const send = (message: ToAgent) => child.send(message, () => undefined);
  let stderr = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => (stderr = (stderr + text).slice(-1000)));
  const exited = new Promise<string>((resolve) => {
    child.on('error', (error) => resolve(error.message)).on('exit', (code, by) => resolve(by ?? `exit code ${code}`));
  });
  const ended = new Promise<FromAgent & { type: 'end' }>((resolve) => {
    child.on('message', (message: FromAgent) => {
      if (message.type === 'end') resolve(message);
      else if (message.type === 'spent') supervision.spent(message.spent);
      else if (supervision.mayCall()) send(true);
    });
    void exited.then((how) => resolve({ type: 'end', error: `The agent crashed (${how}).\n${stderr}`.trim() }));
  });
  send({ configuration, prompt: task.prompt, test: task.test, root, home, userHome });
  try {
    const end = await within(seconds * 1000, unlessStopped(ended, signal));
    if (!end) throw new Error(`The agent did not finish within ${seconds} s.`);
    if (end.error) throw new Error(end.error);
    return { capped: end.capped ?? false };
  } finally {
    // It then stops, and reports what a reply that was cut has cost.
    child.kill('SIGTERM');
    if (!(await within(CLOSING_MS, exited))) child.kill('SIGKILL');
    await exited;
  }
}
