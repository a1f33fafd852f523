// What the runner and the process of one agent say to each other.
import type { Mechanism } from '../../extension/compose/mechanisms';
import type { Spending } from '../../protocol/usage';

/** What two evaluations may differ in. */
export interface Configuration {
  model: string;
  without: Mechanism[];
  maxTurns?: number;
  /** The folder that `--home` named. */
  home?: string;
  systemPrompt: { override?: string; append?: string };
  /** The time limit of the agent, and of each of a task's commands. */
  seconds: number;
}

export interface Assignment {
  configuration: Configuration;
  prompt: string;
  test?: string;
  root: string;
  /** Stands in for the person's home folder. */
  userHome: string;
  home: string;
}

/** The assignment comes first. Each `true` after it allows one model call. */
export type ToAgent = Assignment | true;

export type FromAgent =
  | { type: 'spent'; spent: Spending }
  | { type: 'call' }
  | { type: 'end'; error?: string; capped?: boolean };
