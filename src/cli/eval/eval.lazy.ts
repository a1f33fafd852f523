// `reins eval`: its verbs.
import { writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { join, resolve } from 'node:path';
import { version } from '../../../package.json';
import { openSettings } from '../../extension/adapters/settings';
import { lock } from '../../extension/adapters/store/lock';
import { reinsHome } from '../../extension/adapters/store/project';
import { personalValues } from '../../extension/core/personal';
import type { Host } from '../../extension/host';
import type { Job } from '../command';
import { cliHost } from '../host';
import { parseOptions } from '../options';
import { inert, print, progress } from '../report';
import { keepHome } from './home';
import { type EvalOptions, parseEvalOptions } from './options';
import { asPage } from './page';
import { showProgress } from './progress';
import { type Evaluation, type Plan, isEvaluation, readEvaluation, savePlan, templateOf } from './results';
import { runAttempts } from './runner';
import { type Site, discard, openSite } from './site';
import { type Summary, asText, compare, summarize, totalsOf } from './summary';
import { type Task, readTasks } from './task-file';
import usage from './usage.md';
import { unmetNeeds, verify } from './verify';

const JOBS = 2;
const SHIPPED = join(__dirname, '..', 'evals', 'tasks.yaml');

/** In Reins' store, where no later agent can read what the checks printed. */
const folderOf = (name: string) => resolve(reinsHome(process.env), 'evals', name);
const hostFor = (needsModel: boolean) => cliHost(parseOptions([]), process.env, { needsModel });

export async function evaluate(args: string[]): Promise<Job> {
  const options = parseEvalOptions(args);
  if (!options) return () => print(usage.trimEnd());
  const { verb, names, only, seconds, jobs = JOBS } = options;
  const [first, second] = names;
  if (verb === 'resume') return () => resume(folderOf(first ?? ''), options);
  if (verb === 'report') {
    const a = readEvaluation(folderOf(first ?? ''));
    const summary = second === undefined ? summarize(a) : compare(a, readEvaluation(folderOf(second)));
    return () => show(summary, options);
  }
  const taskFile = resolve(first ?? SHIPPED);
  const all = await readTasks(taskFile);
  const unknown = only?.find((name) => !all.some(({ id }) => id === name));
  if (unknown !== undefined) throw new Error(`${taskFile} has no task "${unknown}".`);
  const tasks = all.filter(({ id }) => only?.includes(id) ?? true);
  if (verb === 'run') return () => start(taskFile, all, tasks, options);
  return () =>
    atSite(hostFor(false), all, async (site, signal) =>
      (await verify(tasks, jobs, { site, seconds, signal })) ? 0 : 1,
    );
}

async function start(taskFile: string, all: Task[], tasks: Task[], options: EvalOptions): Promise<number> {
  const { without, maxTurns, home, systemPrompt, seconds, repeats, budget, jobs = JOBS } = options;
  const name = options.name ?? new Date().toISOString().slice(0, 19).replace('T', '-').replaceAll(':', '');
  const folder = folderOf(name);
  const host = hostFor(true);
  const { id: model } = await host.model.traits(options.model ?? host.defaults.model);
  const plan: Plan = {
    release: version,
    taskFile,
    tasks: tasks.map(({ id, digest }) => ({ id, digest })),
    repeats,
    jobs,
    budget,
    configuration: { model, without, maxTurns, home, systemPrompt, seconds },
  };
  return whileHeld(folder, async () => {
    if (isEvaluation(folder))
      throw new Error(`There is an evaluation called ${name}. Choose another name, or run: reins eval resume ${name}`);
    await discard(templateOf(folder));
    if (home) await keepHome(home, templateOf(folder));
    return carryOut({ name, folder, plan, attempts: [], spent: 0 }, host, all, options);
  });
}

function resume(folder: string, options: EvalOptions): Promise<number> {
  readEvaluation(folder);
  return whileHeld(folder, async () => {
    const evaluation = readEvaluation(folder);
    const { plan } = evaluation;
    const all = await readTasks(plan.taskFile);
    const digests = new Map(all.map(({ id, digest }) => [id, digest]));
    const changed = plan.tasks.find(({ id, digest }) => digests.get(id) !== digest);
    if (changed) throw new Error(`The task ${changed.id} has changed since this evaluation began. Start a new one.`);
    plan.budget = options.budget ?? plan.budget;
    plan.jobs = options.jobs ?? plan.jobs;
    return carryOut(evaluation, hostFor(true), all, options);
  });
}

function carryOut(evaluation: Evaluation, host: Host, all: Task[], options: EvalOptions): Promise<number> {
  const { name, folder, plan } = evaluation;
  const planned = new Set(plan.tasks.map(({ id }) => id));
  const tasks = all.filter(({ id }) => planned.has(id));
  return atSite(host, all, async (site, signal) => {
    const unmet = await unmetNeeds(tasks, { site, signal, seconds: Math.max(plan.configuration.seconds, 60) });
    if (unmet.size) {
      const lines = [...unmet].map(([{ id }, reason]) => `  ${id}: ${reason}`);
      throw new Error(
        `This machine cannot run every task. Install what is missing, or choose tasks with --only.\n${lines.join('\n')}`,
      );
    }
    savePlan(folder, plan);
    progress(`Evaluation ${name}, kept in ${folder}`);
    const prices: unknown = Object.assign(
      {},
      ...personalValues(openSettings({ ...host, roots: [] }), 'prices').toReversed(),
    );
    const bar = showProgress(evaluation);
    const run = { evaluation, tasks, site, prices, signal, finished: bar.finished };
    const shortage = await runAttempts(run).finally(bar.stop);
    const summary = summarize(evaluation);
    writeFileSync(join(folder, 'report.html'), asPage(summary));
    show(summary, options);
    const { notRun, errors } = totalsOf(evaluation);
    progress(`Page: ${options.html ?? join(folder, 'report.html')}`);
    if (shortage) progress(shortage);
    if (notRun && (!shortage || evaluation.spent !== null))
      progress(`To go on: reins eval resume ${name}${shortage ? ' --max-budget-usd N' : ''}`);
    return notRun || errors ? 1 : 0;
  });
}

function show(summary: Summary, { json, html }: EvalOptions): void {
  const evaluations = summary.evaluations.map((each) => ({ ...each, totals: totalsOf(each) }));
  print(json ? JSON.stringify({ evaluations }) : inert(asText(summary)));
  if (html) writeFileSync(html, asPage(summary));
}

async function whileHeld(folder: string, work: () => Promise<number>): Promise<number> {
  const release = lock(folder);
  try {
    return await work();
  } finally {
    release();
  }
}

/** After Ctrl+C, the work winds up and the exit code says so. */
async function atSite(
  host: Host,
  tasks: Task[],
  work: (site: Site, signal: AbortSignal) => Promise<number>,
): Promise<number> {
  const interrupted = new AbortController();
  const { signal } = interrupted;
  for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const)
    process.once(name, () => interrupted.abort(128 + constants.signals[name]));
  const site = await openSite(host, tasks);
  try {
    const code = await work(site, signal);
    return Number(signal.reason ?? code);
  } catch (error) {
    if (signal.aborted) return Number(signal.reason);
    throw error;
  } finally {
    await site.close();
  }
}
