// A teammate's worktree gets the others' work before each task, and gives up its own before the task counts as done.
import type { Agent } from '../../core/agent';
import { defineFact } from '../../core/log';
import type { Isolation } from '../../core/worktrees';
import { type Member, memberOf } from './state';

/** The tasks that the teammate held at the time. */
const caughtUp = defineFact<number[]>('teamCaughtUp');

export async function catchUp({ agent, worktree }: Member, held: number[], isolation: Isolation): Promise<void> {
  if (!worktree || !agent.parent) return;
  const isCalled = agent.inbox.wantsReply;
  // It may have been removed while the teammate rested.
  if (isCalled) await isolation.open(worktree.name, agent.parent);
  const before = agent.fold(caughtUp.latest) ?? [];
  if (held.join() === before.join()) return;
  const conflicts = held.some((id) => !before.includes(id)) ? await isolation.catchUp(worktree.name) : [];
  agent.record({ type: 'facts' }, caughtUp.with(held));
  if (conflicts.length)
    agent.tell(`Your worktree now has the others' work. First resolve the conflicts in ${conflicts.join(', ')}.`);
}

export async function handIn(agent: Agent, isolation: Isolation, signal: AbortSignal): Promise<string | undefined> {
  const worktree = memberOf(agent)?.worktree;
  if (!worktree) return undefined;
  const { complete, text } = await isolation.bringBack(worktree.name, agent, signal);
  if (complete) return text;
  throw new Error(
    `The task is not completed until all of its work is back. Completing it again merges again.\n${text}`,
  );
}
