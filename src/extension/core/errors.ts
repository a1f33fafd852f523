import type { Remedy } from '../../protocol/entries';

/** Ends the turn with a message for the person. */
export class Halt extends Error {
  readonly remedy: Remedy | undefined;

  constructor(message: string, remedy?: Remedy) {
    super(message);
    this.remedy = remedy;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code of a system error, such as `ENOENT`. */
export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** Settles like `work`, or fails `graceMs` after the signal fires, so that nothing can hold up Stop. */
export function unlessStopped<T>(work: Promise<T> | T, signal: AbortSignal, graceMs = 0): Promise<T> {
  if (!(work instanceof Promise)) return Promise.resolve(work);
  return new Promise((resolve, reject) => {
    let timer: NodeJS.Timeout | undefined;
    const giveUp = () => (timer = setTimeout(() => reject(signal.reason), graceMs));
    if (signal.aborted) giveUp();
    else signal.addEventListener('abort', giveUp, { once: true });
    work.then(resolve, reject).then(() => {
      clearTimeout(timer);
      signal.removeEventListener('abort', giveUp);
    }, reject);
  });
}

/** Undefined if the work takes longer. */
export function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(resolve, ms, undefined);
    void work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
