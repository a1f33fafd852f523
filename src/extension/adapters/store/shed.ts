import type { Entry } from '../../../protocol/entries';
import { LEAD } from '../../core/conversation';
import { sent } from '../../core/sent';
import { type LogContent, type Place, logFile, parseLine, readBytes } from './log-file';

/** The object in an entry that holds its bulk, and the fields that do. */
function bulkOf(entry: Entry): [holder: object, ...fields: string[]] {
  if (entry.type === 'queued' || entry.type === 'input') return [entry.input, 'content'];
  if (entry.type === 'reply') return [entry.reply, 'content'];
  if (entry.type === 'result') return [entry, 'content', 'view'];
  if (entry.type === 'aside') return [sent.of(entry)?.own ?? {}, 'system', 'rest'];
  if (entry.type === 'prefix') return [entry, 'system', 'tools'];
  if (entry.type === 'proposal') return [entry.proposal, 'request'];
  return entry.type === 'compaction' ? [entry, 'content', 'summary'] : [entry];
}

/**
 * Keeps memory flat: the bulk of what came before a compaction is read from the disk whenever it is wanted. The lead's
 * compaction covers its children, most of which never have one.
 */
export function shedBefore(compaction: Entry, { bulky }: LogContent, folder: string): void {
  for (const [entry, place] of bulky) {
    if (entry.id >= compaction.id) break;
    if (compaction.agent !== LEAD && entry.agent !== compaction.agent) continue;
    const [holder, ...fields] = bulkOf(entry);
    for (const field of fields.filter((each) => each in holder)) {
      Object.defineProperty(holder, field, { enumerable: true, get: reader(folder, place, field) });
    }
    bulky.delete(entry);
  }
}

/** After a rewind every fold goes over the same entries, which are then read only once. */
const lately = new Map<Place, Entry>();

function reader(folder: string, place: Place, field: string): () => unknown {
  return () => {
    const entry = lately.get(place) ?? parseLine(readBytes(folder, place).toString(), folder);
    if (!entry) throw new Error(`${logFile(folder)} was changed by another program. Open the conversation again.`);
    if (!lately.size) setImmediate(() => lately.clear());
    lately.set(place, entry);
    return Reflect.get(bulkOf(entry)[0], field);
  };
}
