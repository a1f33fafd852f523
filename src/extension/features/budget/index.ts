import { type Costs, type Spending, dollars } from '../../../protocol/usage';
import type { Agent } from '../../core/agent';
import type { Facts } from '../../../protocol/entries';
import { Halt, unlessStopped } from '../../core/errors';
import type { Feature } from '../../core/feature';
import type { Fold } from '../../core/log';
import { count } from '../../core/text/clip';
import { type Ledger, capPassed, ledgerAt, spendingBetween, spendingUpTo, uncounted } from './ledger';
import { costPage } from './page';
import { type Prices, priceOf, pricesIn } from './prices';

export interface BudgetOptions {
  /** Read before each call, since the person may change them at any time. */
  caps(): { turns?: number; usd?: number };
  /** The values of `prices` in the person's settings files, highest priority first. */
  prices(): unknown[];
}

export interface Budget extends Feature {
  costs(agent: Agent): Costs;
  usdOf(id: string, lead: Agent): number | null;
  spentSinceOpened(agent: Agent): Spending;
}

interface Limit {
  title: string;
  subject: string;
  /** What accepting does. */
  offer: string;
  /** How to go on from the command line. */
  advice: string;
  accepted: Facts;
}

/** Counts what all of a conversation's agents and side calls spend, and holds them at the caps. */
export function budgetFeature(options: BudgetOptions): Budget {
  let priced: { key: string; prices: Prices; fold: Fold<Ledger> } | undefined;
  /** One question serves every agent that meets the cap. */
  let asking: Promise<void> | undefined;
  const reported = new Set<string>();

  /** A change of prices has the whole conversation counted again. */
  function pricing({ conversation: { store } }: Agent) {
    const given = options.prices();
    const key = JSON.stringify(given);
    if (priced?.key !== key) {
      const prices = pricesIn(given);
      priced = { key, prices, fold: ledgerAt(prices, store.entries.at(-1)?.id ?? 0) };
    }
    return priced;
  }

  function ledgerOf(agent: Agent): Ledger {
    return agent.conversation.log.all.fold(pricing(agent).fold);
  }

  function reportWrongPrices(agent: Agent): void {
    for (const [model, price] of Object.entries(pricing(agent).prices)) {
      if (price || reported.has(model)) continue;
      reported.add(model);
      const form = '"prices": { "MODEL": { "input": 3, "output": 15 } }, in dollars for a million tokens';
      agent.notify({ level: 'warning', text: `"${model}" in your settings.json is no valid price. Write ${form}.` });
    }
  }

  function limitReached(agent: Agent, chosen: string): Limit | undefined {
    const { turns, usd } = options.caps();
    if (!turns && !usd) return undefined;
    const { attended, store } = agent.conversation;
    const { now, turnsFrom, usdFrom, opened, unpriced, excused } = ledgerOf(agent);
    const resume = `To go on: reins -p "continue" --resume ${store.id}`;
    // A command line's caps are for that run.
    const calls = now.calls - (attended ? turnsFrom : opened).calls;
    if (turns && calls >= turns) {
      return {
        title: 'Turn cap reached',
        subject: `The model has been called ${count(calls, 'time')}, and the turn cap is ${turns}.`,
        offer: `Accept to allow ${turns} more.`,
        advice: `${resume} --max-turns ${turns}`,
        accepted: capPassed.with('turns'),
      };
    }
    const spent = now.usd - (attended ? usdFrom : opened).usd;
    if (usd && spent >= usd) {
      return {
        title: 'Spending cap reached',
        subject: `${attended ? `This conversation has cost ${dollars(now.usd)}` : `This run has cost ${dollars(spent)}`}, and the spending cap is ${dollars(usd)}.`,
        offer: `Accept to allow ${dollars(usd)} more.`,
        advice: `${resume} --max-budget-usd ${usd}`,
        accepted: capPassed.with('usd'),
      };
    }
    const unknown = priceOf(chosen, pricing(agent).prices) ? [...unpriced] : [chosen, ...unpriced];
    const model = unknown.find((each) => !(attended && excused.has(each)));
    if (usd && model) {
      return {
        title: 'Unknown price',
        subject: `The price of ${model} is not known, so the spending cap cannot count it.`,
        offer: 'Accept to use it anyway, or add it under "prices" in your settings.json.',
        advice: 'Add it under "prices" in your settings.json, or use --max-turns in place of --max-budget-usd.',
        accepted: uncounted.with(model),
      };
    }
    return undefined;
  }

  async function hold(agent: Agent, signal: AbortSignal, optional = false): Promise<void> {
    reportWrongPrices(agent);
    const { id } = await unlessStopped(agent.conversation.model.traits(agent.choices.model), signal);
    for (let limit; (limit = limitReached(agent, id));) {
      if (optional || !agent.conversation.attended) throw new Halt(`${limit.subject} ${limit.advice}`);
      asking ??= ask(limit, agent, signal).finally(() => (asking = undefined));
      await unlessStopped(asking, signal).catch((error: unknown) => {
        // Whoever put the question may have been stopped alone, and then it is put again.
        if (signal.aborted || !(error instanceof DOMException)) throw error;
      });
    }
    // A question from before a reload has no point once the cap has been raised.
    if (!optional) agent.conversation.approvals.dropAbandoned(agent);
  }

  function costs(agent: Agent): Costs {
    const { now, turnBegan } = ledgerOf(agent);
    return { turn: spendingBetween(turnBegan, now), conversation: spendingUpTo(now) };
  }

  return {
    beforeAside: hold,
    async aroundModel(next, agent, signal) {
      await hold(agent, signal);
      return next();
    },
    usdOf(id, lead) {
      const usd = ledgerOf(lead).byAgent.get(id) ?? 0;
      return Number.isNaN(usd) ? null : usd;
    },
    spentSinceOpened: (agent) => spendingBetween(ledgerOf(agent).opened, ledgerOf(agent).now),
    costs,
    commands: () => [
      {
        name: 'cost',
        description: 'Show tokens and money spent',
        run: (_, agent) => ({ page: () => costPage(costs(agent)) }),
      },
    ],
    recap(agent) {
      const { recapFrom, now } = ledgerOf(agent);
      return agent.parent ? {} : { spending: spendingBetween(recapFrom, now) };
    },
  };
}

async function ask({ title, subject, offer, accepted }: Limit, agent: Agent, signal: AbortSignal): Promise<void> {
  const answer = await agent.conversation.approvals.ask(
    agent,
    {
      calls: [],
      request: { kind: 'access', title, subject },
      decision: { verdict: 'ask', by: 'default', reason: offer },
    },
    signal,
  );
  if (answer.kind === 'accept') return void agent.record({ type: 'facts' }, accepted);
  // Any agent that went on would only ask again.
  for (const each of agent.conversation.agents.values()) if (each.parent || agent.parent) each.stop();
  throw new Halt(`Stopped. ${subject}`, 'continue');
}
