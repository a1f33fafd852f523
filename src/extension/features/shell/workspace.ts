import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Fold } from '../../core/log';
import { isInside } from '../../core/paths';
import type { CommandPolicy, Confinement } from '../../core/policy';
import type { RunContext } from '../../core/tool';
import type { Sandbox, Sandboxes, Shell } from './ports';
import { registriesWith } from './registries';
import type { SandboxState, SandboxStatus } from './sandbox-status';

/** Past this many refusals a command's other hosts are refused unasked, so that it cannot bury the person in cards. */
const MOST_REFUSALS = 5;
const MOST_NAMED = 20;

export interface Services {
  policy: CommandPolicy;
  shell: Shell;
  sandboxes: Sandboxes;
  status: SandboxStatus;
  userHome: string;
  /** Whether sandboxed commands go to a remote machine. */
  isRemote(): boolean;
  trusted(): boolean;
}

type Widening = 'host' | 'folder' | 'secret';

/** A command or job in the sandbox. Only while its call lasts can the person be asked on its behalf. */
export interface Visitor {
  cwd: string;
  context?: RunContext;
  /** Hosts that it was kept from. */
  blocked: Set<string>;
  /** Since when a card of its has been waiting, and for how long earlier ones did. */
  askingSince?: number;
  askedMs: number;
}

const turnsEnded: Fold<number> = {
  initial: () => 0,
  reduce: (count, { type }) => (type === 'end' ? count + 1 : count),
};

/** One workspace's sandbox, and what the person has let it do beyond the settings. */
export class Workspace {
  readonly sandbox: Sandbox;
  /** Those that have used it, and so hear its news. */
  readonly agents = new Set<Agent>();
  readonly visitors = new Set<Visitor>();
  /** Post-mortem offers that the person has declined in this turn. */
  #declined = new Set<string>();
  #accepted: Record<Widening, string[]> = { host: [], folder: [], secret: [] };
  #turn = 0;
  readonly #agent: Agent;
  readonly #services: Services;
  #probe: Promise<string | undefined> | undefined;
  #asking: Promise<unknown> = Promise.resolve();

  constructor(agent: Agent, services: Services) {
    this.#agent = agent;
    this.#services = services;
    this.sandbox = services.sandboxes.open(agent, {
      limits: () => this.#limits(),
      ask: (host, denied) => this.#askForHost(host, denied),
      report: (text) => {
        if (agent.conversation.log.closed) return;
        agent.conversation.lead.notify({ level: 'warning', text });
        for (const each of this.agents) each.tell(text);
      },
    });
  }

  /** Starts the sandbox the first time. A failure stands until `again`, so that no command waits for it twice. */
  async state({
    again = false,
    enabled = this.#services.policy.confinement(this.#agent).enabled,
  } = {}): Promise<SandboxState> {
    let state = { on: false, detail: 'The sandbox is turned off in the settings (sandbox.enabled).' };
    if (this.#services.isRemote()) state = { on: true, detail: 'Commands run on an E2B machine.' };
    else if (enabled) {
      if (again) this.#probe = undefined;
      const problem = await (this.#probe ??= this.sandbox.prepare().then(() => undefined, messageOf));
      state = problem
        ? { on: false, detail: `The sandbox cannot start. ${problem}` }
        : { on: true, detail: 'Commands write only to the workspace, and reach only the hosts that you allow.' };
    }
    this.#services.status.set(state);
    return state;
  }

  /** Asks for more. A plain Accept lasts until the turn ends, and so does a refusal, for which nobody is asked twice. */
  async widen(context: RunContext, grant: Widening, values: string[], title: string): Promise<boolean> {
    const value = values.join(' ');
    this.#limits();
    if (this.#declined.has(value)) return false;
    const request = { kind: 'access' as const, title, subject: values.join('\n') };
    const allowed = await context.authorize({ kind: 'widen', grant, value }, request);
    if (allowed) this.#accepted[grant].push(...values);
    else if (grant !== 'host') this.#declined.add(value);
    return allowed;
  }

  mayWrite(folder: string): boolean {
    return [...this.#agent.roots, ...this.#limits().widened.writable].some((each) => isInside(folder, each));
  }

  /** One card for a host, or for all of the project's package registries if it is one. */
  async allowHost(host: string, cwd: string, context: RunContext): Promise<boolean> {
    const { shell, userHome } = this.#services;
    const { allowedHosts, deniedHosts } = this.#limits().widened;
    if (allowedHosts.includes(host)) return true;
    const registries = registriesWith(host, [cwd, ...this.#agent.roots], userHome, await shell.environment()).filter(
      (each) => !allowedHosts.includes(each) && !deniedHosts.includes(each),
    );
    return registries.length
      ? this.widen(context, 'host', registries, "Allow this project's package registries")
      : this.widen(context, 'host', [host], `Allow ${host}`);
  }

  #limits(): { policy: Confinement; widened: Confinement } {
    const turn = this.#agent.conversation.lead.fold(turnsEnded);
    if (turn !== this.#turn) {
      this.#turn = turn;
      this.#accepted = { host: [], folder: [], secret: [] };
      this.#declined = new Set();
    }
    const policy = this.#services.policy.confinement(this.#agent);
    const { host, folder, secret } = this.#accepted;
    const widened = {
      ...policy,
      allowedHosts: [...policy.allowedHosts, ...host],
      writable: [...policy.writable, ...folder],
      readable: [...policy.readable, ...secret],
    };
    return { policy, widened };
  }

  /** A connection does not say whose it is, so it goes to the newest visitor, a running call before a job. */
  #askForHost(host: string, denied: boolean): Promise<boolean> {
    const visitors = [...this.visitors];
    const visitor = visitors.findLast(({ context }) => context) ?? visitors.at(-1);
    if (!visitor) return Promise.resolve(false);
    const answer = this.#asking.then(async () => {
      const { context, blocked, cwd } = visitor;
      if (context && !denied && !blocked.has(host) && blocked.size < MOST_REFUSALS && this.visitors.has(visitor)) {
        const since = (visitor.askingSince = Date.now());
        const allowed = await this.allowHost(host, cwd, context).catch(() => false);
        visitor.askedMs += Date.now() - since;
        visitor.askingSince = undefined;
        if (allowed) return true;
      }
      if (blocked.size < MOST_NAMED) blocked.add(host);
      return false;
    });
    this.#asking = answer;
    return answer;
  }
}
