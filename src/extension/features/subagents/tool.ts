import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { untilLogged } from '../../core/gate/logged';
import { clip } from '../../core/text/clip';
import { type Tool, defineTool } from '../../core/tool';
import description from './agent.md';
import { assign, bear, childrenOf, outcomeOf, revive } from './family';
import { GENERAL, type Roles } from './roles';

const MAX_TASK_LENGTH = 100;

const input = z.object({
  description: z.string(),
  prompt: z.string(),
  subagent_type: z.optional(z.string()),
  run_in_background: z.optional(z.boolean()),
  resume: z.optional(z.string()),
});

export function agentTool(rolesFor: (agent: Agent) => Promise<Roles>): Tool {
  async function roleFor(name: string, parent: Agent) {
    const roles = await rolesFor(parent);
    const role = roles.find(name);
    if (role?.scope === 'project' && role.path && parent.exposure(role.path) === 'guarded')
      throw new Error(`The file of the agent "${name}" may not be read unasked.`);
    if (role) return role.path ? { ...role, prompt: parent.mask(role.prompt) } : role;
    throw new Error(
      `There is no subagent type "${name}". The types are ${roles.all.map((each) => each.name).join(', ')}.`,
    );
  }

  return defineTool({
    name: 'Agent',
    description,
    input,
    async plan({ description: task, prompt, subagent_type, run_in_background, resume }, parent) {
      if (!prompt.trim()) throw new Error('The prompt is empty. Say what the agent should do.');
      const earlier = resume ? childrenOf(parent).get(resume) : undefined;
      if (resume && earlier?.parent !== parent.id)
        throw new Error(`You have no agent "${resume}". Leave out resume to start one.`);
      const role = earlier?.role ?? (await roleFor(subagent_type || GENERAL, parent));
      // A child's report is its last word, so it cannot leave work of its own running.
      const background = !parent.parent && Boolean(run_in_background ?? role.background ?? parent.role?.coordinator);
      return {
        effects: [],
        async run({ call, signal }) {
          await untilLogged(call, parent, signal);
          // After a reload, the call finds the child that it had started.
          const started = [...childrenOf(parent).values()].find((each) => each.call === call);
          const known = started ?? earlier;
          const child = known ? revive(known, parent) : bear(parent, role, clip(task, MAX_TASK_LENGTH));
          if (!started) assign(child, prompt, { call, background });
          if (background)
            return { content: `Agent ${child.id} has started. Its report will come as a message: do not poll.` };
          const { text, failed } = await outcomeOf(child, signal);
          return { content: text, failed };
        },
      };
    },
  });
}
