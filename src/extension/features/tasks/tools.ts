import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { onceOnly } from '../../core/gate/once-only';
import type { Claim, Objection, Task, TaskStore } from '../../core/tasks';
import { type Tool, defineTool } from '../../core/tool';
import { assertMayWork, create, isReady, numbers, taskFor, update } from './graph';
import createDescription from './task-create.md';
import updateDescription from './task-update.md';
import { describe, lineOf, list } from './words';

export interface TaskServices {
  store: TaskStore;
  claimOf: (agent: Agent) => Claim;
  objection: Objection;
  /** Makes an agent's work available to the tasks that follow, or throws. It may wait for the person's review. */
  handIn: (agent: Agent, signal: AbortSignal) => Promise<string | undefined>;
}

export function taskTools({ store, claimOf, objection, handIn }: TaskServices): { first: Tool[]; all: Tool[] } {
  const reference = z.union([z.string(), z.int()]);
  const text = z.optional(z.string());
  const references = z.optional(z.array(reference));

  async function consult(
    event: Parameters<Objection>[0],
    { id, subject, description }: Partial<Task>,
    agent: Agent,
    signal: AbortSignal,
  ): Promise<void> {
    const task = { task_id: id && String(id), task_subject: subject, task_description: description };
    const why = await objection(event, { ...task, teammate_name: claimOf(agent).name }, agent, signal);
    if (why) throw new Error(`A ${event} hook objects: ${why}`);
  }

  const masked = ({ subject, description }: { subject?: string; description?: string }, agent: Agent) => ({
    subject: subject && agent.mask(subject),
    description: description && agent.mask(description),
  });

  const taskCreate = defineTool({
    name: 'TaskCreate',
    description: createDescription,
    input: z.object({ subject: z.string(), description: text, blockedBy: references, owner: text }),
    plan: ({ blockedBy, owner, ...words }, agent) =>
      onceOnly(agent, async (begin, signal) => {
        await consult('TaskCreated', masked(words, agent), agent, signal);
        begin();
        const task = await store.change((tasks) =>
          create({ ...masked(words, agent), owner, addBlockedBy: blockedBy }, tasks),
        );
        return { content: `Created ${lineOf(task, store)}`, view: { summary: `#${task.id}` } };
      }),
  });

  const taskUpdate = defineTool({
    name: 'TaskUpdate',
    description: updateDescription,
    input: z.object({
      taskId: reference,
      status: z.optional(z.enum(['pending', 'in_progress', 'completed', 'deleted'])),
      owner: text,
      subject: text,
      description: text,
      addBlockedBy: references,
      removeBlockedBy: references,
    }),
    plan: ({ taskId, ...edit }, agent) =>
      onceOnly(agent, async (begin, signal) => {
        const who = claimOf(agent);
        const before = taskFor(taskId, store);
        const completes = edit.status === 'completed' && before.status !== 'completed';
        const lines: (string | undefined)[] = [];
        if (completes) {
          if (agent.parent) assertMayWork(before, who, store);
          await consult('TaskCompleted', before, agent, signal);
          lines.push(await handIn(agent, signal));
        }
        begin();
        await store.change((tasks) => {
          const task = update(before.id, { ...edit, ...masked(edit, agent) }, who, tasks);
          lines.unshift(edit.status === 'deleted' ? `Deleted #${task.id}.` : lineOf(task, tasks));
          const freed = [...tasks.known().values()].filter(
            (each) =>
              completes && each.status === 'pending' && each.blockedBy.includes(task.id) && isReady(each, tasks),
          );
          if (freed.length) lines.push(`Now ready: ${numbers(freed.map(({ id }) => id))}.`);
        });
        return { content: lines.filter(Boolean).join('\n'), view: { summary: edit.status?.replace('_', ' ') } };
      }),
  });

  const taskList = defineTool({
    name: 'TaskList',
    description: "Lists the project's tasks.",
    input: z.object({ offset: z.optional(z.int().check(z.nonnegative())) }),
    plan: ({ offset = 0 }, agent) => onceOnly(agent, () => ({ content: list(store.all(), offset) })),
  });

  const taskGet = defineTool({
    name: 'TaskGet',
    description: 'Gives one task in full.',
    input: z.object({ taskId: reference }),
    plan: ({ taskId }, agent) => onceOnly(agent, () => ({ content: describe(taskFor(taskId, store), store) })),
  });

  return { first: [taskCreate], all: [taskCreate, taskUpdate, taskList, taskGet] };
}
