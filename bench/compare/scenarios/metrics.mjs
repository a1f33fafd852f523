import { price } from '../prompt-cache.mjs';
import { median, percentile, sum } from '../stats.mjs';

/** Per-round figures, leaving out the first `skip` rounds (set-up calls). */
export function roundMetrics({ rounds }, skip = 0) {
  const kept = rounds.slice(skip);
  const ms = kept.map((round) => round.ms);
  return {
    firstMs: ms[0],
    p50Ms: median(ms),
    p95Ms: percentile(ms, 95),
    cpuPerRoundMs: sum(kept.map((round) => round.cpuMs)) / kept.length,
    tokensPerRound: median(kept.map((round) => round.addedTokens)),
  };
}

export function billMetrics({ requests, main }) {
  const billed = requests.filter((request) => request.usage);
  const total = (field) => sum(billed.map((request) => request.usage[field]));
  const promptTokens = sum(billed.map((request) => request.promptTokens));
  return {
    bill: sum(billed.map((request) => price(request.usage))),
    billIfUncached: promptTokens,
    cacheHitPercent: (100 * total('cache_read_input_tokens')) / promptTokens,
    cacheWriteTokens: total('cache_creation_input_tokens'),
    uncachedTokens: total('input_tokens'),
    historyRewrites: main.filter((request) => request.rewrote).length,
    largestRequestTokens: Math.max(...billed.map((request) => request.promptTokens)),
    largestRequestBytes: Math.max(...billed.map((request) => request.wireBytes)),
  };
}
