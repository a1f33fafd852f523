import { createHash } from 'node:crypto';
import type { Agent } from './agent';
import { type Assignment, type Birth, type Child, assigned, born, children } from './children';
import type { Isolation } from './worktrees';

const MAX_RUNNING = 20;

export function childrenOf({ conversation }: Agent): Map<string, Child> {
  return conversation.log.all.fold(children);
}

/** How the agent came to be. The lead has no such record. */
export function birthOf(agent: Agent): Child | undefined {
  return agent.parent && childrenOf(agent).get(agent.id);
}

/** An agent and those above it. */
export function lineOf(agent: Agent): Agent[] {
  return agent.parent ? [agent, ...lineOf(agent.parent)] : [agent];
}

/** The agent for a child of this conversation, also one that an earlier process started. */
export function revive({ id, parent, role, worktree }: Birth, lead: Agent): Agent {
  const { conversation } = lead;
  const known = conversation.agents.get(id);
  if (known) return known;
  const above = childrenOf(lead).get(parent);
  const fromLead = !above || above.id === id;
  const adopter = fromLead ? conversation.lead : revive(above, lead);
  return conversation.adopt({ id, role, roots: worktree?.roots ?? adopter.roots, parent: adopter });
}

export function hasRoom({ conversation }: Agent): boolean {
  return [...conversation.agents.values()].filter((each) => each.parent && each.running).length < MAX_RUNNING;
}

export function assertRoom(agent: Agent): void {
  if (!hasRoom(agent)) throw new Error(`${MAX_RUNNING} agents are at work already. Wait for one to finish.`);
}

/** Opens the worktree for a new child. Its name is the same for the same `key`, and differs between conversations. */
export async function worktreeFor(
  label: string,
  key: string,
  parent: Agent,
  isolation: Isolation,
): Promise<Birth['worktree']> {
  const unique = createHash('sha256').update(`${parent.conversation.store.id} ${key}`).digest('hex').slice(0, 6);
  const stem =
    label
      .replaceAll(/[^\w-]+/g, '')
      .replace(/^-+/, '')
      .slice(0, 40) || 'agent';
  const { name, roots } = await isolation.open(`${stem}-${unique}`, parent);
  return { name, roots };
}

/** `from` is the entry that the child's branch goes on from. Without it, the child starts afresh. */
export function bear(parent: Agent, nature: Omit<Birth, 'id' | 'parent'>, from: number | null = null): Agent {
  assertRoom(parent);
  const id = `a${childrenOf(parent).size + 1}`;
  const birth = { ...nature, id, parent: parent.id, task: parent.mask(nature.task) };
  parent.conversation.log.append(id, { type: 'facts' }, { facts: born.with(birth), parent: from });
  return revive(birth, parent);
}

export function assign(child: Agent, prompt: string, assignment: Assignment): void {
  if (!child.running) assertRoom(child);
  child.record({ type: 'facts' }, assigned.with(assignment));
  child.post({ from: 'agent', content: [{ type: 'text', text: prompt }] });
}
