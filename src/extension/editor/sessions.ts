import { setTimeout as sleep } from 'node:timers/promises';
import type { RowPatch } from '../../protocol/panel';
import { isWorthKeeping } from '../adapters/store/conversation-store';
import { Locked } from '../adapters/store/lock';
import { type ReadAhead, readAhead } from '../adapters/store/log-file';
import { projectFolder, storedFolder } from '../adapters/store/project';
import { type Session, compose } from '../compose';
import type { Host } from '../host';
import { Chat } from '../view/chat';

/** After a reload, the previous extension host may take a moment to let go. */
const HANDOVER_MS = 8000;

export interface OpenSession extends Session {
  host: Host;
  chat: Chat;
}

export interface SessionListener {
  patch(session: OpenSession, patch: RowPatch, added: boolean): void;
  changed(session: OpenSession): void;
  reset(session: OpenSession): void;
}

/** The conversations of this window: those on show, and any that still work or wait out of sight. */
export class Sessions {
  readonly #open = new Map<string, OpenSession>();
  /** Each holds its lock until it has closed, which a hook may delay. */
  readonly #closing = new Map<string, Promise<void>>();
  readonly #host: () => Host | undefined;
  readonly #listener: SessionListener;
  /** The window is closing or reloading. */
  disposed = false;

  constructor(host: () => Host | undefined, listener: SessionListener) {
    this.#host = host;
    this.#listener = listener;
  }

  get all(): OpenSession[] {
    return [...this.#open.values()];
  }

  get(id: string): OpenSession | undefined {
    return this.#open.get(id);
  }

  /** The conversation `id`, or a new one. Undefined when no folder is open. */
  open(id?: string, ahead?: ReadAhead): OpenSession | undefined {
    const known = id && this.#open.get(id);
    const host = known ? undefined : this.#host();
    if (!host) return known || undefined;
    const composed = compose(host, id, ahead);
    const changed = () => this.#listener.changed(session);
    const chat = new Chat(composed.conversation, composed.endurance.usdOf, {
      patch: (patch, added) => this.#listener.patch(session, patch, added),
      reset: () => this.#listener.reset(session),
      changed,
    });
    const session: OpenSession = { ...composed, host, chat };
    this.#open.set(session.conversation.store.id, session);
    session.conversation.recover();
    return session;
  }

  /** Opens a stored conversation. However long it is, the other extensions go on while it is read. */
  async load(id: string): Promise<OpenSession | undefined> {
    await this.released(id);
    const host = this.#open.has(id) ? undefined : this.#host();
    const ahead = host && (await readAhead(storedFolder(projectFolder(host.home, host.roots[0]), id)));
    return this.disposed ? undefined : this.open(id, ahead);
  }

  /** Opens a conversation that this window had open before a reload. */
  async reclaim(id: string): Promise<OpenSession | undefined> {
    for (const deadline = Date.now() + HANDOVER_MS; ; await sleep(100)) {
      try {
        return await this.load(id);
      } catch (error) {
        if (!(error instanceof Locked) || Date.now() > deadline) throw error;
      }
    }
  }

  /** Lets go of a conversation as it is. An approval that waits in it waits again when it is next opened. */
  async close({ conversation }: OpenSession): Promise<void> {
    const { id } = conversation.store;
    if (this.#open.get(id)?.conversation !== conversation) return conversation.close();
    this.#open.delete(id);
    const closed = conversation.close().finally(() => this.#closing.delete(id));
    this.#closing.set(id, closed);
    await closed;
  }

  /** Resolves once the conversation, if it is closing, can be opened again. */
  async released(id: string): Promise<void> {
    await Promise.allSettled([this.#closing.get(id)]);
  }

  async dispose(): Promise<void> {
    this.disposed = true;
    await Promise.all([...this.#closing.values(), ...this.all.map((session) => this.close(session))]);
  }
}

/** A conversation is stored, and so can be found again, only once something was said or done in it. */
export function storedId({ conversation: { log, store } }: Session): string | undefined {
  return log.all.entries.some(isWorthKeeping) ? store.id : undefined;
}
