import { join, relative, sep } from 'node:path';
import pLimit from 'p-limit';
import type { Feature } from '../../core/feature';
import { isInside } from '../../core/paths';
import type { Lender } from '../../core/policy';
import { transcript } from '../../core/transcript';
import type { Isolation, Worktrees } from '../../core/worktrees';
import { bringBack, waitingMerges } from './bring-back';
import { mergeFor, worktreeCommand } from './commands';
import { MERGE_EDITS, MERGE_FILES, mergeTools } from './merge-tools';
import { lossOf, occupantOf } from './removal';
import { Residence, type Surroundings } from './residence';
import { setUp } from './set-up';
import { worktreeTool } from './tool';

interface Collaborators extends Surroundings {
  worktrees: Worktrees;
  /** The command that readies a new worktree. */
  setup: () => string | undefined;
}

const isMerge = (tool: string) => tool === MERGE_EDITS || tool === MERGE_FILES;

export function worktreesFeature({ worktrees, setup, ...surroundings }: Collaborators) {
  const residence = new Residence(worktrees, surroundings);
  /** A later merge is planned over what the earlier one left. */
  const inOrder = pLimit(1);
  let inUse = false;

  const isolation: Isolation = {
    open(name, parent) {
      inUse = true;
      return worktrees.open(name, parent.roots);
    },
    bringBack: (name, agent, signal) => inOrder(bringBack, worktrees, name, agent, signal),
    catchUp: (name) => worktrees.catchUp(name, { followsReverts: true }),
    async tidy(name, agent) {
      if ((await lossOf(worktrees, name)) || occupantOf(worktrees, name, agent)) return false;
      await worktrees.remove(name);
      return true;
    },
  };

  const tool = [worktreeTool(worktrees, isolation)];
  const command = worktreeCommand({ worktrees, isolation, residence });
  const feature: Feature = {
    opened(lead) {
      inUse = worktrees.list().length > 0;
      residence.restore(lead);
    },
    recover(lead, resuming) {
      // A merge that a model asked for goes on when its call does.
      if (resuming && !lead.fold(transcript).open.size)
        for (const { name } of waitingMerges(lead)) mergeFor(lead, name, isolation);
    },
    commands: () => [command],
    tools: mergeTools(worktrees),
    hides: isMerge,
    deferred: ({ roots }) => (inUse || worktrees.owns(roots[0]) ? tool : []),
    beforeStep: (agent, signal) => setUp(worktrees, setup, agent, signal),
    async beforeRun({ call, effects }) {
      for (const effect of isMerge(call.name) ? [] : effects) {
        const worktree = effect.kind === 'write' && worktrees.holding(effect.path);
        if (worktree)
          await worktrees.noteEdit(worktree.name, relative(worktree.folder, effect.path).replaceAll(sep, '/'));
      }
    },
    judge({ call, effects }, agent) {
      const worktree = effects.some(({ kind }) => kind === 'write') && worktrees.holding(agent.roots[0]);
      if (!worktree || isMerge(call.name)) return undefined;
      const { origin, folder } = worktree;
      const strays = (path: string) => !isInside(path, folder) && (isInside(path, origin) || worktrees.owns(path));
      if (!effects.some((effect) => effect.kind === 'write' && strays(effect.path))) return undefined;
      return {
        verdict: 'deny',
        by: 'default',
        reason: `That is another checkout. You work in ${folder}: edit the file there.`,
      };
    },
  };
  const lender: Lender = {
    workspace({ roots }, call) {
      const worktree = isMerge(call.name) ? worktrees.holding(roots[0]) : undefined;
      if (!worktree || worktree.name !== Object(call.input).name) return undefined;
      const back = (root: string) => join(worktree.origin, relative(worktree.folder, root));
      return [back(roots[0]), ...roots.slice(1).map(back)];
    },
  };
  return { feature, isolation, residence, lender };
}
