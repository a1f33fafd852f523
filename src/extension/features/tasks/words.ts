import type { Stored, Task } from '../../core/tasks';
import { defused } from '../../core/untrusted';
import { type Lookup, damageOf, isReady, labelOf, numbers, openBlockers } from './graph';

const MAX_LISTED = 100;

export const STAGES = ['damaged', 'in progress', 'ready', 'blocked', 'completed'] as const;
export type Stage = (typeof STAGES)[number];

export function stageOf(task: Stored, tasks: Lookup): Stage {
  if (task.status === 'pending') return isReady(task, tasks) ? 'ready' : 'blocked';
  return task.status === 'in_progress' ? 'in progress' : task.status;
}

export function byStage(tasks: Map<number, Stored>): Map<Stage, Stored[]> {
  const groups = new Map(STAGES.map((stage) => [stage, [] as Stored[]]));
  for (const task of tasks.values()) groups.get(stageOf(task, tasks))?.push(task);
  return groups;
}

export function summary(tasks: Map<number, Stored>): string {
  return [...byStage(tasks)].flatMap(([stage, { length }]) => (length ? `${length} ${stage}` : [])).join(', ');
}

/** Who has it and what it waits for. */
export function standing(task: Task, tasks: Lookup): string[] {
  const open = task.status === 'completed' ? [] : openBlockers(task, tasks);
  const { claim, owner, status, declinedBy } = task;
  const who = claim?.name ?? (owner && (status === 'completed' ? owner : `for ${owner}`));
  const declined = status === 'pending' && declinedBy?.length ? `given back by ${declinedBy.join(', ')}` : '';
  return [who ?? '', open.length ? `waits for ${numbers(open)}` : '', declined].filter(Boolean);
}

export function lineOf(task: Stored, tasks: Lookup): string {
  if (task.status === 'damaged') return damageOf(task);
  return defused(`${labelOf(task)} [${[stageOf(task, tasks), ...standing(task, tasks)].join('; ')}]`);
}

export function describe(task: Task, tasks: Lookup): string {
  return `${lineOf(task, tasks)}\n${defused(task.description)}`.trim();
}

/** What is open comes first, and of the completed tasks the latest. */
export function list(tasks: Map<number, Stored>, offset: number): string {
  if (!tasks.size) return 'There are no tasks.';
  const inOrder = [...byStage(tasks)].flatMap(([stage, some]) => (stage === 'completed' ? some.toReversed() : some));
  const end = offset + MAX_LISTED;
  const more = inOrder.length > end ? [`${inOrder.length - end} more, from offset ${end}.`] : [];
  return [`${summary(tasks)}.`, ...inOrder.slice(offset, end).map((task) => lineOf(task, tasks)), ...more].join('\n');
}
