import {
  closeSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as breathe } from 'node:timers/promises';
import { type Entry, LOG_VERSION } from '../../../protocol/entries';
import { stampOf } from '../../core/glance';
import { isEntry, mend } from './damage';

/** Longer entries, such as images, go to a side file, so that the log stays quick to scan. */
const MAX_LINE_LENGTH = 128 * 1024;
const BULKY_BYTES = 1500;
const LINES_AT_A_TIME = 100;

/** The bytes of an entry's line. */
export interface Place {
  start: number;
  end: number;
}

export interface LogContent {
  entries: Entry[];
  /** The entries that are worth dropping from memory once they are old. */
  bulky: Map<Entry, Place>;
  /** Records that could not be read. A last line torn by a crash does not count. */
  damaged: number;
  /** The length in bytes without a torn last line. */
  wholeBytes: number;
}

export function emptyLog(): LogContent {
  return { entries: [], bulky: new Map(), damaged: 0, wholeBytes: 0 };
}

/** A log is the file `<folder>.jsonl`, with its side files in `folder`. */
export function logFile(folder: string): string {
  return `${folder}.jsonl`;
}

/** A log as it was read without its lock. It serves only while the file is as it was. */
export interface ReadAhead {
  stamp: string;
  content: LogContent;
}

export function readLog(folder: string, ahead?: ReadAhead): LogContent {
  if (ahead && ahead.stamp === stampOf(logFile(folder))) return ahead.content;
  const steps = parseLog(readFileSync(logFile(folder)), folder);
  for (let step; ;) if ((step = steps.next()).done) return step.value;
}

/** Reads a log without holding up the thread. */
export async function readAhead(folder: string): Promise<ReadAhead> {
  const stamp = stampOf(logFile(folder));
  const steps = parseLog(await readFile(logFile(folder)), folder);
  for (let step; ; await breathe()) if ((step = steps.next()).done) return { stamp, content: step.value };
}

function* parseLog(bytes: Buffer, folder: string): Generator<void, LogContent> {
  const content = emptyLog();
  for (let start = 0, lines = 1, end; start < bytes.length; start = end + 1) {
    if (lines++ % LINES_AT_A_TIME === 0) yield;
    end = bytes.indexOf(0x0a, start);
    const isLast = end < 0;
    if (isLast) end = bytes.length;
    const line = bytes.toString('utf8', start, end);
    const entry = parseLine(line, folder);
    if (isLast && !entry) break;
    content.wholeBytes = isLast ? end : end + 1;
    if (entry) content.entries.push(entry);
    else if (line.trim()) content.damaged++;
    if (entry && isBulky(line)) content.bulky.set(entry, { start, end });
  }
  const [first] = content.entries;
  if (first?.type === 'start' && first.version > LOG_VERSION) {
    throw new Error(`This conversation was saved by a newer Reins (format ${first.version}). Update Reins to open it.`);
  }
  const { entries, missing } = mend(content.entries);
  return { ...content, entries, damaged: Math.max(content.damaged, missing) };
}

export function readBytes(folder: string, { start, end }: Place): Buffer {
  const descriptor = openSync(logFile(folder), 'r');
  try {
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Undefined for a line that is damaged, or whose side file is. */
export function parseLine(line: string, folder: string): Entry | undefined {
  try {
    // Trimming drops a byte order mark too.
    const record = JSON.parse(line.trim()) as { id: number; body?: true };
    const entry: unknown = record.body ? JSON.parse(readFileSync(bodyFile(folder, record.id), 'utf8')) : record;
    return isEntry(entry) ? entry : undefined;
  } catch {
    return undefined;
  }
}

function isBulky(line: string): boolean {
  return line.length > BULKY_BYTES || line.endsWith('"body":true}');
}

function bodyFile(folder: string, id: number): string {
  return join(folder, 'bodies', `${Number(id)}.json`);
}

/** Appends whole lines, and keeps `content` up to date. A line that fails halfway is taken back before the next. */
export class LogWriter {
  readonly #descriptor: number;
  readonly #folder: string;
  readonly #content: LogContent;
  #torn: boolean;
  /** A whole last record may lack its line end. */
  #separator: string;

  constructor(folder: string, content: LogContent) {
    const size = content.wholeBytes;
    this.#separator = size && readBytes(folder, { start: size - 1, end: size })[0] !== 0x0a ? '\n' : '';
    this.#descriptor = openSync(logFile(folder), size ? 'r+' : 'w', 0o600);
    this.#folder = folder;
    this.#content = content;
    this.#torn = fstatSync(this.#descriptor).size > size;
  }

  write(entry: Entry): void {
    let line = JSON.stringify(entry);
    if (line.length > MAX_LINE_LENGTH) {
      mkdirSync(join(this.#folder, 'bodies'), { recursive: true, mode: 0o700 });
      writeFileSync(bodyFile(this.#folder, entry.id), line, { mode: 0o600 });
      const { id, parent, agent, at, type } = entry;
      line = JSON.stringify({ id, parent, agent, at, type, body: true });
    }
    const start = this.#content.wholeBytes;
    if (this.#torn) ftruncateSync(this.#descriptor, start);
    this.#torn = true;
    const bytes = Buffer.from(`${this.#separator}${line}\n`);
    for (let done = 0; done < bytes.length;) {
      done += writeSync(this.#descriptor, bytes, done, bytes.length - done, start + done);
    }
    this.#content.wholeBytes += bytes.length;
    if (isBulky(line)) this.#content.bulky.set(entry, { start, end: start + bytes.length });
    this.#separator = '';
    this.#torn = false;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
