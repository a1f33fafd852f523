import type { Schedule, ScheduleStore } from '../../core/schedules';

/** The project's durable schedules, and those that end with this window. */
export class Timetable {
  readonly #store: ScheduleStore;
  readonly #passing = new Map<string, Schedule>();

  constructor(store: ScheduleStore) {
    this.#store = store;
  }

  read(): { schedules: Schedule[]; problems: string[] } {
    const { schedules, problems } = this.#store.read();
    return { schedules: [...this.#passing.values(), ...schedules].toSorted((a, b) => a.next - b.next), problems };
  }

  named(id: string): Schedule {
    const schedule = this.read().schedules.find((each) => each.id === id);
    if (!schedule) throw new Error(`There is no schedule ${JSON.stringify(id)}.`);
    return schedule;
  }

  isDurable(id: string): boolean {
    return !this.#passing.has(id);
  }

  /** Whether one would be lost if the conversation closed. */
  get holdsAny(): boolean {
    return this.#passing.size > 0;
  }

  add(schedule: Schedule, durable: boolean): void {
    if (durable) this.#store.add(schedule);
    else this.#passing.set(schedule.id, schedule);
  }

  async update(id: string, change: (schedule: Schedule) => Schedule | null): Promise<void> {
    const passing = this.#passing.get(id);
    if (!passing) return this.#store.update(id, change);
    const changed = change(passing);
    if (changed) this.#passing.set(id, changed);
    else this.#passing.delete(id);
  }
}
