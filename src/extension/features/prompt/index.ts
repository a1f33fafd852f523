import type { PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { promptPage } from './page';
import { type PromptSources, type Section, closing, opening, workspace } from './sections';

const rootsFact = defineFact<readonly string[]>('roots');

/** Undefined for a subagent, whose folders never change. */
const toldRoots: Fold<readonly string[] | undefined> = {
  initial: () => undefined,
  reduce: (roots, entry) => (entry.type === 'start' ? entry.roots : (rootsFact.of(entry) ?? roots)),
};

interface PromptOptions extends PromptSources {
  /** The texts that the next message will bring along. */
  upcoming(agent: Agent): Promise<string[]>;
  inventory(agent: Agent): Promise<PageSection[]>;
}

const joined = (sections: Section[]) => sections.map(({ text }) => text.trim()).join('\n\n');

/** Other features' sections go between these two. */
export function promptFeatures(options: PromptOptions): { first: Feature; last: Feature } {
  const sent = async (agent: Agent) => {
    const upcoming = await options.upcoming(agent);
    return promptPage(agent, [...(await opening(agent, options)), ...closing(agent, options)], upcoming);
  };
  const loaded = async (agent: Agent) => ({ title: 'What is loaded', sections: await options.inventory(agent) });
  return {
    first: {
      prompt: async (agent) => joined(await opening(agent, options)),
      beforeStep(agent) {
        if ((agent.fold(toldRoots) ?? agent.roots).join() === agent.roots.join()) return;
        agent.tell(`The open folders have changed.\n${workspace(agent.roots)}`, { facts: rootsFact.with(agent.roots) });
      },
      commands: (agent) => [
        { name: 'prompt', description: 'Show what the model is sent', run: () => ({ page: () => sent(agent) }) },
        {
          name: 'loaded',
          description: 'Show the instructions, skills, hooks and servers, and why any is skipped',
          run: () => ({ page: () => loaded(agent) }),
        },
      ],
    },
    last: { prompt: (agent) => joined(closing(agent, options)) },
  };
}
