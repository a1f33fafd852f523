// What a repository wants run with the person's own rights: hooks, servers and tools.
import type { Agent } from './agent';

export interface Trustee {
  /** What the person is shown. */
  label: string;
  /** All that decides what runs. When it changes, the person is asked again. */
  definition: unknown;
  /** Files whose content counts too: a sandboxed command could rewrite them, and they run outside. */
  scripts?: string[];
}

/** `changed`: it is new or different since the folder was trusted, and the person has not accepted that. */
export type Standing = 'trusted' | 'changed' | 'untrusted';

/** Pass all of a kind's items in each call, and make the first before the model can act, even with none. */
export interface Trust {
  /** Asks nobody. What the first call in a trusted folder sees is what the person trusted. */
  standings(kind: string, items: Trustee[]): Standing[];
  /** Asks about what has changed, once in a conversation. `kind` is a plural such as "hooks". */
  confirm(kind: string, items: Trustee[], agent: Agent, signal: AbortSignal): Promise<Standing[]>;
  accept(kind: string, items: Trustee[]): void;
}
