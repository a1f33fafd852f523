import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { type Tool, USE_TOOL, defineTool, definitionOf } from '../../core/tool';
import { listing } from './listing';
import { ranked } from './ranking';
import searchDescription from './tool-search.md';
import useDescription from './use-tool.md';

const MOST_DEFINITIONS = 5;
const MOST_NAMES = 60;

/** Tools that take time to learn of. */
export interface LateTools {
  /** The name prefixes of families whose tools are not known yet. */
  unlisted(): string[];
  /** Learns what this query could find, and returns what went wrong, for the model. */
  prepare(query: string, signal: AbortSignal): Promise<string[]>;
  /** What the makers of these tools say about using them. */
  advice(names: string[]): string[];
}

const listed = defineFact<string>('toolsListed');

/** The latest text from which the model knows the deferred tools. Undefined until the system prompt is fixed. */
const lastListing: Fold<string | undefined> = {
  initial: () => undefined,
  reduce(text, entry) {
    if (entry.type === 'compaction') return undefined;
    return entry.type === 'prefix' ? entry.system : (listed.of(entry) ?? text);
  },
};

const allDeferred = (agent: Agent) => agent.having('deferred').flatMap((each) => each.deferred(agent));
const deferredTools = (agent: Agent) => allDeferred(agent).filter(({ name }) => agent.offers(name));

/** The gate takes a well-formed call for one of the tool that it names, so this plans only the others. */
const useTool = defineTool({
  name: USE_TOOL,
  description: useDescription,
  input: z.object({ name: z.string(), input: z.optional(z.looseObject({})) }),
  schema: { type: 'object', properties: { name: { type: 'string' }, input: { type: 'object' } }, required: ['name'] },
  plan() {
    throw new Error(`${USE_TOOL} cannot call itself. Name the tool to call.`);
  },
});

/** Definitions and changes of the list reach the model as text at the end of the history, so the prefix holds. */
export function toolSearchFeature(late?: LateTools): Feature {
  const toolSearch = defineTool({
    name: 'ToolSearch',
    description: searchDescription,
    input: z.object({ query: z.string() }),
    plan: ({ query }, agent) => ({
      effects: [],
      async run({ signal }) {
        const troubles = (await late?.prepare(query, signal)) ?? [];
        const { found, exact } = ranked(deferredTools(agent), query);
        const defined = found.slice(0, exact ? MOST_NAMES : MOST_DEFINITIONS);
        const others = found.slice(defined.length, MOST_NAMES).map(({ name }) => name);
        const lines = [
          ...defined.map((tool) => JSON.stringify(definitionOf(tool))),
          ...(late?.advice(defined.map(({ name }) => name)) ?? []),
          ...(others.length ? [`Also found: ${others.join(', ')}`] : []),
          ...(found.length ? [] : ['No tool fits. Try other words.', current(agent)]),
          ...troubles,
        ];
        return { content: lines.join('\n'), view: { summary: `${found.length} found` } };
      },
    }),
  });

  function current(agent: Agent): string {
    const unlisted = late?.unlisted().filter((prefix) => agent.offers(`${prefix}*`));
    return agent.mask(listing(deferredTools(agent), unlisted ?? []));
  }

  const lastSeen = new WeakMap<Agent, Tool[]>();

  return {
    tools: [toolSearch, useTool],
    prompt: current,
    beforeStep(agent) {
      const known = agent.fold(lastListing);
      const [before, now] = [lastSeen.get(agent), allDeferred(agent)];
      lastSeen.set(agent, now);
      // Asking the rules about hundreds of tools takes milliseconds, so within a turn only a changed list is looked at.
      const same = before?.length === now.length && now.every((tool, index) => tool === before[index]);
      if (known === undefined || (same && !agent.inbox.wantsReply)) return;
      const text = current(agent);
      if (!known.includes(text)) agent.tell(text, { facts: listed.with(text) });
    },
  };
}
