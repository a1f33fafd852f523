import type { PageItem } from '../../protocol/pages';
import type { Costs } from '../../protocol/usage';
import { openSchedules } from '../adapters/schedules';
import { schedulesFolder } from '../adapters/schedules/folder';
import { openWorktrees } from '../adapters/worktrees';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import { systemClock } from '../core/schedules';
import { valueAt } from '../core/settings';
import type { Isolation } from '../core/worktrees';
import { type Activity, runningFeature } from '../features/running';
import { schedulesFeature } from '../features/schedules';
import { worktreesFeature } from '../features/worktrees';
import type { Host } from '../host';
import type { Commands } from './commands';
import { optional } from './mechanisms';
import type { Safety } from './safety';

/** Work that goes on beside the conversation. */
export interface Parallel {
  features: Feature[];
  isolation: Isolation;
  /** Has the conversation work in a worktree, which is made if need be. */
  enter: (name: string, lead: Agent) => Promise<void>;
}

interface Collaborators {
  safety: Safety;
  commands: Commands;
  costs: () => Costs;
  /** The children, for the page of all that runs. */
  agents: (lead: Agent) => PageItem[];
}

const open = new Map<Agent, Activity>();

export function composeParallel(host: Host, { safety, commands, costs, agents }: Collaborators): Parallel {
  const worktrees = worktreesFeature({
    worktrees: openWorktrees(host),
    // A project's command needs no trust, since it passes the gate like the model's own.
    setup: () =>
      safety.settings
        .files()
        .map(({ json, problem }) => (problem ? undefined : valueAt(json, ['worktree', 'setup'])))
        .find((value) => typeof value === 'string'),
    home: host.roots,
    hasJobs: () => commands.jobs.busy(),
    release: (agent) => commands.release(agent),
  });
  safety.lend(worktrees.lender);
  const schedules = schedulesFeature({
    store: openSchedules(schedulesFolder(host.home, host.roots[0])),
    clock: host.clock ?? systemClock,
    spending: () => costs().turn,
  });
  const activity: Activity = {
    agents,
    jobs: () => commands.jobs.items(),
    schedules: () => schedules.items(),
    usd: () => costs().conversation.usd,
    stop: (everywhere) => Promise.all([commands.jobs.stopAll(), schedules.stopAll(everywhere)]),
  };
  return {
    features: [worktrees.feature, ...optional(host, 'schedules', schedules.feature), runningFeature(activity, open)],
    isolation: worktrees.isolation,
    enter: (name, lead) => worktrees.residence.enter(name, lead),
  };
}
