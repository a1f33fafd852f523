// Makes the attempts that an evaluation still lacks.
import { setMaxListeners } from 'node:events';
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import pLimit from 'p-limit';
import { conversationIds, projectFolder } from '../../extension/adapters/store/project';
import { messageOf } from '../../extension/core/errors';
import { type Spending, dollars } from '../../protocol/usage';
import { runAgent } from './agent';
import { type Trial, judge, prepare } from './check';
import { homeOf } from './home';
import { type Attempt, type Evaluation, attemptsLeft, record, templateOf } from './results';
import { type Site, discard } from './site';
import type { Task } from './task-file';

export interface Run {
  evaluation: Evaluation;
  tasks: Task[];
  site: Site;
  prices: unknown;
  signal: AbortSignal;
  finished(attempt: Attempt): void;
}

/** Returns why it left attempts undone, if that was the budget. */
export async function runAttempts(run: Run): Promise<string | undefined> {
  const { evaluation, signal } = run;
  const { budget, jobs, configuration } = evaluation.plan;
  const tasks = new Map(run.tasks.map((task) => [task.id, task]));
  function objection(): string | undefined {
    if (budget === undefined) return undefined;
    if (evaluation.spent === null)
      return `The budget cannot count a model whose price is not known. Add ${configuration.model} under "prices" in your settings.json, and start again.`;
    return evaluation.spent >= budget ? `The budget of ${dollars(budget)} is spent.` : undefined;
  }
  const account: Account = {
    allows: () => !objection(),
    add: (usd) => record(evaluation, { type: 'spent', usd }),
  };
  setMaxListeners(0, signal);
  await pLimit(jobs).map(attemptsLeft(evaluation), async ({ task: id, repeat }) => {
    const task = tasks.get(id);
    const attempt = task && !signal.aborted && account.allows() && (await makeAttempt(run, task, repeat, account));
    if (!attempt) return;
    record(evaluation, { type: 'attempt', ...attempt });
    run.finished(attempt);
  });
  return attemptsLeft(evaluation).length ? objection() : undefined;
}

interface Account {
  allows(): boolean;
  add(usd: number | null): void;
}

/** Undefined if Ctrl+C or the budget cut it short. That says nothing of the agent, so it is made again on resuming. */
async function makeAttempt(run: Run, task: Task, repeat: number, account: Account): Promise<Attempt | undefined> {
  const { site, prices, evaluation } = run;
  const { configuration } = evaluation.plan;
  const cut = new AbortController();
  const stop = () => cut.abort();
  run.signal.addEventListener('abort', stop);
  const folder = mkdtempSync(join(site.folder, 'a'));
  const trial: Trial = { site, task, folder, seconds: configuration.seconds, signal: cut.signal };
  const attempt: Attempt = {
    task: task.id,
    repeat,
    outcome: 'error',
    detail: '',
    usd: 0,
    tokens: 0,
    calls: 0,
    seconds: 0,
    changed: [],
  };
  function spent({ usd, calls, input, output, cacheRead, cacheWrite }: Spending): void {
    account.add(usd === null ? null : usd - (attempt.usd ?? 0));
    Object.assign(attempt, { usd, calls, tokens: input + output + cacheRead + cacheWrite });
  }
  const mayCall = () => account.allows() || (stop(), false);
  try {
    const { root, tree } = await prepare(trial, 'project');
    attempt.tree = tree;
    const began = performance.now();
    const { capped } = await runAgent(trial, root, {
      configuration,
      template: templateOf(evaluation.folder),
      prices,
      spent,
      mayCall,
    }).finally(() => {
      attempt.seconds = Math.round(performance.now() - began) / 1000;
      keepConversation(projectFolder(homeOf(trial), root), join(evaluation.folder, 'attempts', task.id, `${repeat}`));
    });
    const { passed, detail, changed, ignored } = await judge(trial, root);
    const notes = [
      capped && 'The agent reached the turn cap.',
      ignored.length && `Left out, as part of the check: ${ignored.join(', ')}.`,
      detail,
    ];
    return { ...attempt, outcome: passed ? 'pass' : 'fail', detail: notes.filter(Boolean).join('\n'), changed };
  } catch (error) {
    return cut.signal.aborted ? undefined : { ...attempt, detail: messageOf(error) };
  } finally {
    run.signal.removeEventListener('abort', stop);
    await discard(folder);
  }
}

function keepConversation(project: string, target: string): void {
  rmSync(target, { recursive: true, force: true });
  for (const id of conversationIds(project)) {
    for (const name of [id, `${id}.jsonl`].filter((each) => existsSync(join(project, each))))
      cpSync(join(project, name), join(target, name), { recursive: true });
  }
}
