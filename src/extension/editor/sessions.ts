import { setTimeout as sleep } from 'node:timers/promises';
import type * as vscode from 'vscode';
import { Locked } from '../adapters/store/lock';
import { type Session, compose } from '../compose';
import type { Host } from '../host';
import { Chat, type ChatListener } from '../view/chat';

const CURRENT = 'reins.conversation';
/** After a reload, the previous extension host may take a moment to let go. */
const HANDOVER_MS = 8000;

export interface OpenSession extends Session {
  host: Host;
  chat: Chat;
}

/** The conversations of this window: the one on show, and any that still work or wait out of sight. */
export class Sessions {
  readonly #open = new Map<string, OpenSession>();
  readonly #memory: vscode.Memento;
  readonly #host: () => Host | undefined;
  readonly #listener: ChatListener;
  current: OpenSession | undefined;

  /** `listener` hears of the conversation on show, and `reset` when another takes its place. */
  constructor(memory: vscode.Memento, host: () => Host | undefined, listener: ChatListener) {
    this.#memory = memory;
    this.#host = host;
    this.#listener = listener;
  }

  get all(): OpenSession[] {
    return [...this.#open.values()];
  }

  /** Opens the conversation that this window last showed. If that fails, a new one is on show and this throws. */
  async restore(): Promise<void> {
    const deadline = Date.now() + HANDOVER_MS;
    while (!this.current) {
      try {
        return this.show(this.#memory.get(CURRENT));
      } catch (error) {
        if (!(error instanceof Locked) || Date.now() > deadline) {
          this.show();
          throw error;
        }
        await sleep(100);
      }
    }
  }

  /** Shows the conversation `id`, or a new one. */
  show(id?: string): void {
    const previous = this.current;
    this.current = (id && this.#open.get(id)) || this.#start(id);
    this.#remember();
    this.#listener.reset();
    if (previous) this.#closeIfDone(previous);
  }

  /** Closes a conversation, and shows a new one if it was on show. */
  async close(id: string): Promise<void> {
    const session = this.#open.get(id);
    if (!session) return;
    session.conversation.lead.stop();
    await session.conversation.lead.idle();
    this.#open.delete(id);
    if (session === this.current) this.show();
    await session.conversation.close();
  }

  /** Opens the conversation on show again, for a workspace whose folders have changed. */
  async reopen(): Promise<void> {
    const session = this.current;
    await session?.conversation.lead.idle();
    if (session !== this.current) return;
    const id = this.#memory.get<string>(CURRENT);
    if (session) this.#open.delete(session.conversation.store.id);
    await session?.conversation.close();
    this.show(id);
  }

  async dispose(): Promise<void> {
    await Promise.all(this.all.map(({ conversation }) => conversation.close()));
  }

  #start(id: string | undefined): OpenSession | undefined {
    const host = this.#host();
    if (!host) return undefined;
    const session = compose(host, id);
    const { conversation } = session;
    const onShow = () => this.current?.conversation === conversation;
    const chat = new Chat(conversation, {
      patch: (patch, added) => {
        if (onShow()) this.#listener.patch(patch, added);
      },
      reset: () => {
        if (onShow()) this.#listener.reset();
      },
      changed: () => {
        if (onShow()) this.#remember();
        else queueMicrotask(() => this.#closeIfDone(open));
        this.#listener.changed();
      },
    });
    const open: OpenSession = { ...session, host, chat };
    this.#open.set(conversation.store.id, open);
    conversation.recover();
    return open;
  }

  /** A conversation is stored, and so can be found again, only once something was said in it. */
  #remember(): void {
    const { log, store } = this.current?.conversation ?? {};
    const id = log?.all.entries.some(({ type }) => type === 'queued') ? store?.id : undefined;
    if (id !== this.#memory.get(CURRENT)) void this.#memory.update(CURRENT, id);
  }

  #closeIfDone(session: OpenSession): void {
    const { conversation } = session;
    if (session === this.current || conversation.lead.running || this.#open.get(conversation.store.id) !== session)
      return;
    this.#open.delete(conversation.store.id);
    void conversation.close();
  }
}
