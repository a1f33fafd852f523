import { createContext, useContext, useState } from 'react';
import type { PanelState } from '../../protocol/panel';
import { useCell } from './cell';
import { post } from './host';
import { createStore, type Answers, type Slot } from './store';

export const store = createStore(post);

/** For the screens, which are drawn only once the host's state has arrived. */
export function usePanel<Key extends keyof PanelState>(key: Key): PanelState[Key] {
  return useCell(store.state, (state) => state![key]);
}

export function useAnswer<Type extends keyof Answers>(type: Type): Answers[Type] {
  return useCell(store.answers, (answers) => answers[type]);
}

export const SlotContext = createContext<Pick<Slot, 'id' | 'kept'> | null>(null);

/** Like `useState`, but the value lasts as long as the row, also while that is scrolled out of the list. */
export function useKept<T>(key: string, initial: T): [T, (value: T) => void] {
  const { kept } = useContext(SlotContext)!;
  const [value, setValue] = useState(() => (kept.has(key) ? (kept.get(key) as T) : initial));
  return [
    value,
    (next) => {
      kept.set(key, next);
      setValue(next);
    },
  ];
}
