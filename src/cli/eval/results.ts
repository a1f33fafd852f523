// An evaluation on disk: its plan, and a journal to which each cost and each result is added as it happens.
import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { replaceFile } from '../../extension/adapters/disk/replace-file';
import type { Configuration } from './agent-messages';

const VERSION = 1;

export interface Plan {
  /** Of Reins. */
  release: string;
  taskFile: string;
  tasks: { id: string; digest: string }[];
  repeats: number;
  jobs: number;
  budget?: number;
  configuration: Configuration;
}

export interface Attempt {
  task: string;
  /** From 1. */
  repeat: number;
  outcome: 'pass' | 'fail' | 'error';
  detail: string;
  /** The git tree that it started from. */
  tree?: string;
  /** Null when the model's price is not known. */
  usd: number | null;
  tokens: number;
  calls: number;
  /** The agent's time, without copying and checking. */
  seconds: number;
  changed: string[];
}

type Line = { type: 'spent'; usd: number | null } | ({ type: 'attempt' } & Attempt);

export interface Evaluation {
  name: string;
  folder: string;
  plan: Plan;
  attempts: Attempt[];
  /** Dollars, with those of attempts that were interrupted. Null once a price was not known. */
  spent: number | null;
}

const planFile = (folder: string) => join(folder, 'plan.json');
const journal = (folder: string) => join(folder, 'results.jsonl');

export const templateOf = (folder: string) => join(folder, 'home');
export const isEvaluation = (folder: string) => existsSync(planFile(folder));

export function savePlan(folder: string, plan: Plan): void {
  replaceFile(planFile(folder), Buffer.from(`${JSON.stringify({ version: VERSION, ...plan }, null, 2)}\n`));
}

export function readEvaluation(folder: string): Evaluation {
  if (!isEvaluation(folder)) throw new Error(`There is no evaluation in ${folder}.`);
  const stored = parsed<Plan & { version: number }>(readFileSync(planFile(folder), 'utf8'));
  if (!stored?.version) throw new Error(`${planFile(folder)} is damaged.`);
  const { version, ...plan } = stored;
  if (version > VERSION) throw new Error(`${folder} was written by a later release of Reins.`);
  const evaluation: Evaluation = { name: basename(folder), folder, plan, attempts: [], spent: 0 };
  const text = existsSync(journal(folder)) ? readFileSync(journal(folder), 'utf8') : '';
  // An attempt whose line is torn counts as not run.
  for (const line of text.split('\n')) take(evaluation, parsed<Line>(line));
  return evaluation;
}

export function record(evaluation: Evaluation, line: Line): void {
  // The break comes first, so that a torn line cannot swallow this one.
  appendFileSync(journal(evaluation.folder), `\n${JSON.stringify(line)}`, { mode: 0o600 });
  take(evaluation, line);
}

/** Every task once, then every task again, so that a run that is cut short still covers the most tasks. */
export function attemptsLeft({ plan, attempts }: Evaluation): Pick<Attempt, 'task' | 'repeat'>[] {
  const done = new Set(attempts.map(({ task, repeat }) => `${task} ${repeat}`));
  return Array.from({ length: plan.repeats }, (_, index) =>
    plan.tasks.map(({ id }) => ({ task: id, repeat: index + 1 })),
  )
    .flat()
    .filter(({ task, repeat }) => !done.has(`${task} ${repeat}`));
}

function take(evaluation: Evaluation, line: Line | undefined): void {
  if (line?.type === 'spent')
    evaluation.spent = evaluation.spent === null || line.usd === null ? null : evaluation.spent + line.usd;
  else if (line?.type === 'attempt') evaluation.attempts.push(line);
}

function parsed<T>(json: string): T | undefined {
  try {
    return JSON.parse(json) as T;
  } catch {
    return undefined;
  }
}
