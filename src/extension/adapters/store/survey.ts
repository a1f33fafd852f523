// Reading many stored conversations, without their locks.
import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type Entry, LOG_VERSION } from '../../../protocol/entries';
import { type LogContent, logFile, parseLine, readBytes, readLog } from './log-file';
import { namesIn, storedConversations } from './project';

const START_BYTES = 8192;
const HEAD_BYTES = 240;
const HEAD =
  /^\{"id":(\d+),"parent":(\d+|null),"agent":"(\w+)","at":(\d+),"type":"(?:result","call":"([\w-]+)","status":"(\w+)|prefix|queued|started|decision|compaction)",/;

export interface Surveyed {
  id: string;
  folder: string;
  /**
   * Whether an earlier log has this entry too, as a fork's original does. Ask once for each entry, and finish with one
   * log before the next.
   */
  isCopy: (entry: Entry) => boolean;
}

export function storedProjects(home: string): string[] {
  const projects = join(home, 'projects');
  return namesIn(projects)
    .map((name) => join(projects, name))
    .filter((folder) => statSync(folder, { throwIfNoEntry: false })?.isDirectory());
}

/** A project's logs that were written to since then, with each original just ahead of its forks. */
export function* survey(project: string, since = 0): Generator<Surveyed> {
  const families = new Map<unknown, string[]>();
  for (const { id, updatedAt } of storedConversations(project).toReversed()) {
    if (updatedAt < since) continue;
    const origin = startOf(join(project, id)) ?? id;
    families.set(origin, [...(families.get(origin) ?? []), id]);
  }
  const made = (id: string) => statSync(logFile(join(project, id)), { throwIfNoEntry: false })?.birthtimeMs ?? 0;
  for (const family of families.values()) {
    const seen = new Set<string>();
    const isCopy = (entry: Entry) => family.length > 1 && seen.size === seen.add(identityOf(entry)).size;
    for (const id of family.toSorted((a, b) => made(a) - made(b))) yield { id, folder: join(project, id), isCopy };
  }
}

/** A fork keeps the time at which its original began. */
function startOf(folder: string): number | undefined {
  try {
    const [line = ''] = readBytes(folder, { start: 0, end: START_BYTES }).toString().split('\n', 1);
    return parseLine(line, folder)?.at;
  } catch {
    // Reading the whole log will say what is wrong.
    return undefined;
  }
}

/** Runs that are launched together can share ids and times, so what was said counts too. A fork changes `parent`. */
function identityOf(entry: Entry): string {
  const said = entry.type === 'reply' ? entry.reply : entry.type === 'input' ? entry.input.shown : undefined;
  return JSON.stringify([entry.id, entry.at, entry.type, entry.type === 'result' ? entry.call : said]);
}

/**
 * Reads a log without parsing its bulk. Results come without their content, and prefixes, compactions and the entries
 * that only lead up to another are left out, unless they have the object `wanted`. Any other than a regular log is read whole.
 */
export function skimLog(folder: string, wanted: string): Pick<LogContent, 'entries' | 'damaged'> {
  const bytes = readFileSync(logFile(folder));
  // Without its opening quote, which is the commonest byte of all and would slow the search.
  const marker = Buffer.from(`${wanted}":{`);
  const entries: Entry[] = [];
  let marked = bytes.indexOf(marker);
  for (let start = 0, id = 1, end; start < bytes.length; start = end + 1, id++) {
    end = bytes.indexOf(0x0a, start);
    if (bytes[end - 1] !== 0x7d) return readLog(folder);
    const isMarked = marked >= 0 && marked < end;
    if (isMarked) marked = bytes.indexOf(marker, end);
    const head = !isMarked && HEAD.exec(bytes.toString('latin1', start, Math.min(start + HEAD_BYTES, end)));
    const entry = head ? resultFrom(head) : parseLine(bytes.toString('utf8', start, end), folder);
    const isNewer = entry?.type === 'start' && entry.version > LOG_VERSION;
    if ((head ? Number(head[1]) : entry?.id) !== id || isNewer) return readLog(folder);
    if (entry) entries.push(entry);
  }
  return { entries, damaged: 0 };
}

function resultFrom(head: RegExpExecArray): Entry | undefined {
  const { 1: id, 2: parent, 3: agent, 4: at, 5: call, 6: status } = head;
  if (!call) return undefined;
  return {
    id: Number(id),
    parent: Number(parent) || null,
    agent,
    at: Number(at),
    type: 'result',
    call,
    status,
    content: [],
  } as Entry;
}
