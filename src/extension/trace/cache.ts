import type { Entry } from '../../protocol/entries';
import { type CacheMiss, type Span, promptTokens } from '../../protocol/trace';
import { clearedCalls } from '../core/transcript';

/** The API keeps a prompt this long from the start of the last request that used it. */
const LIFETIME_MS = 5 * 60_000;

interface Cached {
  tokens: number;
  usedAt: number;
  model: string | undefined;
  effort: string | undefined;
  since: Set<CacheMiss['cause']>;
}

/** Follows what each agent's last request left in the prompt cache, and what has happened to it since. */
export class CacheWatch {
  readonly #byAgent = new Map<string, Cached>();

  see(entry: Entry): void {
    const since = this.#byAgent.get(entry.agent)?.since;
    if (entry.type === 'compaction' || entry.type === 'rewind') since?.add(entry.type);
    if (clearedCalls.of(entry)) since?.add('clearing');
  }

  /** For a call that sends its agent's history. */
  missOf({ kind, agent, start, model, spent }: Span, effort: string | undefined): CacheMiss | undefined {
    // A call that was stopped before it began reports nothing.
    if (!spent || !promptTokens(spent)) return undefined;
    const before = this.#byAgent.get(agent);
    const now = { tokens: spent.cacheRead + spent.cacheWrite, usedAt: start, model, effort, since: new Set<never>() };
    // The next request does not extend a side call, which only keeps what it read alive.
    if (kind === 'model') this.#byAgent.set(agent, now);
    else if (before && before.model === model) this.#byAgent.set(agent, { ...before, usedAt: start });
    if (!before || spent.cacheRead >= before.tokens) return undefined;
    const [cause, text] = causeOf(before, now);
    // A history that has become shorter reads less without losing anything, and servers round what they keep.
    const expected = before.since.has('rewind') ? Math.min(before.tokens, promptTokens(spent)) : before.tokens;
    const vague = cause === 'server' || before.since.has('rewind');
    if (vague && spent.cacheRead >= expected / 2) return undefined;
    return { cause, text, tokens: spent.input + spent.cacheWrite };
  }
}

function causeOf(before: Cached, now: Cached): [CacheMiss['cause'], string] {
  const idleMs = now.usedAt - before.usedAt;
  if (before.since.has('compaction')) return ['compaction', 'A summary replaced the history.'];
  if (before.model !== now.model) return ['model', `The model changed from ${before.model} to ${now.model}.`];
  if (before.since.has('clearing')) return ['clearing', 'Old tool results were cleared from the history.'];
  if (idleMs > LIFETIME_MS) {
    return ['expired', `The cache lasts 5 minutes, and was last used ${Math.ceil(idleMs / 60_000)} minutes before.`];
  }
  if (before.effort !== now.effort) {
    return ['effort', `The effort changed from ${before.effort ?? 'the default'} to ${now.effort ?? 'the default'}.`];
  }
  if (before.since.has('rewind')) return ['rewind', 'The conversation went back to a point that was no longer cached.'];
  return ['server', 'The request extended the last one in time, so the server or a gateway dropped the cache.'];
}
