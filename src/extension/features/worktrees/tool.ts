import * as z from 'zod/mini';
import { onceOnly } from '../../core/gate/once-only';
import { type Tool, defineTool } from '../../core/tool';
import type { Isolation, Worktrees } from '../../core/worktrees';
import { checkIdle, confirmRemoval, lossOf } from './removal';
import description from './worktree.md';

export function worktreeTool(worktrees: Worktrees, isolation: Isolation): Tool {
  return defineTool({
    name: 'Worktree',
    description,
    input: z.object({ action: z.enum(['list', 'merge', 'remove']), name: z.optional(z.string()) }),
    async plan({ action, name = '' }, agent) {
      if (action === 'list') {
        const lines = worktrees.list().map((each) => `${each.name}: branch ${each.branch}, in ${each.folder}`);
        return { effects: [], run: () => ({ content: lines.join('\n') || 'There are no worktrees.' }) };
      }
      worktrees.named(name);
      if (action === 'merge') {
        // Its writes are calls of their own, each of which passes the gate. So a reload may run it again.
        return onceOnly(agent, async (_, signal) => {
          const { complete, text } = await isolation.bringBack(name, agent, signal);
          return { content: text, failed: !complete, view: { summary: complete ? 'merged' : 'not all merged' } };
        });
      }
      if (agent.parent) throw new Error('Only the main agent removes worktrees.');
      if (agent.choices.mode === 'plan') throw new Error('Plan mode changes nothing.');
      checkIdle(worktrees, name, agent);
      return onceOnly(agent, async (_, signal, call) => {
        const loss = await lossOf(worktrees, name);
        if (loss && !(await confirmRemoval(name, loss, agent, signal, call)))
          return {
            content: `The worktree ${name} was kept: it holds unmerged work, and the user did not agree.`,
            failed: true,
          };
        await worktrees.remove(name);
        return { content: `Removed the worktree ${name}.` };
      });
    },
  });
}
