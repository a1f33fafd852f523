// The rules of the graph. Each change runs under the store's lock, and reads afresh whatever it depends on.
import { checkedName, sameName } from '../../core/children';
import { LEAD } from '../../core/conversation';
import type { Claim, Damaged, Stored, Task, TaskReader, TaskWriter } from '../../core/tasks';
import { clip } from '../../core/text/clip';

const MAX_TASKS = 10_000;
const MAX_SUBJECT_LENGTH = 200;
const MAX_DESCRIPTION_LENGTH = 20_000;

/** A task's number, or its exact subject. */
export type Reference = string | number;
export type Lookup = Pick<TaskReader, 'get'>;

export interface Edit {
  subject?: string;
  description?: string;
  /** Empty for anyone. */
  owner?: string;
  addBlockedBy?: Reference[];
  removeBlockedBy?: Reference[];
  status?: Task['status'] | 'deleted';
}

export const labelOf = (task: Stored) => `#${task.id} ${task.status === 'damaged' ? '(damaged)' : task.subject}`;
export const numbers = (ids: number[]) => ids.map((id) => `#${id}`).join(', ');

export const damageOf = ({ id, path, problem }: Damaged) =>
  `The file of task #${id} is damaged, and is left as it is. Repair or delete ${path}. ${problem}`;

export function holds(who: Claim, task: Stored | undefined): boolean {
  const claim = task?.status === 'in_progress' ? task.claim : undefined;
  return claim?.conversation === who.conversation && claim.agent === who.agent;
}

export function openBlockers({ blockedBy }: Task, tasks: Lookup): number[] {
  return blockedBy.filter((id) => (tasks.get(id)?.status ?? 'completed') !== 'completed');
}

export function isReady(task: Task, tasks: Lookup): boolean {
  return task.status === 'pending' && !openBlockers(task, tasks).length;
}

/** Of several tasks with one subject, the latest is meant. */
function idOf(reference: Reference, tasks: TaskReader): number {
  const text = String(reference).trim();
  if (/^#?\d+$/.test(text)) return Number(text.replace('#', ''));
  const latest = (among: Map<number, Stored>) =>
    [...among.values()].findLast((task) => task.status !== 'damaged' && task.subject === text);
  const found = latest(tasks.known()) ?? latest(tasks.all());
  if (!found)
    throw new Error(`There is no task "${clip(text, MAX_SUBJECT_LENGTH)}". Give its number or exact subject.`);
  return found.id;
}

export function taskFor(reference: Reference, tasks: TaskReader): Task {
  const id = idOf(reference, tasks);
  const task = tasks.get(id);
  if (!task) throw new Error(`There is no task #${id}.`);
  if (task.status === 'damaged') throw new Error(damageOf(task));
  return task;
}

function refuseCycle(task: Task, added: number[], tasks: Lookup): void {
  const reachedFrom = new Map(added.map((id) => [id, task.id]));
  for (const id of reachedFrom.keys()) {
    if (id === task.id) break;
    const next = tasks.get(id);
    if (next?.status === 'damaged') throw new Error(damageOf(next));
    for (const blocker of next?.blockedBy ?? []) if (!reachedFrom.has(blocker)) reachedFrom.set(blocker, id);
  }
  if (!reachedFrom.has(task.id)) return;
  const cycle = [task.id];
  do cycle.push(reachedFrom.get(cycle.at(-1)!)!);
  while (cycle.at(-1) !== task.id);
  const names = cycle.toReversed().map((id) => labelOf(tasks.get(id) ?? task));
  throw new Error(`That would make a cycle, in which each waits for the next: ${names.join(' → ')}.`);
}

function withFields(task: Task, edit: Edit, tasks: TaskReader): Task {
  const subject = (edit.subject ?? task.subject).trim().replaceAll(/\s+/g, ' ');
  const description = (edit.description ?? task.description).trim();
  if (!subject) throw new Error('A task needs a subject.');
  if (subject.length > MAX_SUBJECT_LENGTH)
    throw new Error(`A subject has at most ${MAX_SUBJECT_LENGTH} characters. Put the rest in the description.`);
  if (description.length > MAX_DESCRIPTION_LENGTH)
    throw new Error(`A description has at most ${MAX_DESCRIPTION_LENGTH} characters. Put the rest in a file.`);
  const owner = edit.owner === undefined ? task.owner : checkedOwner(edit.owner);
  const added = (edit.addBlockedBy ?? []).map((each) => taskFor(each, tasks).id);
  const removed = (edit.removeBlockedBy ?? []).map((each) => idOf(each, tasks));
  const blockedBy = [...new Set([...task.blockedBy.filter((id) => !removed.includes(id)), ...added])];
  const isAnother = edit.owner !== undefined || description !== task.description;
  return { ...task, subject, description, owner, blockedBy, declinedBy: isAnother ? undefined : task.declinedBy };
}

function checkedOwner(owner: string): string | undefined {
  return owner.trim() ? checkedName(owner.trim()) : undefined;
}

export function create(fields: Edit, tasks: TaskWriter): Task {
  if (tasks.known().size >= MAX_TASKS && tasks.all().size >= MAX_TASKS)
    throw new Error(`The project has ${MAX_TASKS} tasks. Clear the completed ones on the board, /tasks.`);
  const blank: Task = { id: tasks.nextId(), subject: '', description: '', status: 'pending', blockedBy: [] };
  const task = withFields(blank, fields, tasks);
  tasks.put(task);
  return task;
}

/** Throws unless `who` holds the task, or may take it now. */
export function assertMayWork(task: Task, who: Claim, tasks: Lookup): void {
  const { id, claim, owner, status } = task;
  if (holds(who, task)) return;
  if (claim) throw heldError(id, claim, who);
  if (status === 'completed') throw new Error(`Task #${id} is completed already.`);
  if (owner && !sameName(owner, who.name)) throw new Error(`Task #${id} is kept for ${owner}.`);
  const open = openBlockers(task, tasks);
  if (open.length) throw new Error(`Task #${id} waits for ${numbers(open)}.`);
}

function heldError(id: number, { name, conversation }: Claim, who: Claim): Error {
  return new Error(
    `Task #${id} is held by ${name}${conversation === who.conversation ? '' : ' of another conversation'}.`,
  );
}

/** Without `who` it is the person, who may do anything. A lead may overrule its own team, and a teammate nobody. */
export function update(reference: Reference, edit: Edit, who: Claim | undefined, tasks: TaskWriter): Task {
  const before = taskFor(reference, tasks);
  const { claim } = before;
  const leads = who?.agent === LEAD;
  if (who && claim && !holds(who, before) && !(leads && claim.conversation === who.conversation))
    throw heldError(before.id, claim, who);
  let task = withFields(before, edit, tasks);
  const added = task.blockedBy.filter((id) => !before.blockedBy.includes(id));
  refuseCycle(task, added, tasks);
  const isReassigned = edit.owner !== undefined && !sameName(task.owner, claim?.name);
  if (claim && (isReassigned || openBlockers({ ...task, blockedBy: added }, tasks).length))
    task = { ...task, status: 'pending', claim: undefined };
  if (edit.status === 'deleted') {
    tasks.remove(task.id);
    return task;
  }
  if (edit.status === 'in_progress' && who && !(leads && task.owner && edit.owner && task.owner !== LEAD)) {
    assertMayWork(task, who, tasks);
    task = { ...task, status: 'in_progress', claim: who };
  } else if (edit.status === 'completed' && task.status !== 'completed') {
    if (who && !leads) assertMayWork(task, who, tasks);
    task = { ...task, status: 'completed', claim: undefined, owner: claim?.name ?? who?.name ?? task.owner };
  } else if (edit.status === 'pending' && before.status !== 'pending') {
    const declinedBy = claim && !edit.owner ? [...(task.declinedBy ?? []), claim.name] : undefined;
    task = { ...task, status: 'pending', claim: undefined, owner: edit.owner ? task.owner : undefined, declinedBy };
  }
  tasks.put(task);
  return task;
}

/** The ready task to take next, going by what was last read: one that is kept for `name` comes first. */
export function nextFor(name: string, any: boolean, tasks: Map<number, Stored>): Task | undefined {
  let free: Task | undefined;
  for (const task of tasks.values()) {
    if (task.status !== 'pending') continue;
    if (task.owner) {
      if (sameName(task.owner, name) && isReady(task, tasks)) return task;
    } else if (any && !free && !task.declinedBy?.includes(name) && isReady(task, tasks)) free = task;
  }
  return free;
}

export function claimNext(who: Claim, any: boolean, tasks: TaskWriter): Task | undefined {
  for (let guess; (guess = nextFor(who.name, any, tasks.known()));) {
    // This also corrects what is known, so a wrong guess is not made twice.
    for (const id of [guess.id, ...guess.blockedBy]) tasks.get(id);
    const task = nextFor(who.name, any, tasks.known());
    if (task?.id !== guess.id || task.blockedBy.join() !== guess.blockedBy.join()) continue;
    const claimed: Task = { ...task, status: 'in_progress', claim: who };
    tasks.put(claimed);
    return claimed;
  }
  return undefined;
}
