import type { Agent } from '../../core/agent';
import { type Delta, UNSEEN, asFile, blobOf, changeRecords } from '../../core/snapshots';

/** Files that the running turn, or the one that has just ended, left different. Ignored files are not among them. */
export function changedInTurn({ conversation: { log }, id, running }: Agent): string[] {
  const own = log.all.entries.filter(({ type, agent }) => agent === id && ['end', 'rewind', 'reply'].includes(type));
  const ends = own.filter(({ type }) => type !== 'reply');
  const hasEnded = !running && own.at(-1) === ends.at(-1);
  const start = ends.at(hasEnded ? -2 : -1)?.id ?? 0;
  const net = new Map<string, Delta>();
  for (const { by, asOf, deltas } of log.all.fold(changeRecords)) {
    if (asOf <= start || (by !== 'agent' && by !== 'reviewed')) continue;
    for (const delta of deltas) {
      if (delta.before !== UNSEEN) net.set(delta.path, { ...(net.get(delta.path) ?? delta), after: delta.after });
    }
  }
  return [...net.values()]
    .filter(({ before, after }) => asFile(before) !== asFile(after) && (blobOf(before) ?? blobOf(after)))
    .map(({ path }) => path);
}
