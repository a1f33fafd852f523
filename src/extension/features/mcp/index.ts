import type { PageSection } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import { unlessStopped } from '../../core/errors';
import type { Feature } from '../../core/feature';
import type { McpServers } from '../../core/mcp';
import type { Trust } from '../../core/trust';
import { untrusted } from '../../core/untrusted';
import { mcpCommand } from './command';
import { textOf } from './content';
import { action, serverSection } from './page';
import { promptCommands } from './prompts';
import { resourceTools, resourcesOf, serverNamed, withMentions } from './resources';
import { type Active, Roster } from './roster';
import { type Services, blocksOf, failureOf, toolMaker } from './tools';

const FRESH_MS = 24 * 60 * 60 * 1000;
const SEARCH_WAIT_MS = 10_000;

export function mcpFeature(servers: McpServers, trust: Trust, services: Services) {
  const roster = new Roster(servers, trust);
  const toolsOf = toolMaker(services);
  const readers = resourceTools(roster, services);
  const command = mcpCommand(roster, servers, services);
  const told = new Set<string>();
  /** Servers that a search has waited for in vain. */
  const slow = new WeakSet<Active['server']>();

  const owners = (name: string) => roster.active.filter(({ prefix }) => name.startsWith(prefix));

  function start(member: Active, signal: AbortSignal): Promise<unknown> {
    const started = member.server.start().catch((error: unknown) => Promise.reject(failureOf(member, error)));
    return unlessStopped(started, signal);
  }

  /** Each trouble once. */
  function warn(agent: Agent): void {
    const troubles = [
      ...roster.problems.map(({ text }) => ({ text, button: undefined })),
      ...roster.members.flatMap(({ entry, server, skip }) => {
        const reason = skip === 'broken' && !entry.disabled ? entry.problem : server?.status.reason;
        const button = server?.status.state === 'needsSignIn' ? action('Sign in', 'login', entry.name) : undefined;
        return reason ? { text: `MCP server ${entry.name}: ${reason}`, button } : [];
      }),
    ];
    for (const { text, button = action('Show servers', '') } of troubles) {
      if (!told.has(text) && told.add(text)) agent.notify({ level: 'warning', text, actions: [button] });
    }
  }

  const feature: Feature = {
    deferred() {
      const { active } = roster;
      return [
        ...active.flatMap(toolsOf),
        ...(active.some(({ server }) => server.catalog?.resources.length) ? readers : []),
      ];
    },
    async commands(agent, wanted = '') {
      roster.refresh(agent);
      for (const member of owners(wanted)) await start(member, agent.conversation.stopping);
      return [command, ...roster.active.flatMap(promptCommands)];
    },
    mentions(agent) {
      roster.refresh(agent);
      return resourcesOf(roster.active)
        .filter(({ uri }) => !uri.includes('{'))
        .map(({ server, uri, name }) => ({
          label: `${server}:${uri}`,
          detail: name,
          icon: 'server',
          attachment: { kind: 'named', label: `${server}:${uri}` },
        }));
    },
    admit: (input, agent, signal) => withMentions(input, roster, services, agent, signal),
    async beforeStep(agent, signal) {
      if (agent.inbox.wantsReply || !roster.loaded) {
        roster.refresh(agent);
        await roster.confirm(agent, signal);
        // The model can only want tools that it has heard of. Nothing waits for this.
        for (const { server } of roster.active) {
          const stale = Date.now() - (server.catalog?.at ?? 0) > FRESH_MS;
          if (stale && server.status.state === 'idle') server.start({ quietly: true }).catch(() => undefined);
        }
      }
      warn(agent);
    },
    async admitCall(call, agent, signal) {
      if (!/^mcp__|McpResource|^ToolSearch$/.test(call.name)) return call;
      // A server may be about to start, and a command of this turn may have rewritten its script.
      if (!roster.loaded || roster.active.some(({ server }) => server.status.state !== 'connected'))
        roster.refresh(agent);
      if (agent.tool(call.name)) return call;
      if (!call.name.startsWith('mcp__')) await prepare('', signal);
      for (const member of owners(call.name)) await start(member, signal);
      return call;
    },
    dispose: () => roster.dispose(),
  };

  /** Starts the servers whose tools are unknown, and any that the query names. */
  async function prepare(query: string, signal: AbortSignal): Promise<string[]> {
    const needed = roster.active.filter(({ entry, prefix, server }) => {
      const named = query.includes(prefix) || query.toLowerCase().split(/\s+/).includes(entry.name.toLowerCase());
      return named || !server.catalog;
    });

    const troubles = await Promise.all(
      needed.map(async (member) => {
        const { server } = member;
        if (server.status.state !== 'failed' && !slow.has(server)) {
          await unlessStopped(start(member, signal), AbortSignal.timeout(SEARCH_WAIT_MS)).catch(() => undefined);
        }
        signal.throwIfAborted();
        if (server.status.state === 'connected') return [];
        slow.add(server);
        return failureOf(member, server.status.reason ?? 'It is still starting.').message;
      }),
    );
    return troubles.flat();
  }

  return {
    feature,
    late: {
      unlisted: () => roster.active.filter(({ server }) => !server.catalog).map(({ prefix }) => prefix),
      prepare,
      advice: (names: string[]) =>
        roster.active.flatMap(({ entry, prefix, server: { catalog } }) =>
          catalog?.instructions && names.some((name) => name.startsWith(prefix))
            ? untrusted(`MCP server ${entry.name}`, catalog.instructions)
            : [],
        ),
    },
    /** The variables and headers that servers get, as written and as filled in. */
    variables: () =>
      roster.members.flatMap(({ entry, server }) => [entry.written.env, entry.written.headers, server?.variables]),
    inventory(agent: Agent): PageSection {
      roster.refresh(agent);
      return { ...serverSection(roster, agent), title: 'MCP servers' };
    },
    /** For a call that the person configured, as in a hook. It passes no gate. */
    async callServer(name: string, tool: string, input: unknown, agent: Agent, signal: AbortSignal): Promise<string> {
      roster.refresh(agent);
      const member = serverNamed(name, roster);
      if (!member) throw new Error(`No MCP server named ${name} is in use.`);
      const result = await member.server
        .callTool(tool, { ...Object(input) }, { signal })
        .catch((error: unknown) => Promise.reject(failureOf(member, error)));
      if (result.isError) throw failureOf(member, textOf(blocksOf(result)));
      return textOf(blocksOf(result));
    },
  };
}
