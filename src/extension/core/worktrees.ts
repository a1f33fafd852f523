// Second checkouts of the project, so that agents do not tread on each other.
import type { Agent } from './agent';
import type { Roots } from './paths';

export interface Worktree {
  name: string;
  branch: string;
  /** The top of its working tree. */
  folder: string;
  /** The workspace of an agent that works in it. */
  roots: Roots;
  /** The top of the checkout that it was made from, and that its work goes back to. */
  origin: string;
  /** Its set-up command has run. */
  ready: boolean;
}

/** A file of a worktree that its origin does not have yet. */
export type Work = { /** From the top of either checkout. */ file: string } & (
  | { kind: 'text'; before: string | null; after: string }
  /** What has no hunks: a deletion, a binary file, a link or a mode. `write` throws if the origin has changed since. */
  | { kind: 'whole'; change: string; write(): void }
  /** Both sides changed the same place, or the marks of that are still in the file. */
  | { kind: 'conflict' }
  /** A repository of its own, or a path that is something else in the origin. Only the person can move it. */
  | { kind: 'stuck' }
);

/** The worktrees of one project, shared by its conversations and windows. */
export interface Worktrees {
  list(): Worktree[];
  /** Throws for a name that none has. */
  named(name: string): Worktree;
  /** The worktree that a path lies in. It is quick for a path in none. */
  holding(path: string): Worktree | undefined;
  /** Whether a path belongs to a worktree, also to one that has been removed. */
  owns(path: string): boolean;
  /** Finds it, or makes it with the files of `from` as they are now, uncommitted changes included. */
  open(name: string, from: Roots): Promise<Worktree>;
  markReady(name: string): Promise<void>;
  /** An edit tool is about to change this file, so it counts as work even if git ignores it. */
  noteEdit(name: string, file: string): Promise<void>;
  /** What is left to bring back, committed or not. */
  work(name: string): Promise<Work[]>;
  /**
   * Merges into it what has changed in its origin. Returns the files with conflicts, which are marked in the worktree.
   * Work that was brought back and then reverted in the origin stays in the worktree, unless it `followsReverts`.
   */
  catchUp(name: string, options?: { followsReverts: boolean }): Promise<string[]>;
  /** Removes it whatever it holds. Its branch stays if it has commits of its own. */
  remove(name: string): Promise<void>;
}

export interface Homecoming {
  /** All of the work is in the origin now. */
  complete: boolean;
  /** Absolute paths in the worktree. With any, nothing was brought back. */
  conflicts: string[];
  /** What happened and what to do next, for a model. */
  text: string;
}

/** What other features use to give an agent a worktree. Every error is fit to show. */
export interface Isolation {
  /** Give the agent the result's `roots`. The set-up command runs by itself, before that agent's first step. */
  open(name: string, parent: Agent): Promise<Worktree>;
  /** Proposes its work as edits of `agent`. Call it within a turn of that agent, or within `agent.perform`. */
  bringBack(name: string, agent: Agent, signal: AbortSignal): Promise<Homecoming>;
  /** Brings it up to date with its origin, as before a new task. Returns the files with conflicts. */
  catchUp(name: string): Promise<string[]>;
  /** Removes it if it holds no work that its origin lacks and no agent is at work in it, and says whether it did. */
  tidy(name: string, agent: Agent): Promise<boolean>;
}
