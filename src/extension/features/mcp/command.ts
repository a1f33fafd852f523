import type { Agent } from '../../core/agent';
import { messageOf, unlessStopped } from '../../core/errors';
import type { McpServers } from '../../core/mcp';
import type { SlashCommand } from '../../core/slash';
import { firstWord, wordsOf } from '../../core/text/typed-words';
import { fingerprint, serverPage } from './page';
import type { Active, Roster } from './roster';
import type { Services } from './tools';

const HINT = '[add|remove|enable|disable|reconnect|login|logout NAME] [browser]';

/** `NAME https://…`, `NAME [VARIABLE=value…] command [argument…]` or `NAME {json}`. */
function definitionIn(text: string): Record<string, unknown> {
  if (text.startsWith('{')) {
    try {
      return JSON.parse(text);
    } catch (error) {
      throw new Error('That is not valid JSON.', { cause: error });
    }
  }
  const words = wordsOf(text.replace(/^--\s/, ''));
  if (words.length === 1 && /^https?:\/\//.test(text)) return { type: 'http', url: text };
  const variables = words.splice(
    0,
    words.findIndex((word) => !/^\w+=/.test(word)),
  );
  const [command, ...args] = words;
  if (!command || /^-|^https?:/.test(command)) throw new Error('After the name, give a command, an address or JSON.');
  const env = Object.fromEntries(variables.map((word) => word.split(/=(.*)/s, 2)));
  return { command, args, ...(variables.length > 0 && { env }) };
}

export function mcpCommand(roster: Roster, servers: McpServers, { openUrl }: Services): SlashCommand {
  function active(name: string): Active[] {
    const found = roster.active.filter(({ entry }) => !name || entry.name === name);
    if (name && !found.length) throw new Error(`No server named ${name} is in use. /mcp says why.`);
    return found;
  }

  function add(name: string, written: Record<string, unknown>, agent: Agent): Active[] {
    if (!/^\w[\w.-]*$/.test(name))
      throw new Error('Begin with a name for the server, such as: docs https://example.com/mcp');
    const other = roster.members.find(({ entry, skip }) => entry.name === name && skip !== 'untrusted');
    if (other) throw new Error(`${other.entry.path} has a server named ${name} already.`);
    servers.save(name, written);
    roster.refresh(agent);
    return roster.active.filter(({ entry }) => entry.name === name);
  }

  /** Makes the change, and returns what goes on while the page is on show. */
  async function act(verb: string, name: string, agent: Agent): Promise<Promise<unknown>[]> {
    const start = (members: Active[]) => members.map(({ server }) => server.start());
    const entries = roster.members.map(({ entry }) => entry);
    if (verb === 'add') {
      const [first, rest] = firstWord(name);
      return start(add(first, definitionIn(rest), agent));
    }
    if (verb === 'browser') return start(add('playwright', await servers.browserPreset(), agent));
    if (verb === 'reconnect') return active(name).map(({ server }) => server.stop().then(() => server.start()));
    if (verb === 'trust') {
      const entry = entries.find((each) => fingerprint(each) === name);
      if (!entry) throw new Error('It has changed again. Look at it once more.');
      roster.accept(entry);
      return [];
    }
    if (!['remove', 'enable', 'disable', 'login', 'logout'].includes(verb) || !name)
      throw new Error(`Use /mcp ${HINT}`);
    const named = entries.filter((entry) => entry.name === name);
    if (!named[0]) throw new Error(`There is no server named ${name}.`);
    if (verb === 'logout') return active(name).map(({ server }) => server.signOut());
    if (verb === 'login') {
      if (!openUrl) throw new Error('There is no browser here to sign in with.');
      return active(name).map(({ server }) => server.signIn(openUrl));
    }
    if (verb !== 'remove') servers.setDisabled(name, verb === 'disable');
    else if (named.some(({ removable }) => removable)) servers.save(name, undefined);
    else throw new Error(`Reins does not change ${named[0].path}. Disable the server, or edit that file.`);
    return [];
  }

  return {
    name: 'mcp',
    hint: HINT,
    description: 'Show, add and sign in to MCP servers',
    async run(args, agent, signal) {
      const [verb, name] = firstWord(args);
      const { attended } = agent.conversation;
      roster.refresh(agent);
      // A printed page cannot change, so it shows how each server answers.
      const work = verb ? await act(verb, name, agent) : attended ? [] : active('').map(({ server }) => server.start());
      const reported = work.map((each) =>
        each.catch((error: unknown) => {
          const onPage = roster.active.some(({ server }) => server.status.reason === messageOf(error));
          if (!onPage && !attended) throw error;
        }),
      );
      if (!attended) await unlessStopped(Promise.all(reported), signal);
      const page = () => (roster.refresh(agent), serverPage(roster, agent));
      return { page };
    },
  };
}
