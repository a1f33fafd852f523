import { setImmediate as breathe } from 'node:timers/promises';

/** Whatever else happens on the thread waits this long at each of its steps. */
const SLICE_MS = 1;
const ITEMS_IN_A_LINE = 1000;

/** Long work shares its thread with the editor's extensions, the model's stream and the tools. */
export class Pace {
  readonly #signal: AbortSignal | undefined;
  #sliceEnd = 0;
  #hold: Promise<void> | undefined;

  constructor(signal?: AbortSignal) {
    this.#signal = signal;
  }

  get due(): boolean {
    return performance.now() > this.#sliceEnd;
  }

  begin(): void {
    this.#sliceEnd = performance.now() + SLICE_MS;
  }

  holdUntil(released: Promise<void>): void {
    this.#hold = released;
  }

  /** For work that must not stop halfway. */
  async breathe(): Promise<void> {
    await breathe();
    await this.#hold;
    this.begin();
  }

  async rest(): Promise<void> {
    await this.breathe();
    this.#signal?.throwIfAborted();
  }
}

/** A JSON array in lines, so that it can be written and read a line at a time. `itemOf` may leave one out. */
export async function pacedJson<T>(sources: Iterable<T>, itemOf: (source: T) => unknown, pace: Pace): Promise<Buffer> {
  const lines: Buffer[] = [];
  const items: unknown[] = [];
  const endLine = () =>
    lines.push(Buffer.from(`${lines.length ? ',\n' : ''}${JSON.stringify(items.splice(0)).slice(1, -1)}`));
  for (const source of sources) {
    const item = itemOf(source);
    if (item === undefined || items.push(item) < ITEMS_IN_A_LINE) continue;
    endLine();
    await pace.breathe();
  }
  if (items.length) endLine();
  return Buffer.concat([Buffer.from('['), ...lines, Buffer.from(']')]);
}

/** Hands over each item of an array that `pacedJson` or `JSON.stringify` wrote. */
export async function readPacedJson<T>(bytes: Buffer, take: (item: T) => void, pace: Pace): Promise<void> {
  for (let start = 1, end; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(0x0a, start);
    if (end < 0) end = bytes.length;
    for (const item of JSON.parse(`[${bytes.toString('utf8', start, end - 1)}]`) as T[]) take(item);
    if (pace.due) await pace.rest();
  }
}
