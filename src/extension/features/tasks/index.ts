import type { Agent } from '../../core/agent';
import { sameName } from '../../core/children';
import { birthOf } from '../../core/family';
import type { Feature } from '../../core/feature';
import type { Claim, Task, TaskPool, TaskReader, TaskWriter } from '../../core/tasks';
import { tasksCommand } from './command';
import { claimNext, holds, isReady, nextFor, update } from './graph';
import { type TaskServices, taskTools } from './tools';
import { describe, summary } from './words';

const teammateOf = (agent: Agent) => birthOf(agent)?.teammate;

function claimOf(agent: Agent): Claim {
  return { name: teammateOf(agent)?.name ?? agent.id, conversation: agent.conversation.store.id, agent: agent.id };
}

function where(tasks: TaskReader, test: (task: Task) => boolean): Task[] {
  return [...tasks.known().values()].filter((task) => task.status !== 'damaged').filter(test);
}

/** Changes each task that passes the test, also as it is on disk now. */
function changeAll(tasks: TaskWriter, test: (task: Task) => boolean, changes: Partial<Task>): void {
  for (const { id } of where(tasks, test)) {
    const task = tasks.get(id);
    if (task && task.status !== 'damaged' && test(task)) tasks.put({ ...task, ...changes });
  }
}

const RELEASED = { status: 'pending', claim: undefined } as const;

/** The project's task graph, for the lead and its teammates. */
export function tasksFeature(services: Omit<TaskServices, 'claimOf'>): { feature: Feature; pool: TaskPool } {
  const { store } = services;
  let hasClaimed = false;
  let tools: ReturnType<typeof taskTools> | undefined;
  const claimant = (agent: Agent) => {
    hasClaimed = true;
    return claimOf(agent);
  };
  const heldBy = (agent: Agent) => {
    const who = claimOf(agent);
    return hasClaimed ? where(store, (task) => holds(who, task)) : [];
  };

  const pool: TaskPool = {
    async claimNext(agent, any) {
      const who = claimant(agent);
      return nextFor(who.name, any, store.known()) && store.change((tasks) => claimNext(who, any, tasks));
    },
    reclaim: (id, agent) =>
      store.change((tasks) => {
        const [who, task] = [claimant(agent), tasks.get(id)];
        if (task?.status !== 'pending') return;
        if (isReady(task, tasks) && sameName(task.owner ?? who.name, who.name) && !task.declinedBy?.includes(who.name))
          tasks.put({ ...task, status: 'in_progress', claim: who });
      }),
    keepFor: (id, owner) => store.change((tasks) => update(id, { owner }, undefined, tasks)),
    heldBy,
    async leave(agent) {
      const who = claimOf(agent);
      if (!store.exists()) return;
      await store.change((tasks) => {
        const isKept = ({ status, owner }: Task) => status === 'pending' && sameName(owner, who.name);
        changeAll(tasks, (task) => isKept(task) || holds(who, task), { ...RELEASED, owner: undefined });
      });
    },
    get: (id) => store.get(id),
    summary: () => summary(store.all()),
    describe: (task) => describe(task, store),
    watch: (listener) => store.watch(listener),
  };

  const feature: Feature = {
    deferred(agent) {
      if (agent.parent && !teammateOf(agent)) return [];
      tools ??= taskTools({ ...services, claimOf: claimant });
      return agent.parent || store.exists() ? tools.all : tools.first;
    },
    commands: () => [tasksCommand(store)],
    // Any idle teammate would carry out the task, also one in another window.
    judge: ({ call }, agent) =>
      (call.name === 'TaskCreate' || call.name === 'TaskUpdate') && agent.conversation.choices.mode === 'plan'
        ? { verdict: 'deny', by: 'mode', reason: 'Tasks cannot change until the plan is approved.' }
        : undefined,
    restate: (agent) =>
      heldBy(agent).map((task) => ({
        type: 'text',
        text: `<reins>You hold this task:</reins>\n${describe(task, store)}`,
      })),
    // The process may outlive the conversation, so its death cannot be what frees these claims.
    async beforeClose({ conversation }) {
      const isOurs = ({ claim }: Task) => claim?.conversation === conversation.store.id;
      if (hasClaimed && store.exists()) await store.change((tasks) => changeAll(tasks, isOurs, RELEASED));
    },
  };
  return { feature, pool };
}
