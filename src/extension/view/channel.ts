import type { HostMessage, PanelState, RowPatch } from '../../protocol/panel';
import type { RowList } from './row-list';

const PAGE_SIZE = 100;
const FRAME_MS = 16;
/** A command can print far more in a frame than a panel could show. */
const MAX_APPEND_LENGTH = 100_000;

export interface PanelSource {
  rows(): RowList | undefined;
  state(): PanelState;
}

/** Sends one panel what has changed, at most once a frame. */
export class Channel {
  readonly #post: (message: HostMessage) => void;
  readonly #source: PanelSource;
  /** The rows that the panel has. Changes to earlier ones wait until it asks for them. */
  readonly #loaded = new Set<string>();
  /** Each part of the state as it was last sent. */
  readonly #sent = new Map<string, string>();
  #patches: RowPatch[] = [];
  #stateMayDiffer = false;
  #serial = 0;
  #timer: NodeJS.Timeout | undefined;
  #flushedAt = 0;

  constructor(post: (message: HostMessage) => void, source: PanelSource) {
    this.#post = post;
    this.#source = source;
  }

  reset(): void {
    const { rows, earlier } = this.#source.rows()?.page(PAGE_SIZE) ?? { rows: [], earlier: 0 };
    const state = this.#source.state();
    this.#patches = [];
    this.#loaded.clear();
    for (const { id } of rows) this.#loaded.add(id);
    this.#difference(state);
    this.#post({ type: 'reset', serial: ++this.#serial, rows, earlier, state });
  }

  loadEarlier(before: string, through?: string): void {
    const { rows, earlier } = this.#source.rows()?.page(PAGE_SIZE, before, through) ?? { rows: [], earlier: 0 };
    for (const { id } of rows) this.#loaded.add(id);
    this.#post({ type: 'earlier', rows, earlier });
  }

  patch(patch: RowPatch, added: boolean): void {
    const id = patch.op === 'put' ? patch.row.id : patch.id;
    if (added) this.#loaded.add(id);
    if (!this.#loaded.has(id)) return;
    if (patch.op === 'remove') this.#loaded.delete(id);
    const last = this.#patches.at(-1);
    if (patch.op === 'append' && last?.op === 'append' && last.id === id)
      last.text = (last.text + patch.text).slice(-MAX_APPEND_LENGTH);
    else if (patch.op === 'put' && last?.op === 'put' && last.row.id === id) last.row = patch.row;
    else this.#patches.push({ ...patch });
    this.#schedule();
  }

  stateChanged(): void {
    this.#stateMayDiffer = true;
    this.#schedule();
  }

  dispose(): void {
    clearTimeout(this.#timer);
  }

  #schedule(): void {
    this.#timer ??= setTimeout(() => this.#flush(), Math.max(0, this.#flushedAt + FRAME_MS - performance.now()));
  }

  #flush(): void {
    this.#timer = undefined;
    this.#flushedAt = performance.now();
    const state = this.#stateMayDiffer ? this.#difference(this.#source.state()) : undefined;
    this.#stateMayDiffer = false;
    if (!this.#patches.length && !state) return;
    this.#post({ type: 'update', serial: ++this.#serial, patches: this.#patches, state });
    this.#patches = [];
  }

  #difference(state: PanelState): Partial<PanelState> | undefined {
    const changed = Object.entries(state).filter(([key, value]) => {
      const text = JSON.stringify(value);
      return this.#sent.get(key) !== text && this.#sent.set(key, text);
    });
    return changed.length ? Object.fromEntries(changed) : undefined;
  }
}
