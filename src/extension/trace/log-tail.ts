import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isAlive } from '../adapters/store/lock';
import { type ReadAhead, logFile, parseLine, readBytes, readLog } from '../adapters/store/log-file';
import { namesIn } from '../adapters/store/project';
import { Timeline } from '../core/log';

/** Reads a stored log without its lock, so the writer may be this window, another one or the command line. */
export class LogTail {
  /** A new one whenever the file was replaced. */
  timeline = new Timeline();
  damaged = 0;
  readonly #folder: string;
  #read: { bytes: number; inode: number } | undefined;

  constructor(folder: string) {
    this.#folder = folder;
  }

  /** Takes in what has been written since the last call. */
  catchUp(ahead?: ReadAhead): void {
    const stats = statSync(logFile(this.#folder), { throwIfNoEntry: false });
    if (!stats) throw new Error('This conversation has been deleted.');
    if (this.#read?.inode !== stats.ino || stats.size < this.#read.bytes) {
      const { entries, damaged, wholeBytes } = ahead?.content ?? readLog(this.#folder);
      this.timeline = new Timeline(entries);
      this.damaged = damaged;
      this.#read = { bytes: wholeBytes, inode: stats.ino };
    }
    if (stats.size <= this.#read.bytes) return;
    const bytes = readBytes(this.#folder, { start: this.#read.bytes, end: stats.size });
    const whole = bytes.lastIndexOf(0x0a) + 1;
    this.#read.bytes += whole;
    for (const line of bytes.toString('utf8', 0, whole).split('\n')) {
      const entry = parseLine(line, this.#folder);
      if (entry) this.timeline.entries.push(entry);
      else if (line.trim()) this.damaged++;
    }
  }

  get hasWriter(): boolean {
    return namesIn(this.#folder).some((name) => {
      const lock = name.startsWith('lock-') && statSync(join(this.#folder, name), { throwIfNoEntry: false });
      return lock && isAlive(name.slice('lock-'.length), lock.mtimeMs);
    });
  }
}
