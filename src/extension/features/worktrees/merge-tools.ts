// The two calls through which a worktree's work passes the gate. Reins makes them, and no model is told of them.
import * as z from 'zod/mini';
import { planTexts, planWholes } from '../../core/gate/work';
import { type Tool, defineTool } from '../../core/tool';
import type { Worktrees } from '../../core/worktrees';

export const MERGE_EDITS = 'MergeEdits';
export const MERGE_FILES = 'MergeFiles';

const input = z.object({ name: z.string() });

export function mergeTools(worktrees: Worktrees): Tool[] {
  const edits = defineTool({
    name: MERGE_EDITS,
    description: "Proposes a worktree's changes to text as edits.",
    input,
    edits: () => true,
    plan: async ({ name }) => planTexts(worktrees.named(name).origin, await worktrees.work(name)),
  });

  const files = defineTool({
    name: MERGE_FILES,
    description: "Applies a worktree's deletions, binary files, links and modes.",
    input,
    async plan({ name }, agent) {
      const title = (what: string) => `Bring back ${what} from ${name}`;
      return planWholes(worktrees.named(name).origin, await worktrees.work(name), title, agent);
    },
  });

  return [edits, files];
}
