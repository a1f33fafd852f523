import * as z from 'zod/mini';
import type { Input } from '../../../protocol/entries';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { type Tool, defineTool } from '../../core/tool';
import { asBlocks, contentOf } from './content';
import { type Active, type Roster, plainName } from './roster';
import { type Services, callerOf, failureOf } from './tools';

const MOST_MENTIONS = 20;

interface Resource {
  server: string;
  uri: string;
  name: string;
}

export function resourcesOf(members: Active[]): Resource[] {
  return members.flatMap(({ entry, server }) =>
    (server.catalog?.resources ?? []).map((resource) => ({ server: plainName(entry.name), ...resource })),
  );
}

export function serverNamed(name: string, roster: Roster): Active | undefined {
  return roster.active.find(({ entry }) => plainName(entry.name) === plainName(name));
}

export function resourceTools(roster: Roster, services: Services): Tool[] {
  const list = defineTool({
    name: 'ListMcpResourcesTool',
    description: 'Lists the resources of MCP servers. Fill in the {variables} of an address to read it.',
    input: z.object({ server: z.optional(z.string()) }),
    plan: ({ server }, agent) => ({
      effects: [],
      async run() {
        const found = resourcesOf(roster.active);
        const lines = found
          .filter((each) => !server || each.server === plainName(server))
          .map((each) => `${each.server} ${each.uri} (${each.name})`);
        const content = await contentOf([{ type: 'text', text: lines.join('\n') || 'None.' }], services, agent);
        return { content, view: { summary: `${lines.length} found` } };
      },
    }),
  });
  const read = defineTool({
    name: 'ReadMcpResourceTool',
    description: 'Reads a resource of an MCP server.',
    input: z.object({ server: z.string(), uri: z.string() }),
    plan({ server, uri }, agent) {
      const member = serverNamed(server, roster);
      if (!member) throw new Error(`There is no MCP server named ${server}.`);
      return {
        effects: [{ kind: 'external', name: `${member.prefix}read_resource`, readOnly: true }],
        async run(context) {
          const result = await member.server
            .readResource(uri, callerOf(member, context, agent, services))
            .catch((error: unknown) => Promise.reject(failureOf(member, error)));
          return { content: await contentOf(asBlocks(result), services, agent) };
        },
      };
    },
  });
  return [list, read];
}

/** Adds each resource that the person names as `@server:scheme://address`. */
export async function withMentions(
  input: Input,
  roster: Roster,
  services: Services,
  agent: Agent,
  signal: AbortSignal,
): Promise<Input> {
  // Unattended text may come from anywhere, and naming a resource is approving the read.
  if (!agent.conversation.attended || !input.shown) return input;
  const picked = input.shown.chips.flatMap(({ kind, label }) =>
    kind === 'named' ? [/^@?([\w-]+):(.+)$/s.exec(label) ?? []] : [],
  );
  const typed = input.shown.text.matchAll(/(?<!\S)@([\w.-]+):([a-z][\w+.-]*:\S*[^\s.,;:!?)])/gi);
  const mentions = [
    ...new Map([...picked, ...typed].map(([, name = '', uri = '']) => [`${name}:${uri}`, { name, uri }])).values(),
  ].filter(({ uri }) => uri);
  if (!mentions.length) return input;
  roster.refresh(agent);
  const added: Content[] = [];
  for (const { name, uri } of mentions.slice(0, MOST_MENTIONS)) {
    const member = serverNamed(name, roster);
    if (!member) continue;
    const result = await member.server
      .readResource(uri, { signal })
      .catch((error: unknown) => Promise.reject(failureOf(member, error)));
    added.push(...(await contentOf(asBlocks(result), services, agent)));
  }
  return { ...input, content: input.content.toSpliced(input.shown.attached ?? 0, 0, ...added) };
}
