// The list's items: one for each row, except that a run of reads and searches is one.
import type { Row } from '../../protocol/panel';
import type { Slot } from '../state/store';

export type Item = [Slot, ...Slot[]];

export const isSearch = (tool: string) => ['Grep', 'Glob', 'LSP'].includes(tool);

const isLook = (row: Row) => row.kind === 'tool' && (row.tool === 'Read' || isSearch(row.tool));

export function itemsOf(slots: readonly Slot[]): Item[] {
  const items: Item[] = [];
  /** The item of the run that is going on. Thinking after it joins once another look follows. */
  let run = -1;
  for (const slot of slots) {
    const row = slot.row.get();
    if (isLook(row) && run >= 0) items[run]!.push(...items.splice(run + 1).flat(), slot);
    else {
      items.push([slot]);
      if (row.kind !== 'thinking') run = isLook(row) ? items.length - 1 : -1;
    }
  }
  return items;
}

export const indexOfRow = (items: Item[], id: string | undefined) =>
  items.findIndex((item) => item.some((slot) => slot.id === id));

/** How many items left the front of the list, or as a negative number, came in there. */
export function shiftBetween(before: Item[], after: Item[]): number {
  const left = indexOfRow(before, after[0]?.[0].id);
  return left >= 0 ? left : -Math.max(0, indexOfRow(after, before[0]?.[0].id));
}
