import { basename } from 'node:path';
import { type AuditFilter, type ToTrace, type TraceState, filtered } from '../../protocol/trace';
import { readAhead } from '../adapters/store/log-file';
import { messageOf } from '../core/errors';
import type { Fold, Timeline } from '../core/log';
import type { Prices } from '../features/budget/prices';
import { audit } from './audit';
import { csvOf } from './csv';
import { detailOf } from './detail';
import { LogTail } from './log-tail';
import { type Trace, traceAt } from './spans';

export interface FeedOptions {
  /** The conversation's folder. */
  folder: string;
  prices: Prices;
  title(): string;
  post(message: ToTrace): void;
}

/** Keeps one view up to date with a conversation's log, sending only what has changed. */
export class TraceFeed {
  readonly #options: FeedOptions;
  readonly #tail: LogTail;
  readonly #trace: Fold<Trace>;
  /** What the view has, with the last entry that its spans and its audit rows reflect. Unset until it has loaded. */
  #shown: { timeline?: Timeline; state?: string; spans: number; audit?: number } | undefined;
  #loading = false;

  constructor(options: FeedOptions) {
    this.#options = options;
    this.#tail = new LogTail(options.folder);
    this.#trace = traceAt(options.prices);
  }

  /** The view has loaded, perhaps again. */
  ready(): void {
    this.#shown = { spans: 0 };
    this.refresh();
  }

  wantAudit(): void {
    if (this.#shown) this.#shown.audit ??= 0;
    this.refresh();
  }

  /** Does the first, long reading in slices, while the view loads. */
  async load(): Promise<void> {
    this.#loading = true;
    try {
      this.#tail.catchUp(await readAhead(this.#options.folder));
    } catch {
      // The refresh meets the same fault, and shows it.
    }
    this.#loading = false;
    this.refresh();
  }

  refresh(): void {
    if (this.#loading) return;
    try {
      this.#tail.catchUp();
      this.#send(this.#tail.timeline.fold(this.#trace));
    } catch (error) {
      if (!this.#shown || this.#shown.state === messageOf(error)) return;
      this.#shown.state = messageOf(error);
      this.#options.post({ type: 'failed', text: messageOf(error) });
    }
  }

  describe(id: number): void {
    const { timeline } = this.#tail;
    const span = timeline.fold(this.#trace).spans[id];
    if (span) this.#options.post({ type: 'detail', detail: detailOf(span, timeline.entries) });
  }

  csv(filter: AuditFilter): string {
    return csvOf(filtered(this.#tail.timeline.fold(audit).rows, filter));
  }

  #send({ spans, total }: Trace): void {
    const shown = this.#shown;
    if (!shown) return;
    const { timeline, damaged, hasWriter: live } = this.#tail;
    const { id: last = 0, at: lastAt = 0 } = timeline.entries.at(-1) ?? {};
    const conversation = basename(this.#options.folder);
    const [first] = timeline.entries;
    const roots = first?.type === 'start' ? first.roots : [];
    const state: TraceState = { conversation, roots, title: this.#options.title(), live, lastAt, damaged, total };
    const reset = shown.timeline !== timeline;
    const since = <Item extends { changed: number }>(items: Item[], had: number) =>
      had === last && !reset ? [] : items.filter(({ changed }) => reset || changed > had);
    const news = {
      spans: since(spans, shown.spans),
      audit: shown.audit === undefined ? [] : since(timeline.fold(audit).rows, shown.audit),
    };
    const now = {
      timeline,
      state: JSON.stringify(state),
      spans: last,
      audit: shown.audit === undefined ? undefined : last,
    };
    this.#shown = now;
    if (reset || now.state !== shown.state || now.spans !== shown.spans || now.audit !== shown.audit) {
      this.#options.post({ type: 'update', reset, state, ...news });
    }
  }
}
