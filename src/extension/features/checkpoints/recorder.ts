import { dirname } from 'node:path';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Fold } from '../../core/log';
import { type ChangeRecord, type Delta, type Snapshots, changeFact, changeRecords } from '../../core/snapshots';

/** The first request is on its way by then. */
const AUDIT_DELAY_MS = 100;
const MOST_GIVEN_WAY_MS = 1000;
const PULSE_MS = 250;

/** The worktree to which the sandbox holds a command. Without one, it may write anywhere. */
export type Reach = string | undefined;

interface Activity {
  /** The person's latest message. */
  message?: number;
  /** The latest call with a side effect. `cut`: its turn did not finish, so its scan may not have either. */
  call?: { agent: string; asOf: number; message?: number; cut: boolean };
}

const activity: Fold<Activity> = {
  initial: () => ({}),
  reduce(state, entry) {
    if (entry.type === 'input' && entry.input.from === 'person') state.message = entry.id;
    if (entry.type === 'started')
      state.call = { agent: entry.agent, asOf: entry.id, message: state.message, cut: true };
    if (entry.type === 'end' && entry.agent === state.call?.agent && entry.outcome === 'done') state.call.cut = false;
    return state;
  },
};

/** Takes scans in turn, and logs each change under its author. What changes while a command runs is the agent's. */
export class Recorder {
  readonly agent: Agent;
  readonly snapshots: Snapshots;
  /** Why there are no checkpoints. */
  off: string | undefined;
  /** Files and folders that the editor or another conversation is writing. */
  readonly #foreign = new Set<string>();
  #queue: Promise<unknown> = Promise.resolve();
  #opened: Promise<void> | undefined;
  /** A thorough scan is due, which is to count as made at this entry. */
  #audit: number | undefined;
  #auditTimer: NodeJS.Timeout | undefined;
  /** How many wait for their turn or have it, the audit aside. */
  #waiting = 0;
  #goOn: (() => void) | undefined;
  /** Commands whose changes are not all logged yet, and those of them that are over. */
  #commands = 0;
  #ended = 0;
  /** For each of those commands, where it can write. */
  readonly #reaches: Reach[] = [];
  #pulse: NodeJS.Timeout | undefined;
  /** An earlier process left a command whose changes may be missing from the log. */
  #cut: boolean;

  constructor(agent: Agent, snapshots: Snapshots) {
    this.agent = agent;
    this.snapshots = snapshots;
    this.#cut = agent.conversation.log.all.fold(activity).call?.cut ?? false;
    if (this.#cut) this.audit();
  }

  get records() {
    return this.agent.conversation.log.all.fold(changeRecords);
  }

  get commandRuns(): boolean {
    return this.#commands > 0;
  }

  get #now(): number {
    return this.agent.conversation.log.all.entries.at(-1)?.id ?? 0;
  }

  /** Looks at every file soon, or before any other work. It finds what no watcher reports, such as mapped writes. */
  audit(): void {
    this.#audit ??= this.#now;
    clearTimeout(this.#auditTimer);
    // Whoever needs the scan next tries it again, and hears of the failure.
    this.#auditTimer = setTimeout(
      () => void this.#enqueue(async () => undefined).catch(() => undefined),
      AUDIT_DELAY_MS,
    );
  }

  /** An audit that nobody waits for leaves the processor and the disk to a reply's calls, until `goOn`. */
  giveWay(): void {
    if (this.#audit === undefined || this.#waiting || this.#goOn) return;
    const timer = setTimeout(() => this.goOn(), MOST_GIVEN_WAY_MS);
    this.snapshots.holdUntil(new Promise((resolve) => (this.#goOn = () => resolve(clearTimeout(timer)))));
  }

  goOn(): void {
    this.#goOn?.();
    this.#goOn = undefined;
  }

  /** Runs `work` alone, once the workspace has been scanned. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    this.#waiting++;
    this.goOn();
    return this.#enqueue(work).finally(() => this.#waiting--);
  }

  #enqueue<T>(work: () => Promise<T>): Promise<T> {
    const done = this.#queue.then(async () => {
      await (this.#opened ??= this.#open());
      const asOf = this.#audit;
      if (asOf !== undefined) {
        await this.snapshots.scan((deltas) => this.#logFound(deltas, asOf), true);
        if (this.#audit === asOf) this.#audit = undefined;
        this.#cut = false;
      }
      return work();
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** Within `inTurn`: logs all that has changed so far. */
  scan(thorough = false): Promise<void> {
    return this.#rescanOnFailure(this.snapshots.scan((deltas) => this.#logFound(deltas), thorough));
  }

  /** Within `inTurn`: logs what has changed at these paths, or hands it to `found`. */
  look(paths: string[], pin: boolean, found = (deltas: Delta[]) => this.#logFound(deltas)): Promise<void> {
    return this.#rescanOnFailure(this.snapshots.look(found, paths, pin));
  }

  /** Within `inTurn`: from now on, scans include the worktree that an agent works in. */
  cover({ roots }: Agent): Promise<void> {
    return this.#rescanOnFailure(this.snapshots.cover((deltas) => this.log({ by: 'outside', deltas }), roots[0]));
  }

  beginCommand(reach: Reach): void {
    this.#reaches.push(reach);
    if (this.#commands++ > this.#ended) return;
    this.snapshots.pulse();
    this.#pulse = setInterval(() => this.snapshots.pulse(), PULSE_MS).unref();
  }

  endCommand(reach: Reach): Promise<void> {
    if (++this.#ended === this.#commands) clearInterval(this.#pulse);
    this.snapshots.pulse();
    return this.inTurn(() => this.scan()).finally(() => {
      this.#ended--;
      this.#reaches.splice(this.#reaches.indexOf(reach), 1);
      if (!--this.#commands) this.#foreign.clear();
    });
  }

  /** What changes at these paths from now on is no command's, until `foreignWritten`. */
  foreignWriting(paths: string[]): void {
    if (this.commandRuns) for (const path of paths) this.#foreign.add(path);
  }

  async foreignWritten(paths: string[]): Promise<void> {
    this.foreignWriting(paths);
    try {
      if (this.commandRuns) await this.inTurn(() => this.look(paths, false));
    } finally {
      for (const path of paths) this.#foreign.delete(path);
    }
  }

  log(record: Omit<ChangeRecord, 'asOf'> & { asOf?: number }): void {
    const { log } = this.agent.conversation;
    const isEmpty = !record.deltas.length && !record.reviews && record.entry === undefined;
    if (isEmpty || log.closed) return;
    const message = record.by === 'agent' ? log.all.fold(activity).message : undefined;
    this.agent.record({ type: 'facts' }, changeFact.with({ message, ...record, asOf: record.asOf ?? this.#now }));
  }

  async close(): Promise<void> {
    if (this.#commands > this.#ended) this.snapshots.pulse();
    clearTimeout(this.#auditTimer);
    clearInterval(this.#pulse);
    this.snapshots.close();
    this.goOn();
    await this.#queue;
  }

  async #open(): Promise<void> {
    this.#audit ??= this.#now;
    try {
      await this.snapshots.open(() => this.records.flatMap(({ deltas }) => deltas));
    } catch (error) {
      this.off = `Checkpoints are off, so changes cannot be undone. ${messageOf(error)}`;
      throw new Error(this.off, { cause: error });
    }
  }

  async #rescanOnFailure(scanning: Promise<void>): Promise<void> {
    try {
      await scanning;
    } catch (error) {
      this.#audit ??= this.#now;
      throw error;
    }
  }

  #isCommands(path: string): boolean {
    if (!this.commandRuns) return this.snapshots.predatesPulse(path, this.#cut);
    if (!this.#reaches.some((reach) => !reach || reach === this.snapshots.worktreeOf(path))) return false;
    return !this.#isForeign(path) && (this.#commands > this.#ended || !this.snapshots.postdatesPulse(path));
  }

  #isForeign(path: string): boolean {
    return (
      this.#foreign.size > 0 && (this.#foreign.has(path) || (dirname(path) !== path && this.#isForeign(dirname(path))))
    );
  }

  #logFound(deltas: Delta[], asOf?: number): void {
    const { call } = this.agent.conversation.log.all.fold(activity);
    const commands = new Set(call ? deltas.filter(({ path }) => this.#isCommands(path)) : []);
    this.log({ by: 'agent', deltas: [...commands], asOf: call?.asOf, message: call?.message });
    this.log({ by: 'outside', deltas: deltas.filter((delta) => !commands.has(delta)), asOf });
  }
}
