import { type Choices, LOG_VERSION } from '../../protocol/entries';
import { Agent, type Identity } from './agent';
import type { Feature } from './feature';
import { Approvals } from './gate/approvals';
import { type Fold, Log } from './log';
import type { ModelClient } from './model';
import type { Roots } from './paths';
import type { ConversationStore, Files } from './ports';

export const LEAD = 'lead';

export interface ConversationOptions {
  store: ConversationStore;
  roots: Roots;
  model: ModelClient;
  /** The folder of Reins' own programs. */
  dist: string;
  files: Files;
  features: Feature[];
  /** They hold until the log says otherwise. */
  defaults: Choices;
  /** Whether a person can answer. Without one, what would ask is denied. */
  attended: boolean;
}

const chosen: Fold<Partial<Choices>> = {
  initial: () => ({}),
  reduce: (state, entry) => (entry.type === 'choices' ? { ...state, ...entry.choices } : state),
};

export const turnIsOpen: Fold<boolean> = {
  initial: () => false,
  reduce: (open, { type }) =>
    ['input', 'reply', 'call', 'proposal'].includes(type) || (open && type !== 'end' && type !== 'rewind'),
};

/** What a host drives: commands go in here, and everything that happens comes out of `log`. */
export class Conversation {
  readonly log: Log;
  readonly lead: Agent;
  /** The lead, and the children that this process has started or resumed. */
  readonly agents = new Map<string, Agent>();
  readonly approvals: Approvals;
  readonly store: ConversationStore;
  readonly model: ModelClient;
  readonly dist: string;
  readonly files: Files;
  /** It ends when a program that was answering goes away. */
  attended: boolean;
  readonly #defaults: Choices;
  readonly #waking = new Set<Promise<unknown>>();
  #stopping = new AbortController();
  #closing: Promise<void> | undefined;

  constructor({ store, roots, model, dist, files, features, defaults, attended }: ConversationOptions) {
    this.store = store;
    this.model = model;
    this.dist = dist;
    this.files = files;
    this.attended = attended;
    this.#defaults = defaults;
    this.log = new Log(store);
    this.approvals = new Approvals(this.log);
    this.lead = new Agent(this, features, { id: LEAD, roots });
    this.agents.set(LEAD, this.lead);
    if (!this.log.all.entries.length) this.lead.record({ type: 'start', version: LOG_VERSION, roots: [...roots] });
  }

  get choices(): Choices {
    return { ...this.#defaults, ...this.log.all.fold(chosen) };
  }

  get working(): boolean {
    return [...this.agents.values()].some(({ running }) => running);
  }

  get busy(): boolean {
    return this.working || this.lead.features.some((feature) => feature.busy?.());
  }

  /** A child has its parent's features, so the one gate judges it by the same rules. */
  adopt(identity: Identity & { parent: Agent }): Agent {
    const child = new Agent(this, identity.parent.features, identity);
    this.agents.set(child.id, child);
    return child;
  }

  /** Resolves once no agent is at work, or about to be woken. */
  async idle(): Promise<void> {
    while (this.working || this.#waking.size)
      await Promise.allSettled([...this.#waking, ...[...this.agents.values()].map((agent) => agent.idle())]);
  }

  /** Has `idle` wait for something short that may wake an agent, so that a headless run does not end just before. */
  waitFor(waking: Promise<unknown>): void {
    const forget = () => this.#waking.delete(waking);
    this.#waking.add(waking);
    waking.then(forget, forget);
  }

  choose(choices: Partial<Choices>): void {
    this.lead.record({ type: 'choices', choices });
  }

  /** Takes up where an earlier process stopped. A waiting approval waits again; nothing else runs unasked. */
  recover({ resume = this.attended } = {}): void {
    const resuming = resume && this.approvals.pending.length > 0;
    for (const feature of this.lead.features) feature.recover?.(this.lead, resuming);
    if (!this.lead.fold(turnIsOpen)) return;
    if (resuming) this.lead.wake();
    else this.lead.abandonTurn({ level: 'info', text: 'This turn was interrupted.', remedy: 'continue' });
  }

  /** Sends a person's words as they are. Hosts go through the composer, which knows commands and attachments. */
  send(text: string): void {
    this.lead.post({ from: 'person', content: [{ type: 'text', text }], shown: { text, chips: [] } });
  }

  /** Fires at the next Stop, for work that belongs to no turn yet. */
  get stopping(): AbortSignal {
    return this.#stopping.signal;
  }

  stop(): void {
    this.#stopping.abort();
    this.#stopping = new AbortController();
    for (const agent of this.agents.values()) agent.stop();
  }

  /** Lets go without ending the turn, so that its approvals are still there for the next process. */
  close(): Promise<void> {
    return (this.#closing ??= this.#close());
  }

  async #close(): Promise<void> {
    await Promise.allSettled(this.lead.features.map(async (feature) => feature.beforeClose?.(this.lead)));
    await this.approvals.quiesce();
    this.log.close();
    this.stop();
    await Promise.all([this.idle(), ...this.lead.features.map(async (feature) => feature.dispose?.())]);
  }
}
