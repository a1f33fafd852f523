import { existsSync } from 'node:fs';
import type { Agent } from '../../core/agent';
import { defineFact } from '../../core/log';
import type { Roots } from '../../core/paths';
import type { Worktrees } from '../../core/worktrees';
import { act } from './pages';

/** The worktree that the conversation works in, or nothing. A rewind does not move it, as it moves no file. */
const residing = defineFact<string>('worktree');

export interface Surroundings {
  /** The folders that are open. */
  home: Roots;
  hasJobs(): boolean;
  /** Ends the sandbox of the place that an agent leaves. */
  release(agent: Agent): Promise<void>;
}

/** Where the lead works. */
export class Residence {
  readonly #worktrees: Worktrees;
  readonly #surroundings: Surroundings;

  constructor(worktrees: Worktrees, surroundings: Surroundings) {
    this.#worktrees = worktrees;
    this.#surroundings = surroundings;
  }

  /** Puts the lead where the log says, and in the open folders if that worktree is gone. */
  restore(lead: Agent): void {
    const name = lead.conversation.log.all.fold(residing.latest);
    if (!name) return;
    const worktree = this.#worktrees.list().find((each) => each.name === name && existsSync(each.folder));
    if (worktree) lead.roots = worktree.roots;
    else {
      const text = `The worktree ${name} is gone, so this conversation works in the main checkout again.`;
      lead.record({ type: 'notice', notice: { level: 'warning', text } }, residing.with(''));
    }
  }

  async enter(name: string, lead: Agent): Promise<void> {
    this.#checkIdle(lead);
    const { roots, branch, folder } = await this.#worktrees.open(name, this.#surroundings.home);
    await this.#move(lead, roots);
    const text = `This conversation works in the worktree ${name}, on the branch ${branch}.`;
    const actions = [act('Merge', 'merge', name), act('Leave', 'leave')];
    lead.record({ type: 'notice', notice: { level: 'info', text, detail: folder, actions } }, residing.with(name));
  }

  async leave(lead: Agent): Promise<void> {
    const name = lead.conversation.log.all.fold(residing.latest);
    if (!name) throw new Error('This conversation is in no worktree.');
    await this.#move(lead, this.#surroundings.home);
    const text = `This conversation has left the worktree ${name}, and works in the main checkout.`;
    lead.record({ type: 'notice', notice: { level: 'info', text } }, residing.with(''));
  }

  async #move(lead: Agent, roots: Roots): Promise<void> {
    this.#checkIdle(lead);
    await this.#surroundings.release(lead);
    this.#checkIdle(lead);
    lead.roots = roots;
  }

  #checkIdle({ conversation }: Agent): void {
    if (conversation.working || this.#surroundings.hasJobs())
      throw new Error('An agent or a job is still at work here. Wait for it, or stop it in /running.');
  }
}
