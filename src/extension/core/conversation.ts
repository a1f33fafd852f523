import { type Attachment as Any, chipOf } from '../../protocol/attachments';
import { type Choices, LOG_VERSION } from '../../protocol/entries';
import type { Content } from '../../protocol/wire';
import { Agent } from './agent';
import type { Feature } from './feature';
import { Approvals } from './gate/approvals';
import { type Fold, Log } from './log';
import type { ModelClient } from './model';
import { type Roots, realPath, shortPath } from './paths';
import type { ConversationStore, Files } from './ports';

type Attachment = Extract<Any, { kind: 'selection' }>;

export const LEAD = 'lead';

/** About a quarter of a million tokens. */
export const MAX_MESSAGE_LENGTH = 1_000_000;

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

  choose(choices: Partial<Choices>): void {
    this.lead.record({ type: 'choices', choices });
  }

  /** Takes up where an earlier process stopped. A waiting approval waits again; nothing else runs unasked. */
  recover(): void {
    if (!this.lead.fold(turnIsOpen)) return;
    if (this.attended && this.approvals.pending.length) this.lead.wake();
    else this.lead.abandonTurn({ level: 'info', text: 'This turn was interrupted.', remedy: 'continue' });
  }

  /** Throws, and logs nothing, when the message cannot be sent. */
  send(text: string, attachments: Attachment[] = []): void {
    const content: Content[] = [...attachments.map((each) => this.#quote(each)), text].map((part) => ({
      type: 'text',
      text: part,
    }));
    const length = attachments.reduce((sum, each) => sum + each.text.length, text.length);
    if (!text.trim() && !attachments.length) throw new Error('The message is empty.');
    if (length > MAX_MESSAGE_LENGTH) {
      throw new Error(
        `The message has ${length} characters, and the limit is ${MAX_MESSAGE_LENGTH}. Save it as a file and name that.`,
      );
    }
    this.lead.post({ from: 'person', content, shown: { text, chips: attachments.map(chipOf) } });
  }

  /** Lets go without ending the turn, so that its approvals are still there for the next process. */
  async close(): Promise<void> {
    if (this.log.closed) return;
    await this.approvals.quiesce();
    this.log.close();
    this.lead.stop();
    await Promise.all([this.lead.idle(), ...this.lead.features.map(async (feature) => feature.dispose?.())]);
  }

  #quote({ path, startLine, endLine, text }: Attachment): string {
    const name = shortPath(path, this.lead.roots);
    const { verdict, reason } = this.lead.judgeRead(realPath(path));
    if (verdict === 'deny') throw new Error(`${name} cannot be shared. ${reason}`);
    return `<selection file=${JSON.stringify(name)} lines="${startLine}-${endLine}">\n${text}\n</selection>`;
  }
}
