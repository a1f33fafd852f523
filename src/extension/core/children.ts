import type { Entry } from '../../protocol/entries';
import { type Fold, defineFact } from './log';
import type { Role } from './role';

/** How a child agent came to be. It is the fact on the child's first entry. */
export interface Birth {
  id: string;
  parent: string;
  role: Role;
  /** Its task, in a few words. */
  task: string;
}

/** A call of its parent has set a child to work, for the first time or again. */
export interface Assignment {
  call: string;
  /** The parent does not wait, and hears of the end through its inbox. */
  background: boolean;
}

export const born = defineFact<Birth>('born');
export const assigned = defineFact<Assignment>('assigned');

export type Child = Birth & Partial<Assignment>;

/** Every child of a conversation by id, with its latest assignment. Fold it over the whole log. */
export const children: Fold<Map<string, Child>> = {
  initial: () => new Map(),
  reduce(state: Map<string, Child>, entry: Entry) {
    const child = born.of(entry) ?? state.get(entry.agent);
    if (child && entry.facts) state.set(child.id, { ...child, ...assigned.of(entry) });
    return state;
  },
};

export function nameOf({ role, task }: Birth): string {
  return `${role.name}: ${task}`;
}
