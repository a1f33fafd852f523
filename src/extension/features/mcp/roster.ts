import type { Agent } from '../../core/agent';
import type { McpServer, McpServers, ServerEntry } from '../../core/mcp';
import { isSecretFile } from '../../core/protected';
import { inProject, scriptsOf } from '../../core/scripts';
import type { Trust, Trustee } from '../../core/trust';

const KIND = 'MCP servers';

/** Why a configured server is not in use. */
export type Skip = 'broken' | 'untrusted' | 'changed' | 'disabled' | 'replaced' | 'denied';

export interface Member {
  entry: ServerEntry;
  /** What its tools' and prompts' names begin with. */
  prefix: string;
  skip?: Skip;
  server?: McpServer;
}

export type Active = Member & { server: McpServer };

export const plainName = (name: string) => name.replaceAll(/[^\w-]/g, '_');

/** By the lead's rules: all agents share the servers, and one with few tools must not stop those of the others. */
const isDenied = (prefix: string, agent: Agent) => !agent.conversation.lead.offers(`${prefix}*`);

function trustee({ name, summary, written, path, project = '' }: ServerEntry): Trustee {
  const { command, args, url: _url, type: _type, ...rest } = written;
  const more = Object.keys(rest).length ? ` ${JSON.stringify(rest)}` : '';
  const cwd = inProject(typeof rest.cwd === 'string' ? rest.cwd : '', project, project);
  const commands = [
    [command, args].flat().filter(Boolean),
    ...(typeof rest.headersHelper === 'string' ? [rest.headersHelper] : []),
  ];
  const scripts = commands.flatMap((each) => scriptsOf(each, cwd, project));
  // Variables such as NODE_OPTIONS run code too. A secret file is out of a command's reach, and changes with each new key.
  if (typeof rest.envFile === 'string' && !isSecretFile(rest.envFile))
    scripts.push(inProject(rest.envFile, project, project));
  return { label: `${name}: ${summary}${more}`, definition: [name, path, written], scripts };
}

/** Which of the configured servers one conversation uses. */
export class Roster {
  members: Member[] = [];
  problems: { path: string; text: string }[] = [];
  loaded = false;
  readonly #servers: McpServers;
  readonly #trust: Trust;
  readonly #held = new Map<string, ReturnType<McpServers['hold']>>();
  readonly #leaving = new Set<Promise<void>>();
  #closed = false;

  constructor(servers: McpServers, trust: Trust) {
    this.#servers = servers;
    this.#trust = trust;
  }

  get active(): Active[] {
    return this.members.filter((member): member is Active => member.server !== undefined);
  }

  /** Follows the files. It starts nothing and asks nobody. */
  refresh(agent: Agent): void {
    if (this.#closed) return;
    const { entries, problems } = this.#servers.configured();
    const supplied = entries.filter(({ project }) => project);
    const standings = this.#trust.standings(KIND, supplied.map(trustee));
    const taken = new Set<string>();
    const wanted = new Set<string>();
    this.members = entries.map((entry): Member => {
      const prefix = `mcp__${plainName(entry.name)}__`;
      const standing = standings[supplied.indexOf(entry)] ?? 'trusted';
      // What is not trusted must not even displace the person's own server of that name.
      if (standing === 'untrusted') return { entry, prefix, skip: standing };
      if (entry.problem) return { entry, prefix, skip: 'broken' };
      if (standing === 'changed') return { entry, prefix, skip: entry.disabled ? 'disabled' : standing };
      if (taken.has(prefix)) return { entry, prefix, skip: 'replaced' };
      taken.add(prefix);
      if (entry.disabled) return { entry, prefix, skip: 'disabled' };
      if (isDenied(prefix, agent)) return { entry, prefix, skip: 'denied' };
      const key = JSON.stringify(trustee(entry).definition);
      const held = this.#held.get(key) ?? this.#servers.hold(entry);
      this.#held.set(key, held);
      wanted.add(key);
      return { entry, prefix, server: held.server };
    });
    this.problems = problems;
    this.loaded = true;
    this.#releaseAllBut(wanted);
  }

  /** Asks the person about what has changed since they trusted it. */
  async confirm(agent: Agent, signal: AbortSignal): Promise<void> {
    const changed = this.members.filter(({ skip }) => skip === 'changed').map(({ entry }) => trustee(entry));
    if (!changed.length) return;
    await this.#trust.confirm(KIND, changed, agent, signal);
    this.refresh(agent);
  }

  accept(entry: ServerEntry): void {
    this.#trust.accept(KIND, [trustee(entry)]);
  }

  async dispose(): Promise<void> {
    this.#closed = true;
    this.#releaseAllBut(new Set());
    await Promise.all(this.#leaving);
  }

  #releaseAllBut(wanted: Set<string>): void {
    for (const [key, held] of this.#held) {
      if (wanted.has(key)) continue;
      this.#held.delete(key);
      const leaving = held.release().finally(() => this.#leaving.delete(leaving));
      this.#leaving.add(leaving);
    }
  }
}
