import { type Choices, LOG_VERSION } from '../../protocol/entries';
import { Agent } from './agent';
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

const turnIsOpen: Fold<boolean> = {
  initial: () => false,
  reduce: (open, { type }) =>
    ['input', 'reply', 'proposal'].includes(type) || (open && type !== 'end' && type !== 'rewind'),
};

/** What a host drives: commands go in here, and everything that happens comes out of `log`. */
export class Conversation {
  readonly log: Log;
  readonly lead: Agent;
  readonly approvals: Approvals;
  readonly store: ConversationStore;
  readonly model: ModelClient;
  readonly files: Files;
  readonly attended: boolean;
  readonly #defaults: Choices;
  #stopping = new AbortController();

  constructor({ store, roots, model, files, features, defaults, attended }: ConversationOptions) {
    this.store = store;
    this.model = model;
    this.files = files;
    this.attended = attended;
    this.#defaults = defaults;
    this.log = new Log(store);
    this.approvals = new Approvals(this.log);
    this.lead = new Agent(this, LEAD, roots, features);
    if (!this.log.all.entries.length) this.lead.record({ type: 'start', version: LOG_VERSION, roots: [...roots] });
  }

  get choices(): Choices {
    return { ...this.#defaults, ...this.log.all.fold(chosen) };
  }

  get busy(): boolean {
    return this.lead.running || this.lead.features.some((feature) => feature.busy?.());
  }

  choose(choices: Partial<Choices>): void {
    this.lead.record({ type: 'choices', choices });
  }

  /** Takes up where an earlier process stopped. A waiting approval waits again; nothing else runs unasked. */
  recover(): void {
    if (!this.lead.fold(turnIsOpen)) return;
    if (this.attended && this.approvals.pending.length) this.lead.wake();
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
    this.lead.stop();
  }

  /** Lets go without ending the turn, so that its approvals are still there for the next process. */
  async close(): Promise<void> {
    if (this.log.closed) return;
    await this.approvals.quiesce();
    this.log.close();
    this.stop();
    await Promise.all([this.lead.idle(), ...this.lead.features.map(async (feature) => feature.dispose?.())]);
  }
}
