// Prompts that go into a conversation at set times.
import { defineFact } from './log';

export interface Schedule {
  version: 1;
  id: string;
  /** The conversation that its prompt goes into. */
  conversation: string;
  prompt: string;
  /** Without it, the schedule fires once. */
  cron?: string;
  /** When it is next due, in milliseconds since 1970. */
  next: number;
  /** The most dollars that its runs may cost in a day. */
  cap: number;
  /** Why it does not fire. */
  paused?: string;
  spent: { day: string; today: number; total: number };
  /** Its latest run: the entry that began it, what of its cost is counted, and how it ended. */
  last?: { entry: number; at: number; usd: number; outcome: string; reply: string };
}

/** On the message that a schedule sends. `allowance`: what its cap had left. */
export const scheduled = defineFact<{ id: string; allowance: number }>('scheduled');

export interface ScheduleStore {
  /** `problems` names each file that cannot be read. */
  read(): { schedules: Schedule[]; problems: string[] };
  add(schedule: Schedule): void;
  /** Changes it, or with null removes it, while no other process can. Nothing happens if it is gone. */
  update(id: string, change: (schedule: Schedule) => Schedule | null): Promise<void>;
}

export interface Clock {
  now(): number;
  /** Returns the function that cancels it. */
  after(ms: number, work: () => void): () => void;
  /** Without it, the system's. */
  timeZone?: string;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  after(ms, work) {
    const timer = setTimeout(work, ms).unref();
    return () => clearTimeout(timer);
  },
};

/** A timer stands still while the machine sleeps, and another window may change a schedule. So none waits longer. */
const LONGEST_WAIT_MS = 60_000;

/** How long to wait before looking at these again. One that is overdue could not be fired just now. */
export function waitFor(schedules: Schedule[], now: number): number {
  const waits = schedules.flatMap(({ next, paused }) => (paused || next <= now ? [] : next - now));
  return Math.min(LONGEST_WAIT_MS, ...waits);
}
