import type { Entry } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import { changeFact } from '../../core/snapshots';
import { messageEntry, remainingChanges } from './restore';

/**
 * The log of a conversation that goes on from just before `message`, or from the end. It has every change record, also
 * the later ones, since those say how the files came to be as they are, and the earlier work of children. Entries
 * keep their ids, and one that is left out leaves a blank, since a gap would read as damage.
 */
export function forkEntries(agent: Agent, message?: number): Entry[] {
  const { log } = agent.conversation;
  const cut = message === undefined ? undefined : messageEntry(agent, message);
  const branch = log.branch(agent.id).entries.filter(({ id }) => !cut || id < cut.id);
  const kept = new Set(branch.map(({ id }) => id));
  const delivered = new Set(branch.flatMap((entry) => (entry.type === 'input' ? entry.queued : [])));
  const entries: Entry[] = [];
  let last: number | null = null;
  function add(entry: Entry): void {
    const isOwn = entry.agent === agent.id;
    entries.push({ ...structuredClone(entry), parent: isOwn ? last : entry.parent });
    if (isOwn) last = entry.id;
  }
  for (const entry of log.all.entries) {
    const record = changeFact.of(entry);
    // Where the original was rewound to means nothing in the fork.
    if (record?.by === 'restore') add({ ...entry, facts: changeFact.with({ ...record, entry: undefined }) });
    else if (entry.agent !== agent.id && entry.id < (cut?.id ?? Infinity)) add(entry);
    else if (record || kept.has(entry.id) || entry.type === 'choices') add(entry);
    else add({ id: entry.id, parent: null, agent: agent.id, at: entry.at, type: 'facts' });
  }
  let id = log.all.entries.at(-1)?.id ?? 0;
  const stamp = () => ({ id: ++id, parent: null, agent: agent.id, at: Date.now() });
  for (const entry of branch) {
    if (entry.type === 'queued' && !delivered.has(entry.id)) add({ ...stamp(), type: 'withdrawn', queued: entry.id });
  }
  if (!cut) return entries;
  // News that was delivered just ahead of the message would otherwise read as an interrupted turn.
  add({ ...stamp(), type: 'rewind' });
  const news = remainingChanges(agent, cut.id);
  if (news) {
    const content = agent.screen(`<reins>${news}</reins>`);
    add({ ...stamp(), type: 'queued', input: { from: 'reins', content, quiet: true } });
  }
  return entries;
}
