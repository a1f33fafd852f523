import type { Agent } from './agent';

/** What the person has typed since an entry, oldest first. */
export function requestsSince({ conversation: { log, lead } }: Agent, since: number): string[] {
  return log
    .branch(lead.id)
    .entries.flatMap((entry) => (entry.id > since && entry.type === 'input' && entry.input.shown?.text) || []);
}
