import type { Decision } from '../../../protocol/approvals';
import type { Agent } from '../agent';
import { unlessStopped } from '../errors';
import type { Action } from '../feature';

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

/** The strictest decision, with the warnings and offers of all of them. */
export function strictest(decisions: Decision[]): Decision | undefined {
  const [first] = decisions.toSorted((a, b) => STRICTNESS[b.verdict] - STRICTNESS[a.verdict]);
  if (!first || decisions.length === 1) return first;
  const warnings = [...new Set(decisions.flatMap((decision) => decision.warnings ?? []))];
  const offered = first.verdict === 'ask' ? decisions.flatMap((decision) => decision.offers ?? []) : [];
  const offers = [...new Map(offered.map((offer) => [JSON.stringify(offer.grant), offer])).values()];
  return { ...first, ...(warnings.length > 0 && { warnings }), ...(offers.length > 0 && { offers }) };
}

/** Turns a decision to ask into a denial, keeping what the card would have said. */
export function unasked({ reason, warnings = [] }: Decision, by: Decision['by'], why: string): Decision {
  return { verdict: 'deny', by, reason: [reason, ...warnings, why].filter(Boolean).join(' ') };
}

export function judge(action: Action, agent: Agent): Decision {
  return (
    strictest(agent.having('judge').flatMap((feature) => feature.judge(action, agent) ?? [])) ??
    (action.effects.length
      ? { verdict: 'ask', by: 'default', reason: '' }
      : { verdict: 'allow', by: 'default', reason: 'It has no effect.' })
  );
}

/** Logs the final word on an action. The verdict is `ask` only when the person is there to be asked. */
export async function decide(
  action: Action,
  agent: Agent,
  signal: AbortSignal,
  judged = judge(action, agent),
): Promise<Decision> {
  let decision = judged;
  for (const feature of agent.having('resolve')) {
    if (decision.verdict !== 'ask') break;
    decision = (await unlessStopped(feature.resolve(action, decision, agent, signal), signal)) ?? decision;
  }
  if (decision.verdict === 'ask' && !agent.conversation.attended) {
    decision = unasked(decision, 'default', 'Nobody is here to approve it.');
  }
  decision = { ...decision, reason: agent.mask(decision.reason) };
  if (decision.warnings) decision.warnings = decision.warnings.map((warning) => agent.mask(warning));
  const { offers: _, ...kept } = decision;
  agent.record({ type: 'decision', call: action.call.id, decision: kept });
  return decision;
}
