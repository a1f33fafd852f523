import { useSyncExternalStore } from 'react';

/** One value that components can watch, so that a change renders only those that show it. */
export interface Cell<T> {
  get: () => T;
  set: (value: T) => void;
  subscribe: (listener: () => void) => () => void;
}

export function cell<T>(initial: T): Cell<T> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      if (Object.is(value, current)) return;
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** `select` must return a part of the value or a primitive, never a new object. */
export function useCell<T>(source: Cell<T>): T;
export function useCell<T, Part>(source: Cell<T>, select: (value: T) => Part): Part;
export function useCell<T>(source: Cell<T>, select = (value: T): unknown => value) {
  return useSyncExternalStore(source.subscribe, () => select(source.get()));
}
