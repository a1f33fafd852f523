import type { Agent } from '../../core/agent';
import { type Teammate, checkedName, sameName } from '../../core/children';
import { LEAD } from '../../core/conversation';
import { assertRoom, bear, worktreeFor } from '../../core/family';
import { judge } from '../../core/gate/judge';
import type { Role } from '../../core/role';
import { clip } from '../../core/text/clip';
import type { Isolation } from '../../core/worktrees';
import { activeMembers, membersOf } from './state';

const MAX_MEMBERS = 50;
const MAX_TASK_LENGTH = 100;
/** Addresses, and names under which a message could pass for the person's or Reins' own. */
const RESERVED = [LEAD, 'all', 'anyone', 'user', 'person', 'human', 'you', 'reins', 'system'];

export interface Recruit extends Teammate {
  type?: string;
  task: string;
  isolated: boolean;
}

export interface Enlisting {
  isolation: Isolation;
  roleFor(name: string | undefined, parent: Agent): Promise<Role>;
}

function assertFree(name: string, lead: Agent): void {
  if (RESERVED.some((each) => sameName(each, name))) throw new Error(`The name "${name}" is reserved. Choose another.`);
  if (membersOf(lead).some((each) => sameName(each.name, name)))
    throw new Error(`There is a teammate ${name} already. Send it a message, or choose another name.`);
  if (activeMembers(lead).length >= MAX_MEMBERS) throw new Error(`A team has at most ${MAX_MEMBERS} teammates.`);
  assertRoom(lead);
}

/** Checks and prepares everything, and returns the step that brings the teammate into being. */
export async function enlist(
  { type, task, isolated, ...teammate }: Recruit,
  lead: Agent,
  services: Enlisting,
  signal: AbortSignal,
): Promise<() => Agent> {
  assertFree(checkedName(teammate.name), lead);
  const role = await services.roleFor(type, lead);
  if (!role.prompt) throw new Error('A teammate starts with a fresh context, so it cannot be a fork.');
  // A rule against subagents, or against this type of them, holds for teammates too.
  const call = { type: 'tool_use' as const, id: 'teammate', name: 'Agent', input: { subagent_type: role.name } };
  const { verdict, reason } = judge({ call, effects: [] }, lead);
  if (verdict === 'deny') throw new Error(reason);
  const { name } = teammate;
  const worktree = isolated || role.isolation ? await worktreeFor(name, name, lead, services.isolation) : undefined;
  signal.throwIfAborted();
  return () => {
    assertFree(teammate.name, lead);
    return bear(lead, { role, task: clip(task, MAX_TASK_LENGTH), teammate, worktree });
  };
}
