import type { Agent } from '../../core/agent';
import { isInside } from '../../core/paths';
import { type Plan, type Tool, defineTool } from '../../core/tool';
import type { CustomTool } from './definition';
import { commandLine, filled } from './template';

/** It is planned as a `Bash` call, so the same rules, sandbox and undo hold for it. */
export function commandTool(custom: CustomTool, path: string): Tool {
  const { name, description, input, names, bounded, timeout } = custom;

  async function planned(command: string, agent: Agent): Promise<Plan> {
    const bash = agent.tools.get('Bash');
    if (!bash) throw new Error('This agent cannot run commands.');
    return bash.plan({ command, timeout }, agent);
  }

  return defineTool({
    name,
    description,
    input,
    async plan(given, agent) {
      const words = filled(custom.words, new Map(names.map((key) => [key, given[key]])), (key) => bounded.has(key));
      const root = agent.roots.find((each) => isInside(path, each)) ?? agent.roots[0];
      const plan = await planned(commandLine(words, 'bash'), agent);
      const { cwd, shell = 'bash' } = plan.effects.find((effect) => effect.kind === 'exec') ?? {};
      if (cwd === root && shell === 'bash') return plan;
      // An earlier command may have left the shell in another folder.
      const [enter, run] = [['cd', root], words].map((each) => commandLine(each, shell));
      return planned(shell === 'bash' ? `(${enter} && ${run})` : `${enter}; ${run}`, agent);
    },
  });
}
