import type { Agent } from '../../core/agent';
import { isByAgent, netChanges } from '../../core/net-changes';
import { changeRecords } from '../../core/snapshots';

/** Files that the running turn, or the one that has just ended, left different. Ignored files are not among them. */
export function changedInTurn({ conversation: { log }, id, running }: Agent): string[] {
  const own = log.all.entries.filter(({ type, agent }) => agent === id && ['end', 'rewind', 'reply'].includes(type));
  const ends = own.filter(({ type }) => type !== 'reply');
  const hasEnded = !running && own.at(-1) === ends.at(-1);
  const start = ends.at(hasEnded ? -2 : -1)?.id ?? 0;
  const records = log.all.fold(changeRecords).filter((record) => record.asOf > start && isByAgent(record));
  return netChanges(records).map(({ path }) => path);
}
