import { type ChangeRecord, type Delta, UNSEEN, type Version, asFile } from './snapshots';

/** What tools leave behind, also where nothing ignores it. */
const LITTER = /[\\/](__pycache__|node_modules|\.(pytest|mypy|ruff)_cache)[\\/]/;

const isKept = (version: Version) => version !== null && !version.startsWith('?ignored');

export const isByAgent = ({ by }: ChangeRecord): boolean => by === 'agent' || by === 'reviewed';

/** The files that these records leave different, each from its first version to its last. */
export function netChanges(records: ChangeRecord[], opens: (record: ChangeRecord) => boolean = () => true): Delta[] {
  const net = new Map<string, Delta>();
  for (const record of records) {
    for (const { path, before, after } of record.deltas) {
      const known = net.get(path);
      if (before === UNSEEN || !(known || opens(record))) continue;
      net.set(path, { path, before: known ? known.before : asFile(before), after: asFile(after) });
    }
  }
  return [...net.values()].filter(
    ({ path, before, after }) => before !== after && (isKept(before) || isKept(after)) && !LITTER.test(path),
  );
}
