import type { Action, Page, PageItem } from '../../../protocol/pages';
import type { Stored, Task } from '../../core/tasks';
import { damageOf, labelOf, numbers } from './graph';
import { type Stage, byStage, stageOf, standing, summary } from './words';

const TITLES: Record<Stage, string> = {
  damaged: 'Damaged',
  'in progress': 'In progress',
  ready: 'Ready',
  blocked: 'Blocked',
  completed: 'Completed',
};
const STATES: Partial<Record<Stage, PageItem['state']>> = { 'in progress': 'busy', blocked: 'off', completed: 'ok' };

type Tasks = Map<number, Stored>;

const act = (label: string, args: string, ask?: string): Action => ({ label, command: 'tasks', args, ask });
const assign = ({ id }: Task) => act('Assign', `assign ${id}`, "A teammate's name, lead, or anyone");

/** For each task, those that wait for it. */
function dependents(tasks: Tasks): Map<number, number[]> {
  const all = new Map<number, number[]>();
  for (const task of tasks.values()) {
    if (task.status === 'damaged') continue;
    for (const id of task.blockedBy) (all.get(id) ?? all.set(id, []).get(id))?.push(task.id);
  }
  return all;
}

function itemOf(task: Stored, tasks: Tasks, blocks: number[] = []): PageItem {
  const label = labelOf(task);
  if (task.status === 'damaged') return { label, state: 'error', file: { path: task.path }, detail: damageOf(task) };
  const isOpen = task.status !== 'completed';
  return {
    label,
    state: STATES[stageOf(task, tasks)],
    detail: [...standing(task, tasks), ...(isOpen && blocks.length ? [`blocks ${numbers(blocks)}`] : [])].join(' · '),
    actions: [act('Open', String(task.id)), ...(isOpen ? [assign(task)] : [])],
  };
}

export function boardPage(tasks: Tasks): Page {
  const blocks = dependents(tasks);
  const stages = byStage(tasks);
  const add = act('Add Task', 'add', 'A subject, and on further lines what to do');
  return {
    title: 'Tasks',
    intro: tasks.size ? `${summary(tasks)}.` : 'No tasks yet. Every conversation in this project shares them.',
    actions: stages.get('completed')?.length ? [add, act('Clear Completed', 'clear')] : [add],
    sections: [...stages].map(([stage, some]) => ({
      title: TITLES[stage],
      items: some.map((task) => itemOf(task, tasks, blocks.get(task.id))),
    })),
  };
}

export function taskPage(id: number, tasks: Tasks): Page {
  const task = tasks.get(id);
  if (!task || task.status === 'damaged') return boardPage(tasks);
  const stage = stageOf(task, tasks);
  const itemsOf = (ids: number[] = []) =>
    ids.flatMap((each) => tasks.get(each) ?? []).map((other) => itemOf(other, tasks));
  return {
    title: labelOf(task),
    intro: `${[TITLES[stage], ...standing(task, tasks)].join(' · ')}\n\n${task.description}`.trim(),
    actions: [
      act('All Tasks', ''),
      ...(stage === 'ready' ? [{ label: 'Start in a Worktree', command: 'team', args: `task ${id}` }] : []),
      act('Rename', `rename ${id}`, 'The new subject'),
      act('Describe', `describe ${id}`, 'The new description'),
      assign(task),
      act('Wait For', `after ${id}`, 'The numbers of all the tasks that come first, or none'),
      ...(task.status === 'completed' ? [] : [act('Complete', `complete ${id}`)]),
      ...(task.status === 'pending' ? [] : [act(task.claim ? 'Release' : 'Reopen', `reopen ${id}`)]),
      act('Delete', `delete ${id}`),
    ],
    sections: [
      { title: 'Comes after', items: itemsOf(task.blockedBy) },
      { title: 'Comes before', items: itemsOf(dependents(tasks).get(id)) },
    ],
  };
}
