import type { Agent } from '../../core/agent';
import { judge } from '../../core/gate/judge';
import { ownCall } from '../../core/gate/own-call';
import type { Worktrees } from '../../core/worktrees';

const TIMEOUT_MS = 600_000;

/** Whether the agent may run nothing until a plan has been approved. */
async function awaitsPlan(input: object, agent: Agent): Promise<boolean> {
  const call = { type: 'tool_use' as const, id: 'set-up', name: 'Bash', input };
  const plan = await Promise.resolve()
    .then(() => agent.tool(call.name)?.plan(input, agent))
    .catch(() => undefined);
  const { verdict, by } = judge({ call, effects: plan?.effects ?? [] }, agent);
  return verdict === 'deny' && by === 'mode';
}

/** Runs the set-up command of a new worktree, before the first step in which its agent may run commands. */
export async function setUp(
  worktrees: Worktrees,
  setup: () => string | undefined,
  agent: Agent,
  signal: AbortSignal,
): Promise<void> {
  const worktree = worktrees.holding(agent.roots[0]);
  if (!worktree || worktree.ready) return;
  const command = setup();
  if (command) {
    const input = { command, timeout: TIMEOUT_MS };
    if (await awaitsPlan(input, agent)) return;
    const { status, text } = await ownCall(agent, { name: 'Bash', input, asking: 'usual' }, signal);
    signal.throwIfAborted();
    if (status !== 'done') agent.tell(`The worktree's set-up command, ${command}, did not succeed:\n${text}`);
  }
  await worktrees.markReady(worktree.name);
}
