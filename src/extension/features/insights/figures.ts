// What `reins stats --json` prints. docs/insights.md describes it.
import type { Grant } from '../../../protocol/approvals';
import type { Evidence } from '../../../protocol/evidence';

export const INSIGHTS_VERSION = 1;

export const GROUPINGS = ['day', 'model', 'project', 'skill', 'agent'] as const;
export type Grouping = (typeof GROUPINGS)[number];

export const NO_FIGURES = {
  calls: 0,
  input: 0,
  cacheRead: 0,
  cacheWrite: 0,
  output: 0,
  /** Of the calls whose price is known. `unpriced` counts the others. */
  usd: 0,
  unpriced: 0,
  done: 0,
  stopped: 0,
  failed: 0,
  /** Still at work, or cut off by a crash. */
  unfinished: 0,
};

/** Model calls, and how tasks ended. */
export type Figures = typeof NO_FIGURES;
export type Outcome = 'done' | 'stopped' | 'failed' | 'unfinished';

export interface ToolFigures {
  name: string;
  done: number;
  failed: number;
  rejected: number;
  denied: number;
  cancelled: number;
}

/** A kind of card that the person has accepted. */
export interface Prompt {
  id: string;
  project: string;
  /** What the latest such card was about. */
  example: string;
  /** What that card warned of. */
  warnings: string[];
  approved: number;
  rejected: number;
  /** What the card offered, if granting it now would remove the prompt. */
  grant: Grant | null;
}

export interface Insights {
  version: number;
  /** Null for all time. */
  days: number | null;
  conversations: number;
  total: Figures;
  by: Record<Grouping, (Figures & { name: string })[]>;
  tasks: {
    count: number;
    /** Done, with no Stop, correction, rejection, undo or "continue". */
    unaided: number;
    /** Of those that were done. */
    medianMs: number | null;
    p90Ms: number | null;
    checks: Record<Evidence['verdict'], number>;
  };
  /** `reviewed`: files put to the person first. `changed`: files changed, once for each task. */
  edits: { reviewed: number; rejected: number; changed: number; undone: number };
  messages: { count: number; continues: number; frustrated: number };
  /** `errorRate` is the share of the calls that ran which failed. */
  tools: (ToolFigures & { errorRate: number })[];
  prompts: Prompt[];
  damaged: { path: string; problem: string }[];
}
