import { setImmediate as breathe } from 'node:timers/promises';
import type { Row, RowPatch } from '../../protocol/panel';

/** The most live output that a row keeps for a panel that loads later. */
const MAX_LIVE_LENGTH = 50_000;
const MAX_PAGE_SIZE = 400;
const SLICE_MS = 5;

/** The chat's rows in order. Each change is reported as a patch, and costs the same however many rows there are. */
export class RowList {
  readonly #ids: string[] = [];
  readonly #rows = new Map<string, Row | (() => Row)>();
  #searches = 0;
  onPatch: ((patch: RowPatch, added: boolean) => void) | undefined;

  get(id: string): Row | undefined {
    const row = this.#rows.get(id);
    return typeof row === 'function' ? row() : row;
  }

  put(row: Row): void {
    this.#set(row.id, row);
  }

  /** A row that is made whenever it is wanted, so that its text is in memory only while the log keeps it there. */
  putLazily(id: string, make: () => Row): void {
    this.#set(id, make);
  }

  #set(id: string, row: Row | (() => Row)): void {
    const added = !this.#rows.has(id);
    if (added) this.#ids.push(id);
    this.#rows.set(id, row);
    this.onPatch?.({ op: 'put', row: typeof row === 'function' ? row() : row }, added);
  }

  append(id: string, text: string): void {
    const row = this.get(id);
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

  /** The ids of the rows that hold `query` in any case, oldest first. Undefined when a later search has taken over. */
  async find(query: string): Promise<string[] | undefined> {
    const [wanted, search] = [query.toLowerCase(), ++this.#searches];
    const found: string[] = [];
    let sliceEnd = performance.now() + SLICE_MS;
    for (const id of wanted ? this.#ids.slice() : []) {
      const row = this.get(id);
      if (row && textOf(row).toLowerCase().includes(wanted)) found.push(id);
      if (performance.now() < sliceEnd) continue;
      await breathe();
      if (search !== this.#searches) return undefined;
      sliceEnd = performance.now() + SLICE_MS;
    }
    return found;
  }

  /**
   * The `size` rows that end before the row `before`, or at the end, and how many come before those. With `through`,
   * there are more, towards that row: the panel asks again until it has it.
   */
  page(size: number, before?: string, through?: string): { rows: Row[]; earlier: number } {
    const end = before === undefined ? this.#ids.length : Math.max(0, this.#ids.lastIndexOf(before));
    const reach = through === undefined ? -1 : this.#ids.indexOf(through);
    const earlier = Math.max(0, end - Math.max(size, MAX_PAGE_SIZE), Math.min(end - size, reach < 0 ? end : reach));
    return { rows: this.#ids.slice(earlier, end).flatMap((id) => this.get(id) ?? []), earlier };
  }
}

function textOf(row: Row): string {
  if (row.kind === 'tool') return `${row.subject}\n${row.text}`;
  if (row.kind === 'notice') return `${row.notice.text}\n${row.notice.detail ?? ''}`;
  return 'text' in row ? row.text : '';
}
