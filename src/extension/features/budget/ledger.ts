import type { Entry } from '../../../protocol/entries';
import type { Spending } from '../../../protocol/usage';
import type { Usage } from '../../../protocol/wire';
import { LEAD } from '../../core/conversation';
import { type Fold, defineFact } from '../../core/log';
import { failedRequest } from '../../core/sent';
import { type Prices, costOf, priceOf } from './prices';

const NOTHING = { calls: 0, input: 0, cacheRead: 0, cacheWrite: 0, output: 0, cacheMisses: 0, usd: 0, unpriced: 0 };

/** Running totals. `usd` covers the calls whose price is known, and `unpriced` counts the others. */
export type Totals = typeof NOTHING;

/** The person chose to go past a cap, which then counts afresh. */
export const capPassed = defineFact<'usd' | 'turns'>('capPassed');

/** The person lets this model run although the spending cap cannot count it. */
export const uncounted = defineFact<string>('uncounted');

/** The totals now, and as they stood at the moments that something counts from. */
export interface Ledger {
  now: Totals;
  /** The message that began the work in hand, which may take several turns, as reports come in. */
  turnBegan: Totals;
  /** That message, or the last finished turn since. */
  recapFrom: Totals;
  /** The last message from the person, or their last leave to go on. */
  turnsFrom: Totals;
  usdFrom: Totals;
  /** When this process opened the conversation. */
  opened: Totals;
  inTurn: boolean;
  /** Models without a price that this process has called, and those that the person lets run uncounted. */
  unpriced: Set<string>;
  excused: Set<string>;
  /** How many tokens each agent's last call left in the cache. */
  cached: Map<string, number>;
  /** Dollars for each agent. Not a number once one of its calls had no price. */
  byAgent: Map<string, number>;
}

/** Folded over the whole log, since a rewind gives no money back. `storedUpTo` is the last id of an earlier process. */
export function ledgerAt(prices: Prices, storedUpTo: number): Fold<Ledger> {
  function charge(ledger: Ledger, agent: string, model: string, usage: Usage, missed: boolean, calls = 1): void {
    const price = priceOf(model, prices);
    if (!price) ledger.unpriced.add(model);
    ledger.byAgent.set(agent, (ledger.byAgent.get(agent) ?? 0) + (price ? costOf(usage, price) : Number.NaN));
    const { now } = ledger;
    ledger.now = {
      calls: now.calls + calls,
      input: now.input + usage.input_tokens,
      cacheRead: now.cacheRead + (usage.cache_read_input_tokens ?? 0),
      cacheWrite: now.cacheWrite + (usage.cache_creation_input_tokens ?? 0),
      output: now.output + usage.output_tokens,
      cacheMisses: now.cacheMisses + Number(missed),
      usd: now.usd + (price ? costOf(usage, price) : 0),
      unpriced: now.unpriced + Number(!price),
    };
  }

  return {
    initial: () => ({
      now: NOTHING,
      turnBegan: NOTHING,
      recapFrom: NOTHING,
      turnsFrom: NOTHING,
      usdFrom: NOTHING,
      opened: NOTHING,
      inTurn: false,
      unpriced: new Set(),
      excused: new Set(),
      cached: new Map(),
      byAgent: new Map(),
    }),
    reduce(ledger: Ledger, entry: Entry) {
      if (entry.type === 'aside') charge(ledger, entry.agent, entry.model, entry.usage, false);
      else if (entry.type === 'reply')
        charge(
          ledger,
          entry.agent,
          entry.reply.model,
          entry.reply.usage,
          missed(ledger, entry.agent, entry.reply.usage),
        );
      else if (entry.type === 'compaction' || entry.type === 'rewind') ledger.cached.delete(entry.agent);
      else if (entry.type === 'end' && entry.agent === LEAD) {
        ledger.inTurn = false;
        if (entry.outcome === 'done') ledger.recapFrom = ledger.now;
      } else if ((entry.type === 'queued' || entry.type === 'input') && entry.input.from === 'person') {
        if (!ledger.inTurn) ledger.turnBegan = ledger.recapFrom = ledger.now;
        ledger.turnsFrom = ledger.now;
        ledger.inTurn = true;
      }
      // A reply that broke off is paid for, but is no turn.
      const failed = failedRequest.of(entry);
      if (failed && Object.values(failed.usage).some(Boolean))
        charge(ledger, entry.agent, failed.model, failed.usage, false, 0);
      const passed = capPassed.of(entry);
      if (passed) ledger[`${passed}From`] = ledger.now;
      const excused = uncounted.of(entry);
      if (excused) ledger.excused.add(excused);
      if (entry.id === storedUpTo) {
        ledger.opened = ledger.now;
        ledger.unpriced.clear();
      }
      return ledger;
    },
  };
}

function missed({ cached }: Ledger, agent: string, usage: Usage): boolean {
  const read = usage.cache_read_input_tokens ?? 0;
  const written = usage.cache_creation_input_tokens ?? 0;
  // A call that was stopped before it began reports nothing.
  if (!(usage.input_tokens + read + written)) return false;
  const expected = cached.get(agent) ?? 0;
  cached.set(agent, read + written);
  return read < expected / 2;
}

export function spendingBetween(from: Totals, to: Totals): Spending {
  const since = (key: keyof Totals) => to[key] - from[key];
  const prompt = since('input') + since('cacheRead') + since('cacheWrite');
  return {
    calls: since('calls'),
    input: since('input'),
    cacheRead: since('cacheRead'),
    cacheWrite: since('cacheWrite'),
    output: since('output'),
    cacheHitRate: prompt && since('cacheRead') / prompt,
    cacheMisses: since('cacheMisses'),
    usd: since('unpriced') ? null : since('usd'),
  };
}

export function spendingUpTo(totals: Totals): Spending {
  return spendingBetween(NOTHING, totals);
}
