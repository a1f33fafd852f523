import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Caller, Catalog, ServerTool } from '../../core/mcp';
import { type RunContext, type Tool, defineTool, definitionOf, withNote } from '../../core/tool';
import { defused } from '../../core/untrusted';
import { type Fitting, contentOf } from './content';
import { type Asker, elicit } from './elicitation';
import { type Active, plainName } from './roster';

export interface Services extends Fitting, Pick<Asker, 'openUrl'> {}

const anyInput = z.looseObject({});

export function failureOf({ entry }: Active, error: unknown): Error {
  return new Error(`MCP server ${entry.name}: ${defused(messageOf(error))}`, { cause: error });
}

export function callerOf({ entry }: Active, context: RunContext, agent: Agent, { openUrl }: Services): Caller {
  return {
    signal: context.signal,
    progress: (text) => context.output(text),
    elicit: (wish, signal) => elicit(wish, { server: entry.name, call: context.call, agent, openUrl }, signal),
  };
}

/** A server should repeat structured content as text, and not all do. */
export function blocksOf({ content, structuredContent }: CallToolResult): ContentBlock[] {
  if (structuredContent === undefined || content.some(({ type }) => type === 'text')) return content;
  return [{ type: 'text', text: JSON.stringify(structuredContent) }, ...content];
}

function toolOf(member: Active, name: string, offered: ServerTool, services: Services): Tool {
  const tool: Tool = defineTool({
    name,
    description: defused(offered.description),
    input: anyInput,
    schema: offered.schema,
    announced: member.entry.written.alwaysLoad === true,
    plan(input, agent) {
      return {
        effects: [{ kind: 'external', name, readOnly: offered.readOnly }],
        async run(context) {
          const result = await member.server
            .callTool(offered.name, input, callerOf(member, context, agent, services))
            .catch((error: unknown) => Promise.reject(failureOf(member, error)));
          const outcome = { content: await contentOf(blocksOf(result), services, agent), failed: result.isError };
          // The model may have guessed the input from the name alone, and this saves it a search.
          const guessed =
            result.isError &&
            [offered.schema.required ?? []].flat().some((field) => typeof field === 'string' && !(field in input));
          return guessed ? withNote(outcome, JSON.stringify(definitionOf(tool))) : outcome;
        },
      };
    },
  });
  return tool;
}

/** Gives a server's tools, and makes them again only when its list has changed. */
export function toolMaker(services: Services): (member: Active) => Tool[] {
  const made = new WeakMap<Catalog, Tool[]>();
  return (member) => {
    const { catalog } = member.server;
    if (!catalog) return [];
    const known = made.get(catalog);
    if (known) return known;
    const tools = new Map<string, Tool>();
    const isPlain = ({ name }: ServerTool) => Number(name === plainName(name));
    // `a.b` and `a_b` come to one name, which the second keeps.
    for (const offered of catalog.tools.toSorted((a, b) => isPlain(b) - isPlain(a))) {
      const wanted = member.prefix + plainName(offered.name);
      const name = tools.has(wanted) ? `${wanted}_${tools.size}` : wanted;
      tools.set(name, toolOf(member, name, offered, services));
    }
    made.set(catalog, [...tools.values()]);
    return [...tools.values()];
  };
}
