import type { PageSection } from '../../protocol/pages';
import { openDocuments } from '../adapters/documents';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import type { Objection } from '../core/tasks';
import type { Isolation } from '../core/worktrees';
import { subagentsFeature } from '../features/subagents';
import type { Host } from '../host';
import type { Commands } from './commands';
import type { Safety } from './safety';

export interface Teamwork {
  features: Feature[];
  /** The agent files, and why any was skipped. */
  inventory: (agent: Agent) => Promise<PageSection[]>;
}

interface Collaborators {
  safety: Safety;
  commands: Commands;
  isolation?: Isolation;
  objection?: Objection;
  /** What an agent has cost so far. */
  usdOf: (agent: string) => number | null;
}

/** Work that several agents share. */
export function composeTeamwork(host: Host, { safety, commands }: Collaborators): Teamwork {
  const subagents = subagentsFeature({
    documents: openDocuments(host),
    matches: (...args) => safety.matches(...args),
    release: (agent) => commands.release(agent),
  });
  return { features: [subagents], inventory: (agent) => subagents.inventory(agent) };
}
