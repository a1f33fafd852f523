// Proves that tasks are fair, and that this machine can run them.
import { setMaxListeners } from 'node:events';
import { mkdirSync, mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { git } from '../../extension/adapters/git/client';
import { messageOf } from '../../extension/core/errors';
import { inert, print } from '../report';
import { type Trial, judge, prepare } from './check';
import { runConfined } from './confined';
import { discard } from './site';
import type { Task } from './task-file';
import { putFiles } from './workspace';

type Setting = Pick<Trial, 'site' | 'seconds' | 'signal'>;

/** For each task that this machine cannot run, why not. It throws if there is no sandbox. */
export async function unmetNeeds(tasks: Task[], { site, seconds, signal }: Setting): Promise<Map<Task, string>> {
  const root = join(site.folder, 'needs');
  mkdirSync(root);
  const run = (command: string) => runConfined(site, { command, root, seconds, signal });
  const commands = [...new Set(tasks.flatMap(({ needs }) => needs ?? []))];
  const unmet = new Map<Task, string>();
  // One sandbox answers for all in the usual case.
  if (!(await run([...commands, 'true'].map((command) => `(\n${command}\n)`).join(' && '))).code) return unmet;
  for (const command of commands) {
    const { code, output } = await run(command);
    const reason = `it needs "${command.trim()}" to work, which gave: ${output.trim().split('\n')[0] || `exit code ${code}`}`;
    for (const task of tasks) if (code && task.needs === command) unmet.set(task, reason);
  }
  return unmet;
}

/** Prints a line for each task, and returns whether all are proved. */
export async function verify(tasks: Task[], jobs: number, setting: Setting): Promise<boolean> {
  const unmet = await unmetNeeds(tasks, setting);
  const width = Math.max(...tasks.map(({ id }) => id.length));
  const limit = pLimit(jobs);
  setMaxListeners(0, setting.signal);
  const flaws = tasks.map(async (task) => (unmet.has(task) ? undefined : limit(() => flawOf(task, setting))));
  let proved = 0;
  for (const [index, task] of tasks.entries()) {
    const [flaw, lack] = [await flaws[index], unmet.get(task)];
    if (setting.signal.aborted) continue;
    const line = lack ? `not run: ${lack}` : flaw ? `wrong: ${flaw}` : 'fails untouched, passes with its fix';
    print(inert(`${task.id.padEnd(width)}  ${line.replaceAll('\n', '\n    ')}`));
    if (!lack && !flaw) proved++;
  }
  print(`Proved: ${proved} of ${tasks.length}.`);
  return proved === tasks.length;
}

async function flawOf(task: Task, setting: Setting): Promise<string | undefined> {
  const trial = { ...setting, task, folder: mkdtempSync(join(setting.site.folder, 'v')) };
  try {
    setting.signal.throwIfAborted();
    if ((await judge(trial)).passed) return 'it passes untouched.';
    if (!task.fix) return 'it has no "fix".';
    const { root } = await prepare(trial, 'project');
    if (task.fix instanceof Map) putFiles(root, task.fix);
    else await git(['-C', root, 'apply', '--verbose', '--ignore-whitespace'], { input: task.fix });
    const { passed, detail, ignored } = await judge(trial, root);
    const hint = ignored.length ? ` Left out, as part of the check: ${ignored.join(', ')}. See "editable".` : '';
    return passed ? undefined : `it fails with its fix.${hint} ${detail}`;
  } catch (error) {
    return messageOf(error);
  } finally {
    await discard(trial.folder);
  }
}
