import { existsSync, mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../core/errors';
import type { Confinement } from '../../core/policy';
import type { Launch, Started } from '../shell/launch';
import { Boundary } from './boundary';
import type { Blueprint, Cell } from './cell';
import { Guard } from './guard';
import { LinuxNetwork } from './linux-network';
import { MacNetwork } from './mac-network';
import { filteringProxy } from './proxy';
import { type LinuxTools, findTools } from './requirements';
import type { Keeper, Setting } from './setting';
import { type Site, startCell } from './start-cell';
import { MAX_FOLDERS } from './survey';
import { localPorts } from './wrap';

const WATCH_INTERVAL_MS = 200;
/** Searching the workspace costs more than checking known files, so only every so many checks do it. */
const CHECKS_PER_SEARCH = 5;
const START_ATTEMPTS = 4;

/** The sandbox of one workspace. It is long-lived, and replaced when its rules or the files that they name change. */
export class Sandbox {
  readonly #setting: Setting;
  readonly #keeper: Keeper;
  readonly #guard: Guard;
  #network: LinuxNetwork | MacNetwork | undefined;
  #boundary: { rules: string[][]; value: Boundary } | undefined;
  #current: Cell | undefined;
  #temporary: string | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #watch: NodeJS.Timeout | undefined;

  constructor(setting: Setting, keeper: Keeper) {
    this.#setting = setting;
    this.#keeper = keeper;
    this.#guard = new Guard((text) => keeper.report(text));
  }

  /** Throws, with the fix, if no sandbox can start. */
  async prepare(): Promise<void> {
    await this.#inTurn(() => this.#freshCell());
  }

  /** `readable` is what this command may read, if that is more than others may. */
  start(launch: Launch, readOnly: boolean, readable: string[] = []): Promise<Started> {
    return this.#inTurn(async () => {
      const cell = await this.#freshCell(readable);
      const started = await cell.supervisor.start(launch, readOnly);
      cell.exposed ||= !readOnly;
      this.#startWatching();
      return { ...started, exited: started.exited.then((exit) => ({ ...exit, endedBecause: cell.verdict })) };
    });
  }

  /** Sets aside the protected files that commands have created. It costs nothing while none can have. */
  inspect(): void {
    if (!this.#guard.watching) return;
    this.#guard.enforce(this.#keeper.limits().policy);
    this.#guard.inspect(this.#current);
  }

  excuse(owner: object, paths: string[]): void {
    this.inspect();
    this.#guard.excuse(owner, paths);
  }

  vouch(owner: object): void {
    this.#guard.vouch(owner);
  }

  allowsWriting(path: string): boolean {
    return this.#boundary?.value.allowsWriting(path) ?? true;
  }

  /** What the last command could not read or change. */
  get protectedPaths(): { hidden: string[]; fixed: string[] } {
    const { unreadable = [], unwritable = [] } = this.#current?.blueprint.layout ?? {};
    return { hidden: [...new Map(unreadable).keys()], fixed: [...new Map(unwritable).keys()] };
  }

  async shutOut(ports: number[]): Promise<number[]> {
    if (this.#network instanceof LinuxNetwork) return this.#network.shutOut(ports);
    return this.#keeper.limits().policy.allowLocalBinding ? [] : ports;
  }

  async dispose(): Promise<void> {
    await this.#inTurn(async () => {
      clearInterval(this.#watch);
      this.#network?.close();
      await Promise.all([...this.#guard.cells].map(({ supervisor }) => supervisor.end()));
      this.#guard.inspect(undefined);
    });
  }

  #inTurn<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(work);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** A file can be replaced while a sandbox starts, so a new one is compared again before it is used. */
  async #freshCell(readable: string[] = []): Promise<Cell> {
    const { dist, roots, outputs } = this.#setting;
    // Only what exists can be shown to a sandbox, but a conversation in which nothing was said leaves no folder.
    if (!existsSync(outputs) && existsSync(dirname(outputs))) mkdirSync(outputs, { mode: 0o700 });
    const env = await this.#setting.environment();
    let failure: { error: unknown; blueprint: Blueprint } | undefined;
    for (let attempt = 0; attempt <= START_ATTEMPTS; attempt++) {
      const { policy, widened } = this.#keeper.limits();
      if (!this.#network?.alive) await this.#openNetwork(findTools(dist, roots));
      if (this.#network instanceof LinuxNetwork) {
        const denied = localPorts(widened.deniedHosts);
        await this.#network.admit(localPorts(widened.allowedHosts).filter((port) => !denied.includes(port)));
      }
      const boundary = await this.#boundaryFor({
        ...widened,
        readable: [...new Set([...widened.readable, ...readable])],
      });
      this.inspect();
      const blueprint = { boundary, layout: boundary.layout(), env, policy };
      if (this.#current?.fits(blueprint)) return this.#current;
      if (failure && isDeepStrictEqual(failure.blueprint.layout, blueprint.layout)) throw failure.error;
      try {
        this.#current = await startCell(this.#site(), blueprint, widened);
        this.#guard.cells.add(this.#current);
        this.#guard.inspect(this.#current);
      } catch (error) {
        failure = { error, blueprint };
      }
    }
    throw new Error('Protected files kept changing while the sandbox was starting. Try again.');
  }

  async #openNetwork(tools: LinuxTools | undefined): Promise<void> {
    this.#network?.close();
    this.#current = undefined;
    const network = tools ? new LinuxNetwork(tools, this.#setting.custodian) : new MacNetwork();
    const ask = (host: string, denied: boolean) => this.#keeper.ask(host, denied);
    try {
      await network.open(
        filteringProxy({
          confinement: () => this.#keeper.limits().widened,
          environment: () => this.#setting.environment(),
          ask,
          report: (text) => this.#keeper.report(text),
        }),
      );
    } catch (error) {
      network.close();
      throw error;
    }
    this.#network = network;
  }

  async #boundaryFor(confinement: Confinement): Promise<Boundary> {
    const { writable, unwritable, unreadable, readable, unixSockets, allowLocalBinding, allowedHosts } = confinement;
    // On macOS the network's rules are part of the sandbox too.
    const network = process.platform === 'darwin' ? [allowLocalBinding, ...localPorts(allowedHosts)].map(String) : [];
    const rules = [writable, unwritable, unreadable, readable, confinement.denied, unixSockets, network];
    if (this.#boundary && isDeepStrictEqual(this.#boundary.rules, rules)) return this.#boundary.value;
    const value = new Boundary(this.#setting, confinement, this.#setting.outputs);
    await value.survey.prime();
    if (value.survey.truncated && !this.#boundary?.value.survey.truncated) {
      this.#keeper.report(`The sandbox protects secrets and settings in the ${MAX_FOLDERS} topmost folders only.`);
    }
    this.#boundary = { rules, value };
    return value;
  }

  #site(): Site {
    if (!this.#network) throw new Error('The sandbox has no network.');
    this.#temporary ??= this.#setting.custodian.folder(tmpdir(), 'reins-');
    return { ...this.#setting, network: this.#network, temporary: this.#temporary };
  }

  #startWatching(): void {
    let checks = 0;
    let lastProblem: string | undefined;
    this.#watch ??= setInterval(() => {
      const idle = ![...this.#guard.cells].some(({ supervisor }) => supervisor.occupied);
      try {
        const { policy } = this.#keeper.limits();
        if (this.#network instanceof LinuxNetwork && policy.allowLocalBinding) {
          void this.#network.publish((port) =>
            this.#keeper.report(
              `Port ${port} is in use on this machine, so a browser cannot reach the sandbox's server.`,
            ),
          );
        }
        this.#guard.enforce(policy);
        if (idle || ++checks % CHECKS_PER_SEARCH === 0) this.#guard.inspect(this.#current);
      } catch (error) {
        if (messageOf(error) !== lastProblem) this.#keeper.report((lastProblem = messageOf(error)));
      }
      if (!idle) return;
      clearInterval(this.#watch);
      this.#watch = undefined;
    }, WATCH_INTERVAL_MS).unref();
  }
}
