// The panel's copy of what the host shows. Each row is a cell of its own, so a delta touches one row and no list.
import type { Card, HostMessage, PanelMessage, PanelState, Row, RowPatch } from '../../protocol/panel';
import { cell, type Cell } from './cell';

/** Characters of a running tool's output that are kept. The result replaces them. */
export const LIVE_OUTPUT_LIMIT = 64_000;

export const SHED_AFTER_ROWS = 300;

export interface Slot {
  id: string;
  row: Cell<Row>;
  /** What the person did in the row (unfolded it, typed a note), which must outlast its element. */
  kept: Map<string, unknown>;
}

interface RowList {
  slots: readonly Slot[];
  /** How many rows the host holds before these. */
  earlier: number;
  /** How many rows were put in front in this generation. */
  prepended: number;
  /** Rises with each reset that shows other rows. After any other, the scroll position and the focus stay. */
  generation: number;
}

/** The host's latest answer to each kind of question. */
export type Answers = { [Message in HostMessage as Message['type']]?: Message };

function appended(row: Row, text: string): Row {
  if (!('text' in row)) return row;
  const whole = row.text + text;
  // Cutting only at twice the limit keeps the cost of a delta constant on average.
  const cut = row.kind === 'tool' && whole.length > 2 * LIVE_OUTPUT_LIMIT;
  return { ...row, text: cut ? whole.slice(-LIVE_OUTPUT_LIMIT).toWellFormed() : whole };
}

export function createStore(post: (message: PanelMessage) => void) {
  const state = cell<PanelState | null>(null);
  const list = cell<RowList>({ slots: [], earlier: 0, prepended: 0, generation: 0 });
  const cards = cell<readonly Card[]>([]);
  const answers = cell<Answers>({});
  let byId = new Map<string, Slot>();
  /** Null while a reset is awaited. */
  let serial: number | null = null;
  let loadingEarlier = false;
  let addedSinceReset = 0;

  function adopt(row: Row, kept = new Map<string, unknown>()): Slot {
    const slot = { id: row.id, row: cell(row), kept };
    byId.set(row.id, slot);
    return slot;
  }

  function resync() {
    serial = null;
    post({ type: 'ready' });
  }

  function collectCards() {
    const rows = list.get().slots.map((slot) => slot.row.get());
    cards.set(rows.filter((row) => row.kind === 'card').map((row) => row.card));
  }

  function applyPatches(patches: RowPatch[]) {
    let copy: Slot[] | undefined;
    const slots = () => (copy ??= [...list.get().slots]);
    let cardsChanged = false;
    for (const patch of patches) {
      const slot = byId.get(patch.op === 'put' ? patch.row.id : patch.id);
      if (patch.op === 'put') {
        cardsChanged ||= patch.row.kind === 'card' || slot?.row.get().kind === 'card';
        if (slot) slot.row.set(patch.row);
        else {
          slots().push(adopt(patch.row));
          addedSinceReset++;
        }
      } else if (slot && patch.op === 'append') {
        slot.row.set(appended(slot.row.get(), patch.text));
      } else if (slot) {
        slots().splice(slots().lastIndexOf(slot), 1);
        byId.delete(slot.id);
        cardsChanged ||= slot.row.get().kind === 'card';
      }
    }
    if (copy) list.set({ ...list.get(), slots: copy });
    if (cardsChanged) collectCards();
    if (copy?.length === 0 && list.get().earlier > 0) resync();
  }

  function receive(message: HostMessage) {
    switch (message.type) {
      case 'reset': {
        // Ids repeat across conversations, so only a reset that the panel asked for shows the same rows again.
        const before = serial === null ? byId : new Map<string, Slot>();
        byId = new Map();
        serial = message.serial;
        loadingEarlier = false;
        addedSinceReset = 0;
        const slots = message.rows.map((row) => adopt(row, before.get(row.id)?.kept));
        const { slots: old, prepended, generation } = list.get();
        const start = old.findIndex((slot) => slot.kept === slots[0]?.kept);
        const place =
          start < 0 ? { prepended: 0, generation: generation + 1 } : { prepended: prepended - start, generation };
        list.set({ slots, earlier: message.earlier, ...place });
        collectCards();
        return state.set(message.state);
      }
      case 'update':
        if (serial === null) return;
        if (message.serial !== serial + 1) return resync();
        serial = message.serial;
        applyPatches(message.patches);
        if (message.state) state.set({ ...state.get()!, ...message.state });
        return;
      case 'earlier': {
        // An answer to a request from before the last reset belongs to another list.
        if (!loadingEarlier) return;
        loadingEarlier = false;
        const added = message.rows.filter((row) => !byId.has(row.id)).map((row) => adopt(row));
        const { slots, prepended, generation } = list.get();
        list.set({
          slots: [...added, ...slots],
          earlier: message.earlier,
          prepended: prepended + added.length,
          generation,
        });
        return collectCards();
      }
      case 'permissions':
        // A tried command was judged by the rules as they were.
        return answers.set({ ...answers.get(), permissions: message, tried: undefined });
      default:
        answers.set({ ...answers.get(), [message.type]: message });
    }
  }

  /** One page, or with `through` all the way back to that row. */
  function loadEarlier(through?: string) {
    const { slots, earlier } = list.get();
    if (loadingEarlier || earlier === 0 || !slots[0]) return;
    loadingEarlier = true;
    post({ type: 'loadEarlier', before: slots[0].id, through });
  }

  /** Trades a list that has grown long for the host's last page, so that memory does not grow with a run. */
  function shed() {
    if (serial !== null && addedSinceReset > SHED_AFTER_ROWS) resync();
  }

  return { state, list, cards, answers, receive, loadEarlier, shed };
}
