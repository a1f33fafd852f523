import { closeSync, constants, openSync, readSync, rm } from 'node:fs';
import { Socket } from 'node:net';

const CHUNK = 64 * 1024;
/** More than a pipe holds, so that a process which goes on writing cannot hold up the result. */
const LAST_READS = 32;

/** The reading end of a named pipe. */
export class OutputPipe {
  readonly path: string;
  /** Open until `finish`, so that the pipe does not seem to have ended before the command opens it. */
  readonly writer: number;
  readonly #reader: number;
  readonly #socket: Socket;
  #output: ((chunk: Buffer) => void) | undefined;

  constructor(path: string, output: (chunk: Buffer) => void) {
    this.path = path;
    this.#output = output;
    this.#reader = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    this.writer = openSync(path, constants.O_WRONLY);
    this.#socket = new Socket({ fd: this.#reader, readable: true, writable: false });
    this.#socket.on('error', () => undefined);
    this.#socket.on('data', (chunk) => {
      this.#output?.(chunk);
      // Node would hand over 32 chunks of a flood in a row, while all else on the thread waits.
      if (chunk.length < CHUNK / 4 || this.#socket.isPaused()) return;
      this.#socket.pause();
      setImmediate(() => this.#socket.resume());
    });
  }

  /** Hands over what has been written so far. Later output is read and dropped, so that its writer never blocks. */
  finish(): void {
    closeSync(this.writer);
    // Nothing waits for this, and its folder is removed in the end anyway.
    setTimeout(() => rm(this.path, () => undefined), 5).unref();
    // What was read during a pause comes first. Reading it emits it.
    while (this.#socket.readableLength) this.#socket.read();
    const buffer = Buffer.allocUnsafe(CHUNK);
    for (let left = LAST_READS; left && !this.#socket.destroyed; left--) {
      let length: number;
      try {
        length = readSync(this.#reader, buffer);
      } catch {
        break;
      }
      if (length) this.#output?.(buffer.subarray(0, length));
      else this.#socket.destroy();
    }
    this.#output = undefined;
  }
}
