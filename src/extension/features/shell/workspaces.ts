import type { Agent } from '../../core/agent';
import { type Services, Workspace } from './workspace';

const keyOf = ({ roots }: Agent) => roots.join('\0');

/** A conversation's sandboxes: one for all agents that have the same roots. They may overlap, so news goes to each. */
export class Workspaces {
  readonly #services: Services;
  readonly #all = new Map<string, Workspace>();

  constructor(services: Services) {
    this.#services = services;
  }

  has(agent: Agent): boolean {
    return this.#all.has(keyOf(agent));
  }

  of(agent: Agent): Workspace {
    const { lead } = agent.conversation;
    const key = keyOf(agent);
    const workspace = this.#all.get(key) ?? new Workspace(key === keyOf(lead) ? lead : agent, this.#services);
    this.#all.set(key, workspace);
    workspace.agents.add(agent);
    return workspace;
  }

  inspect(): void {
    for (const { sandbox } of this.#all.values()) sandbox.inspect();
  }

  excuse(owner: object, paths: string[]): void {
    for (const { sandbox } of this.#all.values()) sandbox.excuse(owner, paths);
  }

  vouch(owner: object): void {
    for (const { sandbox } of this.#all.values()) sandbox.vouch(owner);
  }

  async release(agent: Agent): Promise<void> {
    this.vouch(agent);
    const workspace = this.#all.get(keyOf(agent));
    workspace?.agents.delete(agent);
    if (!workspace || workspace.agents.size || (agent.parent && keyOf(agent) === keyOf(agent.conversation.lead)))
      return;
    this.#all.delete(keyOf(agent));
    await workspace.sandbox.dispose();
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([...this.#all.values()].map(({ sandbox }) => sandbox.dispose()));
  }
}
