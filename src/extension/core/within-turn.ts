import type { Agent } from './agent';

/** Only a turn can wait for an answer, or be stopped. So work that may ask gets one, if none is running. */
export function withinTurn<T>(
  agent: Agent,
  signal: AbortSignal,
  work: (signal: AbortSignal) => Promise<T>,
): Promise<T> {
  if (agent.running) return work(signal);
  return new Promise((resolve, reject) => agent.perform((_, stop) => work(stop).then(resolve, reject)));
}
