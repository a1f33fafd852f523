import type { Row, RowPatch } from '../../protocol/panel';

/** The most live output that a row keeps for a panel that loads later. */
const MAX_LIVE_LENGTH = 50_000;

/** The chat's rows in order. Each change is reported as a patch, and costs the same however many rows there are. */
export class RowList {
  readonly #ids: string[] = [];
  readonly #rows = new Map<string, Row>();
  onPatch: ((patch: RowPatch, added: boolean) => void) | undefined;

  get(id: string): Row | undefined {
    return this.#rows.get(id);
  }

  put(row: Row): void {
    const added = !this.#rows.has(row.id);
    if (added) this.#ids.push(row.id);
    this.#rows.set(row.id, row);
    this.onPatch?.({ op: 'put', row }, added);
  }

  append(id: string, text: string): void {
    const row = this.#rows.get(id);
    if (!row || !('text' in row)) return;
    const whole = row.text + text;
    const tooLong = row.kind === 'tool' && whole.length > 2 * MAX_LIVE_LENGTH;
    this.#rows.set(id, { ...row, text: tooLong ? whole.slice(-MAX_LIVE_LENGTH) : whole });
    this.onPatch?.({ op: 'append', id, text }, false);
  }

  remove(id: string): void {
    if (!this.#rows.delete(id)) return;
    this.#ids.splice(this.#ids.lastIndexOf(id), 1);
    this.onPatch?.({ op: 'remove', id }, false);
  }

  /** Up to `size` rows that end before the row `before`, or at the end, and how many come before those. */
  page(size: number, before?: string): { rows: Row[]; earlier: number } {
    const end = before === undefined ? this.#ids.length : Math.max(0, this.#ids.lastIndexOf(before));
    const earlier = Math.max(0, end - size);
    return { rows: this.#ids.slice(earlier, end).flatMap((id) => this.#rows.get(id) ?? []), earlier };
  }
}
