import type { Entry, Event, Facts, Live } from '../../protocol/entries';
import { messageOf } from './errors';
import type { ConversationStore } from './ports';

/** State derived from entries. `reduce` may change the state in place and return it. */
export interface Fold<State> {
  initial(): State;
  reduce(state: State, entry: Entry): State;
}

/** Entries in order, with each fold computed on demand from where it last stopped. */
export class Timeline {
  readonly #folded = new Map<Fold<unknown>, { state: unknown; next: number }>();
  readonly entries: Entry[];

  constructor(entries: Entry[] = []) {
    this.entries = entries;
  }

  fold<State>(fold: Fold<State>): State {
    let slot = this.#folded.get(fold);
    if (!slot) this.#folded.set(fold, (slot = { state: fold.initial(), next: 0 }));
    for (let entry; (entry = this.entries[slot.next]); slot.next++)
      slot.state = fold.reduce(slot.state as State, entry);
    return slot.state as State;
  }

  /** Frees what the folds hold. Each is computed again when it is next wanted. */
  forget(): void {
    this.#folded.clear();
  }
}

export interface LogListener {
  entry?(entry: Entry): void;
  live?(event: Live, agent: string): void;
}

type Storage = Pick<ConversationStore, 'entries' | 'append' | 'close'>;

/** The append-only record of a conversation, and its only state. */
export class Log {
  /** Everything that happened, abandoned branches included: for spending, audit and the inbox. */
  readonly all = new Timeline();
  readonly #byId = new Map<number, Entry>();
  readonly #branches = new Map<string, Timeline>();
  readonly #listeners = new Set<LogListener>();
  readonly #store: Storage;
  #unwritable = false;
  #closed = false;

  constructor(store: Storage) {
    this.#store = store;
    for (const entry of store.entries) this.#add(entry);
  }

  /** The entries that lead to an agent's latest one: what its model knows. */
  branch(agent: string): Timeline {
    let branch = this.#branches.get(agent);
    if (!branch) this.#branches.set(agent, (branch = new Timeline()));
    return branch;
  }

  append(agent: string, event: Event, more: { facts?: Facts; parent?: number | null } = {}): Entry {
    if (this.#closed) throw new Error('The conversation is closed.');
    const { facts, parent = this.branch(agent).entries.at(-1)?.id ?? null } = more;
    const id = (this.all.entries.at(-1)?.id ?? 0) + 1;
    const entry: Entry = { id, parent, agent, at: Date.now(), ...event, ...(facts && { facts }) };
    const trouble = this.#write(entry);
    this.#add(entry);
    for (const listener of this.#listeners) listener.entry?.(entry);
    if (trouble) this.append(agent, { type: 'notice', notice: { level: 'warning', text: trouble } });
    return entry;
  }

  show(agent: string, event: Live): void {
    for (const listener of this.#listeners) listener.live?.(event, agent);
  }

  /** Returns the function that stops listening. */
  listen(listener: LogListener): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  get closed(): boolean {
    return this.#closed;
  }

  close(): void {
    this.#closed = true;
    this.#listeners.clear();
    this.#store.close();
  }

  /** Returns what to tell the person when writing first fails. */
  #write(entry: Entry): string | undefined {
    const knownAlready = this.#unwritable;
    try {
      this.#store.append(entry);
      this.#unwritable = false;
      return undefined;
    } catch (error) {
      this.#unwritable = true;
      if (knownAlready) return undefined;
      return `The conversation cannot be saved (${messageOf(error)}). Reins keeps it in memory and saves it once it can.`;
    }
  }

  #add(entry: Entry): void {
    this.all.entries.push(entry);
    this.#byId.set(entry.id, entry);
    const { entries } = this.branch(entry.agent);
    const parentIsLost = entry.parent !== null && (entry.parent >= entry.id || !this.#byId.has(entry.parent));
    if (parentIsLost) entry.parent = entries.at(-1)?.id ?? null;
    if (entry.parent === (entries.at(-1)?.id ?? null)) entries.push(entry);
    else this.#branches.set(entry.agent, new Timeline(this.#ancestry(entry)));
  }

  #ancestry(entry: Entry): Entry[] {
    const chain: Entry[] = [];
    for (let at: Entry | undefined = entry; at; at = this.#byId.get(at.parent ?? -1)) chain.push(at);
    return chain.toReversed();
  }
}

/** A typed name for a feature's state in the log. The name and the shape are part of the stored format. */
export interface Fact<Value> {
  with(value: Value): Facts;
  of(entry: { facts?: Facts }): Value | undefined;
  latest: Fold<Value | undefined>;
}

export function defineFact<Value>(name: string): Fact<Value> {
  const of = (entry: { facts?: Facts }) => entry.facts?.[name] as Value | undefined;
  return {
    with: (value) => ({ [name]: value }),
    of,
    latest: { initial: () => undefined, reduce: (state, entry) => of(entry) ?? state },
  };
}
