import { openWorktrees } from '../adapters/worktrees';
import type { Feature } from '../core/feature';
import { valueAt } from '../core/settings';
import type { Isolation } from '../core/worktrees';
import { worktreesFeature } from '../features/worktrees';
import type { Host } from '../host';
import type { Safety } from './safety';

/** Work that goes on beside the conversation. */
export interface Parallel {
  features: Feature[];
  isolation: Isolation;
}

interface Collaborators {
  safety: Safety;
}

export function composeParallel(host: Host, { safety }: Collaborators): Parallel {
  const { feature, isolation } = worktreesFeature({
    worktrees: openWorktrees(host),
    // A project's command needs no trust, since it passes the gate like the model's own.
    setup: () =>
      safety.settings
        .files()
        .map(({ json, problem }) => (problem ? undefined : valueAt(json, ['worktree', 'setup'])))
        .find((value) => typeof value === 'string'),
  });
  return { features: [feature], isolation };
}
