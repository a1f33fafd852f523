import { randomUUID } from 'node:crypto';
import pLimit from 'p-limit';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import { type Clock, type Schedule, type ScheduleStore, waitFor } from '../../core/schedules';
import { begin, isRunning, queuedRun, spentOn } from './runs';
import { cronTimes, dayOf, timing } from './times';
import { Timetable } from './timetable';

const DEFAULT_CAP_USD = 2;
const MAX_SCHEDULES = 100;
const MAX_PROMPT_LENGTH = 20_000;

/** Fires the schedules of one conversation, which only one process has open at a time. */
export class Scheduler {
  readonly lead: Agent;
  readonly clock: Clock;
  readonly timetable: Timetable;
  readonly #inOrder = pLimit(1);
  #cancel: (() => void) | undefined;

  constructor(lead: Agent, store: ScheduleStore, clock: Clock) {
    this.lead = lead;
    this.clock = clock;
    this.timetable = new Timetable(store);
  }

  get busy(): boolean {
    return this.timetable.holdsAny || this.#inOrder.activeCount > 0;
  }

  get own(): Schedule[] {
    return this.timetable
      .read()
      .schedules.filter(({ conversation }) => conversation === this.lead.conversation.store.id);
  }

  /** Checks a wish, and changes nothing. */
  async draft(when: string, prompt: string, cap = DEFAULT_CAP_USD): Promise<Schedule> {
    if (!prompt.trim()) throw new Error('The prompt is empty. Say what should be done at that time.');
    if (prompt.length > MAX_PROMPT_LENGTH) throw new Error(`A prompt may have ${MAX_PROMPT_LENGTH} characters.`);
    if (!(cap > 0)) throw new Error('The spending cap must be above 0.');
    if (this.timetable.read().schedules.length >= MAX_SCHEDULES)
      throw new Error(`There are ${MAX_SCHEDULES} schedules, which is the limit. Delete one first.`);
    return {
      version: 1,
      id: randomUUID().slice(0, 6),
      conversation: this.lead.conversation.store.id,
      prompt: this.lead.mask(prompt.trim()),
      ...(await timing(when.trim(), this.clock)),
      cap,
      spent: { day: '', today: 0, total: 0 },
    };
  }

  add(schedule: Schedule, durable: boolean): void {
    this.timetable.add(schedule, durable);
    this.check();
  }

  /** Changes come in order, so a run's cost is counted before the next one fires. */
  change(id: string, change: (schedule: Schedule) => Schedule | null): Promise<void> {
    return this.#inOrder(() => this.timetable.update(id, change));
  }

  /** Stops or, with null, deletes it. A prompt of its that is still queued goes too. */
  async end(id: string, paused: string | null): Promise<void> {
    await this.change(id, (schedule) => (paused === null ? null : { ...schedule, paused }));
    const queued = queuedRun(id, this.lead);
    if (queued) this.lead.inbox.withdraw(queued);
  }

  /** It goes on from now, and in this conversation. */
  async resume(id: string): Promise<void> {
    const { cron } = this.timetable.named(id);
    const times = cron ? await timing(cron, this.clock) : {};
    const conversation = this.lead.conversation.store.id;
    await this.change(id, (schedule) => ({ ...schedule, ...times, conversation, paused: undefined }));
    this.check();
  }

  /** Fires what is due, and waits for the rest. A run without a person leaves that to the editor. */
  check(): void {
    this.#cancel?.();
    const { attended, log } = this.lead.conversation;
    const own = attended && !log.closed ? this.own.filter(({ paused }) => !paused) : [];
    if (!own.length) return;
    const now = this.clock.now();
    this.#cancel = this.clock.after(waitFor(own, now), () => this.#checkSafely());
    for (const schedule of own.filter(({ next }) => next <= now)) {
      this.#inOrder(() => this.#fire(schedule)).catch((error: unknown) => this.warn(error));
    }
  }

  warn(error: unknown): void {
    if (!this.lead.conversation.log.closed)
      this.lead.notify({ level: 'warning', text: `A schedule failed: ${messageOf(error)}` });
  }

  async close(): Promise<void> {
    this.#cancel?.();
    await this.#inOrder(() => undefined);
  }

  #checkSafely(): void {
    try {
      this.check();
    } catch (error) {
      this.warn(error);
    }
  }

  /** The next time counts from now, so however many were missed, one run makes up for them. */
  async #fire({ id, cron, next: due }: Schedule): Promise<void> {
    const { lead, clock } = this;
    const { log, store } = lead.conversation;
    const after = cron
      ? await cronTimes(cron, clock).catch(async (error: unknown) => {
          await this.timetable.update(id, (schedule) => ({ ...schedule, paused: messageOf(error) }));
          throw error;
        })
      : undefined;
    let claimed: Schedule | undefined;
    await this.timetable.update(id, (schedule) => {
      if (schedule.next !== due || schedule.paused || schedule.conversation !== store.id || log.closed) return schedule;
      claimed = schedule;
      const next = after?.(clock.now());
      return next === undefined ? null : { ...schedule, next };
    });
    if (!claimed || log.closed) return;
    const allowance = claimed.cap - spentOn(dayOf(clock), claimed);
    if (queuedRun(id, lead)) lead.wake();
    else if (!isRunning(id, lead) && allowance > 0) begin(claimed, allowance, lead);
    this.check();
  }
}
