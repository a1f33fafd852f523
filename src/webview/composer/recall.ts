import { useRef, type KeyboardEvent } from 'react';
import { store } from '../state/panel';
import { save, saved } from '../state/saved';
import type { TextBox } from '../ui/text-input';

const KEPT_PROMPTS = 50;
/** The kept prompts are saved with each key, so long ones are recalled from their conversation only. */
const MAX_KEPT_LENGTH = 1000;

export function remember(text: string): void {
  if (!text || text.length > MAX_KEPT_LENGTH) return;
  save({ prompts: [...(saved().prompts ?? []).filter((each) => each !== text), text].slice(-KEPT_PROMPTS) });
}

/** Newest first: the last one sent, which may be queued or a command, then this conversation's, then the others. */
function earlierPrompts(): string[] {
  const kept = (saved().prompts ?? []).toReversed();
  const rows = store.list.get().slots.map((slot) => slot.row.get());
  const here = rows.flatMap((row) => (row.kind === 'user' && row.text) || []).reverse();
  const ordered = here.length > 0 && !kept.includes(here[0]!) ? [...here, ...kept] : [...kept, ...here];
  return [...new Set(ordered)];
}

/** Up and Down walk through earlier prompts, from an empty box and for as long as the text is left as it was. */
export function useRecall(show: (text: string) => void) {
  const walk = useRef({ texts: [''], at: 0 });
  return ({ key, shiftKey, altKey, ctrlKey, metaKey, currentTarget }: KeyboardEvent): boolean => {
    const by = { ArrowUp: 1, ArrowDown: -1 }[key];
    if (!by || shiftKey || altKey || ctrlKey || metaKey) return false;
    const { value, selectionStart } = currentTarget as TextBox;
    if (value === '') walk.current = { texts: ['', ...earlierPrompts()], at: 0 };
    const { texts, at } = walk.current;
    const passed = by > 0 ? value.slice(0, selectionStart) : value.slice(selectionStart);
    if (value !== texts[at] || passed.includes('\n') || texts[at + by] === undefined) return false;
    walk.current.at += by;
    show(texts[at + by]!);
    return true;
  };
}
