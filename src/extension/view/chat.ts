import type { Entry } from '../../protocol/entries';
import type { ConversationState, RowPatch } from '../../protocol/panel';
import { children, nameOf } from '../core/children';
import type { Conversation } from '../core/conversation';
import { ChildProgress } from './children';
import { Projection } from './projection';
import type { RowList } from './row-list';

export interface ChatListener {
  patch(patch: RowPatch, added: boolean): void;
  /** An entry was logged, or the run paused, so the state may differ. */
  changed(): void;
  /** The conversation moved to another branch: every row may differ. */
  reset(): void;
}

/** Keeps the lead agent's rows in step with a conversation's log. */
export class Chat {
  readonly #conversation: Conversation;
  readonly #listener: ChatListener;
  readonly #usdOf: (agent: string) => number | null;
  /** The agents that wait to retry, by id. */
  readonly #retries = new Map<string, ConversationState['pause']>();
  #projection: Projection;
  #children!: ChildProgress;

  constructor(conversation: Conversation, usdOf: (agent: string) => number | null, listener: ChatListener) {
    this.#usdOf = usdOf;
    this.#conversation = conversation;
    this.#listener = listener;
    this.#projection = this.#project();
    const { log, lead } = conversation;
    log.listen({
      entry: (entry) => {
        if (entry.type === 'rewind') {
          this.#projection = this.#project();
          return listener.reset();
        }
        if (entry.agent === lead.id) this.#projection.take(entry);
        else this.#follow(entry, this.#projection);
        this.#showCards(this.#projection);
        listener.changed();
      },
      live: (event, agent) => {
        if (agent === lead.id) this.#projection.show(event);
        if (event.type !== 'waiting') return;
        if (event.until) this.#retries.set(agent, { text: event.text ?? '', until: event.until });
        else this.#retries.delete(agent);
        listener.changed();
      },
    });
  }

  get rows(): RowList {
    return this.#projection.rows;
  }

  get status(): ConversationState['status'] {
    const { working, approvals } = this.#conversation;
    return approvals.pending.length ? 'waiting' : working ? 'working' : 'idle';
  }

  get state(): ConversationState {
    const { todos } = this.#projection;
    const pause = this.#projection.pause ?? this.#retries.values().next().value ?? null;
    const queue = this.#conversation.lead.inbox.waiting.flatMap(({ id, input: { shown, later = false } }) =>
      shown ? { id, text: shown.text, chips: shown.chips, later } : [],
    );
    return { status: this.status, pause, todos, queue };
  }

  #follow(entry: Entry, projection: Projection): void {
    const { call, progress } = this.#children.take(entry) ?? {};
    if (call) projection.updateCall(call, { agent: progress });
  }

  #showCards(projection: Projection): void {
    const { log, approvals } = this.#conversation;
    projection.showCards(approvals.pending, (agent) => {
      const child = log.all.fold(children).get(agent);
      return child && nameOf(child);
    });
  }

  #project(): Projection {
    const { log, lead } = this.#conversation;
    const projection = new Projection(log.branch(lead.id).entries);
    this.#children = new ChildProgress(this.#conversation, this.#usdOf);
    for (const entry of log.all.entries) if (entry.agent !== lead.id) this.#follow(entry, projection);
    this.#showCards(projection);
    projection.rows.onPatch = (patch, added) => this.#listener.patch(patch, added);
    return projection;
  }
}
