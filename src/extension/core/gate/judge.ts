import type { Decision } from '../../../protocol/approvals';
import type { Agent } from '../agent';
import { unlessStopped } from '../errors';
import type { Action } from '../feature';

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

/** The strictest decision, with the warnings of all of them. */
export function strictest(decisions: Decision[]): Decision | undefined {
  const [first] = decisions.toSorted((a, b) => STRICTNESS[b.verdict] - STRICTNESS[a.verdict]);
  const warnings = [...new Set(decisions.flatMap((decision) => decision.warnings ?? []))];
  return first && warnings.length ? { ...first, warnings } : first;
}

export function judge(action: Action, agent: Agent): Decision {
  return (
    strictest(agent.features.flatMap((feature) => feature.judge?.(action, agent) ?? [])) ??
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
  for (const feature of agent.features) {
    if (decision.verdict !== 'ask' || !feature.resolve) continue;
    decision = (await unlessStopped(feature.resolve(action, decision, agent, signal), signal)) ?? decision;
  }
  if (decision.verdict === 'ask' && !agent.conversation.attended) {
    decision = { verdict: 'deny', by: 'default', reason: `${decision.reason} Nobody is here to approve it.` };
  }
  decision = { ...decision, reason: agent.mask(decision.reason) };
  const { offers: _, ...kept } = decision;
  agent.record({ type: 'decision', call: action.call.id, decision: kept });
  return decision;
}
