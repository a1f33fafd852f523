import { existsSync } from 'node:fs';
import type { Agent } from '../../core/agent';
import { isInside } from '../../core/paths';
import { count } from '../../core/text/clip';
import type { Worktrees } from '../../core/worktrees';

const MAX_LISTED = 20;

/** The lead is at home in its worktree between turns too. */
export function occupantOf(worktrees: Worktrees, name: string, { conversation }: Agent): Agent | undefined {
  const { folder } = worktrees.named(name);
  return [...conversation.agents.values()].find(
    ({ roots, running, parent }) => (running || !parent) && isInside(roots[0], folder),
  );
}

export function checkIdle(worktrees: Worktrees, name: string, agent: Agent): void {
  const occupant = occupantOf(worktrees, name, agent);
  if (occupant?.parent) throw new Error(`The agent ${occupant.id} is at work in the worktree ${name}. Stop it first.`);
  if (occupant) throw new Error(`This conversation works in the worktree ${name}. Leave it first.`);
}

/** The files whose changes would be lost with a worktree, as text. Empty if there are none. */
export async function lossOf(worktrees: Worktrees, name: string): Promise<string> {
  const work = existsSync(worktrees.named(name).folder) ? await worktrees.work(name) : [];
  const rest = work.length > MAX_LISTED ? [`and ${count(work.length - MAX_LISTED, 'more file')}`] : [];
  return [...work.slice(0, MAX_LISTED).map(({ file }) => file), ...rest].join('\n');
}

/** No mode, rule or classifier answers this for the person. */
export async function confirmRemoval(
  name: string,
  loss: string,
  agent: Agent,
  signal: AbortSignal,
  call = `own_remove_${name}`,
): Promise<boolean> {
  const { attended, approvals } = agent.conversation;
  if (!attended) return false;
  const request = { kind: 'access' as const, title: `Remove the worktree ${name}`, subject: agent.mask(loss) };
  const warnings = ['These changes have not been brought back. This cannot be undone.'];
  const decision = { verdict: 'ask' as const, by: 'default' as const, reason: '', warnings };
  return (await approvals.ask(agent, { calls: [call], request, decision }, signal)).kind === 'accept';
}
