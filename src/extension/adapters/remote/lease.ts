import { setMaxListeners } from 'node:events';
import { unlessStopped } from '../../core/errors';
import { type Machine, MachineLost } from '../../core/machine';
import type { Launch, Started } from '../shell/launch';
import { startCommand } from './command';
import { Mirror } from './mirror';

/** How long a machine outlives its last use, and so the most that a crash of Reins can cost. */
export const LIFETIME_MS = 15 * 60_000;
const RENEWAL_MS = 60_000;

export interface Tenant {
  isAtWork(): boolean;
  /** Called once. The machine is being destroyed, if it is still there. */
  lost(reason: string): void;
}

/** One machine, from its creation until it is destroyed or lost. */
export class Lease {
  readonly #machine: Machine;
  readonly #tenant: Tenant;
  readonly #mirrors = new Map<string, Mirror>();
  readonly #over = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #renewed = Date.now();
  #hosts = '';
  #running = 0;
  #destroyed: Promise<void> | undefined;

  constructor(machine: Machine, tenant: Tenant) {
    this.#machine = machine;
    this.#tenant = tenant;
    setMaxListeners(0, this.#over.signal);
    this.#timer = setInterval(() => {
      if (this.#running || tenant.isAtWork()) this.renew().catch(() => undefined);
    }, RENEWAL_MS).unref();
  }

  get isOver(): boolean {
    return this.#over.signal.aborted;
  }

  mirror(root: string): Mirror {
    const mirror = this.#mirrors.get(root) ?? new Mirror(this.#machine, root);
    this.#mirrors.set(root, mirror);
    return mirror;
  }

  /** Waits for work on the machine, and gives the machine up if that loses it. */
  async guard<T>(work: Promise<T>): Promise<T> {
    try {
      return await unlessStopped(work, this.#over.signal);
    } catch (error) {
      if (error instanceof MachineLost) this.#lose(error);
      throw error;
    }
  }

  async renew(): Promise<void> {
    if (Date.now() - this.#renewed < RENEWAL_MS / 2) return;
    if (await this.guard(this.#machine.extend(LIFETIME_MS))) this.#renewed = Date.now();
  }

  async allow(hosts: string[]): Promise<void> {
    if (hosts.join() !== this.#hosts) await this.guard(this.#machine.allow(hosts));
    this.#hosts = hosts.join();
  }

  async start(launch: Launch): Promise<Started> {
    const loss = { lost: this.#over.signal, lose: (error: MachineLost) => this.#lose(error) };
    const started = await this.guard(startCommand(this.#machine, launch, loss));
    this.#running++;
    void started.exited.then(() => this.#running--);
    return started;
  }

  /** If the provider does not answer, the machine's own timeout ends it. */
  destroy(why = new MachineLost('the conversation was closed')): Promise<void> {
    clearInterval(this.#timer);
    this.#over.abort(why);
    return (this.#destroyed ??= this.#machine.destroy().catch(() => undefined));
  }

  #lose(error: MachineLost): void {
    if (this.isOver) return;
    void this.destroy(error);
    this.#tenant.lost(error.message);
  }
}
