// The project's task graph: what is stored, and what the team needs of it.
import type { Agent } from './agent';

export interface Claim {
  /** The holder as others know it: `lead`, or a teammate's name. */
  name: string;
  conversation: string;
  agent: string;
}

export interface Task {
  id: number;
  subject: string;
  description: string;
  status: 'pending' | 'in_progress' | 'completed';
  /** Whom it is kept for, or who completed it. */
  owner?: string;
  /** A task that has been deleted blocks nothing. */
  blockedBy: number[];
  /** It is there exactly while the task is in progress. */
  claim?: Claim;
  /** Those who gave it back, and so do not take it again by themselves. */
  declinedBy?: string[];
}

/** A task whose file cannot be read. The file is never written, and what the task blocks stays blocked. */
export interface Damaged {
  id: number;
  status: 'damaged';
  path: string;
  problem: string;
}

export type Stored = Task | Damaged;

/** A claim whose process has ended reads as released. */
export interface TaskReader {
  /** As it is on disk now. */
  get(id: number): Stored | undefined;
  /** In the order of their ids. */
  all(): Map<number, Stored>;
  /** As they were last read, so possibly out of date. */
  known(): Map<number, Stored>;
}

export interface TaskWriter extends TaskReader {
  nextId(): number;
  put(task: Task): void;
  remove(id: number): void;
}

export interface TaskStore extends TaskReader {
  /** Whether the project has a task. It reads none. */
  exists(): boolean;
  /** No other process changes a task while `work` runs. */
  change<T>(work: (tasks: TaskWriter) => T): Promise<T>;
  /** Calls back after a change by any process. Returns the function that stops that. */
  watch(listener: () => void): () => void;
}

export interface TaskPool {
  /** Claims the first ready task that is kept for the agent or, with `any`, for nobody. */
  claimNext(agent: Agent, any: boolean): Promise<Task | undefined>;
  /** Claims a task that the agent held before a reload, if it is still free. */
  reclaim(id: number, agent: Agent): Promise<void>;
  keepFor(id: number, name: string): Promise<unknown>;
  heldBy(agent: Agent): Task[];
  /** Frees what the agent holds, and what is kept for it. */
  leave(agent: Agent): Promise<void>;
  get(id: number): Stored | undefined;
  /** One line, such as "2 ready, 7 completed". Empty without tasks. */
  summary(): string;
  /** The task in full, for the model. */
  describe(task: Task): string;
  watch(listener: () => void): () => void;
}

/** Resolves to why one of the person's hooks objects, if one does. */
export type Objection = (
  event: 'TaskCreated' | 'TaskCompleted' | 'TeammateIdle',
  input: Record<string, unknown>,
  agent: Agent,
  signal: AbortSignal,
) => Promise<string | undefined>;
