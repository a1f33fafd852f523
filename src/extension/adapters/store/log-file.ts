import {
  closeSync,
  fstatSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readFileSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { type Entry, LOG_VERSION } from '../../../protocol/entries';

/** Longer entries, such as images, go to a side file, so that the log stays quick to scan. */
const MAX_LINE_LENGTH = 128 * 1024;

export interface LogContent {
  entries: Entry[];
  /** Records that could not be read. A last line torn by a crash does not count. */
  damaged: number;
  /** The length in bytes without a torn last line. */
  wholeBytes: number;
}

export function readLog(file: string, folder: string): LogContent {
  const bytes = readFileSync(file);
  const content: LogContent = { entries: [], damaged: 0, wholeBytes: 0 };
  for (let end; (end = bytes.indexOf('\n', content.wholeBytes)) >= 0; content.wholeBytes = end + 1) {
    const entry = parse(bytes.toString('utf8', content.wholeBytes, end), folder);
    if (entry) content.entries.push(entry);
    else content.damaged++;
  }
  const [first] = content.entries;
  if (first?.type === 'start' && first.version > LOG_VERSION) {
    throw new Error(`This conversation was saved by a newer Reins (format ${first.version}). Update Reins to open it.`);
  }
  return content;
}

function parse(line: string, folder: string): Entry | undefined {
  try {
    const record = JSON.parse(line) as Entry & { body?: true };
    if (!Number.isInteger(record.id) || typeof record.type !== 'string') return undefined;
    return record.body ? (JSON.parse(readFileSync(bodyFile(folder, record.id), 'utf8')) as Entry) : record;
  } catch {
    return undefined;
  }
}

function bodyFile(folder: string, id: number): string {
  return join(folder, 'bodies', `${id}.json`);
}

/** Appends whole lines. A line that fails halfway is taken back before the next attempt. */
export class LogWriter {
  readonly #descriptor: number;
  readonly #folder: string;
  #size: number;
  #torn: boolean;

  constructor(file: string, folder: string, wholeBytes: number) {
    this.#descriptor = openSync(file, wholeBytes ? 'r+' : 'w', 0o600);
    this.#folder = folder;
    this.#size = wholeBytes;
    this.#torn = fstatSync(this.#descriptor).size > wholeBytes;
  }

  write(entry: Entry): void {
    let line = JSON.stringify(entry);
    if (line.length > MAX_LINE_LENGTH) {
      mkdirSync(join(this.#folder, 'bodies'), { recursive: true, mode: 0o700 });
      writeFileSync(bodyFile(this.#folder, entry.id), line, { mode: 0o600 });
      const { id, parent, agent, at, type } = entry;
      line = JSON.stringify({ id, parent, agent, at, type, body: true });
    }
    if (this.#torn) ftruncateSync(this.#descriptor, this.#size);
    this.#torn = true;
    const bytes = Buffer.from(`${line}\n`);
    for (let done = 0; done < bytes.length;) {
      done += writeSync(this.#descriptor, bytes, done, bytes.length - done, this.#size + done);
    }
    this.#size += bytes.length;
    this.#torn = false;
  }

  close(): void {
    closeSync(this.#descriptor);
  }
}
