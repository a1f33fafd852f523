import type { EntryOf, Input } from '../../protocol/entries';
import type { Fold, Log } from './log';

/** Folded over the whole log, so that a rewind does not bring a delivered message back. */
const undelivered: Fold<Map<number, EntryOf<'queued'>>> = {
  initial: () => new Map(),
  reduce(state, entry) {
    if (entry.type === 'queued') state.set(entry.id, entry);
    else if (entry.type === 'input' || entry.type === 'withdrawn') state.delete(entry.queued);
    return state;
  },
};

/** The entry at which each agent last ended a turn. */
const lastEnds: Fold<Map<string, number>> = {
  initial: () => new Map(),
  reduce: (ends, entry) => (entry.type === 'end' ? ends.set(entry.agent, entry.id) : ends),
};

/** Everything that an agent is told arrives here, and reaches the model between steps. */
export class Inbox {
  readonly #log: Log;
  readonly #agent: string;

  constructor(log: Log, agent: string) {
    this.#log = log;
    this.#agent = agent;
  }

  get waiting(): EntryOf<'queued'>[] {
    return [...this.#log.all.fold(undelivered).values()].filter((entry) => entry.agent === this.#agent);
  }

  /** What the next step delivers. */
  get due(): EntryOf<'queued'>[] {
    const lastEnd = this.#log.all.fold(lastEnds).get(this.#agent) ?? 0;
    return this.waiting.filter(({ id, input }) => !input.later || id < lastEnd);
  }

  get wantsReply(): boolean {
    return this.due.some((entry) => !entry.input.quiet);
  }

  add(input: Input): void {
    this.#log.append(this.#agent, { type: 'queued', input });
  }

  withdraw(queued: number): void {
    if (this.waiting.some((entry) => entry.id === queued)) this.#log.append(this.#agent, { type: 'withdrawn', queued });
  }

  /** News goes first, so that the person's words are the last that the model reads. */
  deliver(): void {
    const inOrder = this.due.toSorted((a, b) => Number(!a.input.quiet) - Number(!b.input.quiet));
    for (const { id, input } of inOrder) {
      const { facts, later: _, ...rest } = input;
      this.#log.append(this.#agent, { type: 'input', queued: id, input: rest }, { facts });
    }
  }
}
