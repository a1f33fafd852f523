import { join } from 'node:path';
import type { PageItem, PageSection } from '../../protocol/pages';
import { dollars } from '../../protocol/usage';
import { openDocuments } from '../adapters/documents';
import { projectFolder } from '../adapters/store/project';
import { openTasks } from '../adapters/tasks';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import type { Objection } from '../core/tasks';
import type { Isolation } from '../core/worktrees';
import { subagentsFeature } from '../features/subagents';
import { tasksFeature } from '../features/tasks';
import { type Teams, teamsFeature } from '../features/teams';
import type { Host } from '../host';
import type { Commands } from './commands';
import { optional } from './mechanisms';
import type { Safety } from './safety';

export interface Teamwork {
  features: Feature[];
  /** The agent files, and why any was skipped. */
  inventory: (agent: Agent) => Promise<PageSection[]>;
  /** The subagents at work and the teammates, each with its state, last words, cost and buttons. */
  running: (lead: Agent) => PageItem[];
}

interface Collaborators {
  safety: Safety;
  commands: Commands;
  isolation: Isolation;
  objection: Objection;
  /** What an agent has cost so far. */
  usdOf: (agent: string) => number | null;
}

/** Work that several agents share. */
export function composeTeamwork(
  host: Host,
  { safety, commands, isolation, objection, usdOf }: Collaborators,
): Teamwork {
  const shared = {
    isolation,
    release: (agent: Agent) => commands.release(agent),
    costOf(agent: string) {
      const usd = usdOf(agent);
      return usd === null ? 'cost unknown' : dollars(usd);
    },
  };
  const subagents = subagentsFeature({
    ...shared,
    documents: openDocuments(host),
    matches: (...args) => safety.matches(...args),
  });
  const tasks = tasksFeature({
    store: openTasks(join(projectFolder(host.home, host.roots[0]), 'tasks')),
    objection,
    handIn: (agent, signal) => teams.handIn(agent, signal),
  });
  const teams: Teams = teamsFeature({
    ...shared,
    objection,
    tasks: tasks.pool,
    roleFor: subagents.roleFor,
    hasJobs: () => commands.jobs.busy(),
  });
  return {
    // Teammates are subagents, and take their rights from that feature.
    features: [
      ...optional<Feature>(host, 'subagents', subagents, ...optional(host, 'teams', teams)),
      ...optional(host, 'tasks', tasks.feature),
    ],
    inventory: (agent) => subagents.inventory(agent),
    running: (lead) => [...teams.running(lead), ...subagents.running(lead)],
  };
}
