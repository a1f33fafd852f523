import type { ConversationState, RowPatch } from '../../protocol/panel';
import type { Conversation } from '../core/conversation';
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
  #projection: Projection;

  constructor(conversation: Conversation, listener: ChatListener) {
    this.#conversation = conversation;
    this.#listener = listener;
    this.#projection = this.#project();
    const { log, lead, approvals } = conversation;
    log.listen({
      entry: (entry) => {
        if (entry.type === 'rewind') {
          this.#projection = this.#project();
          return listener.reset();
        }
        if (entry.agent === lead.id) this.#projection.take(entry);
        this.#projection.showCards(approvals.pending);
        listener.changed();
      },
      live: (event, agent) => {
        if (agent === lead.id) this.#projection.show(event);
        if (event.type === 'waiting') listener.changed();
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
    const { todos, pause } = this.#projection;
    const queue = this.#conversation.lead.inbox.waiting.flatMap(({ id, input: { shown, later = false } }) =>
      shown ? { id, text: shown.text, chips: shown.chips, later } : [],
    );
    return { status: this.status, pause, todos, queue };
  }

  #project(): Projection {
    const { log, lead, approvals } = this.#conversation;
    const projection = new Projection(log.branch(lead.id).entries);
    projection.showCards(approvals.pending);
    projection.rows.onPatch = (patch, added) => this.#listener.patch(patch, added);
    return projection;
  }
}
