import type { Entry } from '../../protocol/entries';
import type { Action } from '../../protocol/pages';
import { type Fold, defineFact } from './log';
import type { Roots } from './paths';
import type { Role } from './role';
import { clip } from './text/clip';

/** How a child agent came to be. It is the fact on the child's first entry. */
export interface Birth {
  id: string;
  parent: string;
  role: Role;
  /** Its task, in a few words. */
  task: string;
  /** Without one, it works in its parent's folders. */
  worktree?: { name: string; roots: Roots };
  teammate?: Teammate;
}

/** A child of the lead that stays between its turns. */
export interface Teammate {
  name: string;
  /** It changes nothing until its plan is approved. */
  plans?: boolean;
  /** It takes only tasks that are kept for it, and retires when there is none. */
  temporary?: boolean;
}

/** A call of its parent has set a child to work, for the first time or again. */
export interface Assignment {
  call: string;
  /** The parent does not wait, and hears of the end through its inbox. */
  background: boolean;
}

export const born = defineFact<Birth>('born');
export const assigned = defineFact<Assignment>('assigned');

/** On an input that is no brief: what it is to the person, such as "From ada", and its text without the wrapper. */
export const mailed = defineFact<{ label: string; text?: string }>('mailed');
export const retired = defineFact<boolean>('retired');

export type Child = Birth & Partial<Assignment> & { retired?: boolean };

/** Every child of a conversation by id, with its latest assignment. Fold it over the whole log. */
export const children: Fold<Map<string, Child>> = {
  initial: () => new Map(),
  reduce(state: Map<string, Child>, entry: Entry) {
    const child: Child | undefined = born.of(entry) ?? state.get(entry.agent);
    if (child && entry.facts)
      state.set(child.id, { ...child, ...assigned.of(entry), retired: retired.of(entry) ?? child.retired });
    return state;
  },
};

export function nameOf({ role, task, teammate }: Birth): string {
  return `${teammate?.name ?? role.name}: ${task}`;
}

export function messageAction({ name }: Teammate): Action {
  return { label: 'Message', command: 'team', args: `say ${name}`, ask: `Your message to ${name}` };
}

export function checkedName(name: string): string {
  if (/^\p{L}[\p{L}\p{M}\p{N}_-]{0,39}$/u.test(name)) return name;
  const rule = 'A name starts with a letter, and has at most 40 letters, digits, "-" and "_".';
  throw new Error(`${JSON.stringify(clip(name, 60))} cannot be a name. ${rule}`);
}

export const sameName = (a: string | undefined, b: string | undefined) => a?.toLowerCase() === b?.toLowerCase();
