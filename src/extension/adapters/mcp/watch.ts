import type { ElicitRequestParams, ElicitResult, Progress } from '@modelcontextprotocol/client';
import type { Caller } from '../../core/mcp';
import { clip } from '../../core/text/clip';

const SHOWN_EVERY_MS = 100;

/** Times one request's silence. The time that the person takes to answer the server does not count. */
export class Watch {
  readonly signal: AbortSignal;
  readonly #caller: Caller;
  readonly #over = new AbortController();
  readonly #timer: NodeJS.Timeout;
  #questions = 0;
  #shownAt = 0;

  constructor(caller: Caller, limitMs: number) {
    const silent = new AbortController();
    this.#caller = caller;
    this.signal = AbortSignal.any([caller.signal, silent.signal]);
    this.#timer = setTimeout(() => {
      const text = `It gave no answer for ${limitMs / 1000} s, so the call was cancelled. It may have had an effect.`;
      if (!this.#questions) silent.abort(new Error(text));
    }, limitMs);
  }

  progress({ progress, total, message }: Progress): void {
    this.#timer.refresh();
    if (Date.now() - this.#shownAt < SHOWN_EVERY_MS) return;
    this.#shownAt = Date.now();
    this.#caller.progress?.(`${progress}${total ? ` of ${total}` : ''}${message ? `: ${clip(message, 200)}` : ''}\n`);
  }

  async elicit(request: ElicitRequestParams, withdrawn: AbortSignal): Promise<ElicitResult> {
    // One at a time, so that a server cannot bury the chat in cards.
    if (this.#questions || !this.#caller.elicit) return { action: 'decline' };
    this.#questions++;
    try {
      return await this.#caller.elicit(request, AbortSignal.any([withdrawn, this.signal, this.#over.signal]));
    } catch {
      return { action: 'cancel' };
    } finally {
      this.#questions--;
      if (!this.#over.signal.aborted) this.#timer.refresh();
    }
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#over.abort();
  }
}
