import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../core/agent';

const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 32_000;
const JITTER = 0.25;

/** Jitter keeps the clients that failed together from coming back together. */
export function backoff(retry: number): number {
  return Math.min(FIRST_DELAY_MS * 2 ** (retry - 1), LONGEST_DELAY_MS) * (1 + Math.random() * JITTER);
}

/** Pauses that the person sees counting down, and can cut short. */
export class Waits {
  readonly #current = new Set<AbortController>();

  async wait(ms: number, text: string, agent: Agent, signal: AbortSignal): Promise<void> {
    const skip = new AbortController();
    this.#current.add(skip);
    agent.show({ type: 'waiting', text: agent.mask(text), until: Math.round(Date.now() + ms) });
    await sleep(ms, undefined, { signal: AbortSignal.any([signal, skip.signal]) }).catch(() => undefined);
    this.#current.delete(skip);
    agent.show({ type: 'waiting' });
    signal.throwIfAborted();
  }

  skip(): void {
    for (const wait of this.#current) wait.abort();
  }
}
