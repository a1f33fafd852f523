import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { assertRoom, assign, childrenOf, revive, worktreeFor } from '../../core/family';
import type { Role } from '../../core/role';
import { clip } from '../../core/text/clip';
import { type Tool, defineTool } from '../../core/tool';
import description from './agent.md';
import { type FamilyServices, outcomeOf, start } from './family';

const MAX_TASK_LENGTH = 100;

const input = z.object({
  description: z.string(),
  prompt: z.string(),
  subagent_type: z.optional(z.string()),
  run_in_background: z.optional(z.boolean()),
  resume: z.optional(z.string()),
  isolation: z.optional(z.enum(['worktree'])),
});

export function agentTool(
  roleFor: (name: string | undefined, parent: Agent) => Promise<Role>,
  services: FamilyServices,
): Tool {
  return defineTool({
    name: 'Agent',
    description,
    input,
    async plan({ description: task, prompt, subagent_type, run_in_background, resume, isolation }, parent) {
      if (!prompt.trim()) throw new Error('The prompt is empty. Say what the agent should do.');
      const earlier = resume ? childrenOf(parent).get(resume) : undefined;
      if (resume && (earlier?.parent !== parent.id || earlier.teammate))
        throw new Error(`You have no agent "${resume}". Leave out resume to start one.`);
      const role = earlier?.role ?? (await roleFor(subagent_type, parent));
      // A child's report is its last word, so it cannot leave work of its own running.
      const background = !parent.parent && Boolean(run_in_background ?? role.background ?? parent.role?.coordinator);
      return {
        effects: [],
        waits: true,
        async run({ call, signal }) {
          // After a reload, the call finds the child that it had started.
          const started = [...childrenOf(parent).values()].find((each) => each.call === call);
          const known = started ?? earlier;
          if (known?.worktree) await services.isolation.open(known.worktree.name, parent);
          const isolated = !known && (isolation ?? role.isolation);
          if (isolated) assertRoom(parent);
          const worktree = isolated ? await worktreeFor(role.name, call, parent, services.isolation) : undefined;
          signal.throwIfAborted();
          const child = known
            ? revive(known, parent)
            : start(parent, { role, task: clip(task, MAX_TASK_LENGTH), worktree });
          if (!started) assign(child, prompt, { call, background });
          if (background)
            return { content: `Agent ${child.id} has started. Its report will come as a message: do not poll.` };
          const { text, failed } = await outcomeOf(child, services, signal);
          return { content: text, failed };
        },
      };
    },
  });
}
