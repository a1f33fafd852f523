import type { ChangedFile, PastAction } from '../../../protocol/undo';
import type { Session } from '../../compose';
import { report } from '../report';

/** Gathers a burst of edits or keys into one look. */
const SETTLE_MS = 60;

export interface ChangesState {
  changes: ChangedFile[];
  lastAction: PastAction | null;
}

/** One conversation's unreviewed changes, as last worked out. */
export class Watched {
  readonly session: Session;
  state: ChangesState = { changes: [], lastAction: null };
  /** Every file that has been listed, since an edit by hand can end a review and its undo bring it back. */
  readonly paths = new Set<string>();
  readonly #refreshed: (differs: boolean) => Promise<void>;
  readonly #stopListening: () => void;
  #timer: NodeJS.Timeout | undefined;
  #queue = Promise.resolve();
  #due = false;
  #disposed = false;

  constructor(session: Session, refreshed: (differs: boolean) => Promise<void>) {
    this.session = session;
    this.#refreshed = refreshed;
    this.#stopListening = session.undo.changes.onChange(() => this.refreshSoon());
    this.refreshSoon();
  }

  get id(): string {
    return this.session.conversation.store.id;
  }

  refreshSoon(): void {
    this.#timer ??= setTimeout(() => void this.refresh(), SETTLE_MS);
  }

  /** Resolves once a look that began after the call has ended. */
  refresh(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (!this.#due) this.#queue = this.#queue.then(() => this.#look()).catch(report);
    this.#due = true;
    return this.#queue;
  }

  dispose(): void {
    this.#disposed = true;
    clearTimeout(this.#timer);
    this.#stopListening();
  }

  async #look(): Promise<void> {
    this.#due = false;
    if (this.#disposed) return;
    const { changes } = this.session.undo;
    const state = { changes: await changes.list(), lastAction: changes.lastAction() ?? null };
    if (this.#disposed) return;
    const differs = JSON.stringify(state) !== JSON.stringify(this.state);
    if (differs) this.state = state;
    for (const { path } of state.changes) this.paths.add(path);
    await this.#refreshed(differs);
  }
}
