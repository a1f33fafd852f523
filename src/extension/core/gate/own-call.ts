import { randomUUID } from 'node:crypto';
import type { Decision } from '../../../protocol/approvals';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../agent';
import { defineFact } from '../log';
import { NOT_RUN, type Result, failure, recordResult } from './results';
import { approveAndRun, planRun } from './run';

const PREFIX = 'own_';

export function isOwnCall(id: string): boolean {
  return id.startsWith(PREFIX);
}

/**
 * What becomes of a call that would ask. `written`: the person wrote or confirmed it, so it asks only to leave the
 * sandbox. `never`: it is denied.
 */
export type Asking = 'usual' | 'written' | 'never';

/** The person typed this call, so they want to see its output. */
export const typedCall = defineFact<true>('typed');

/**
 * Takes a call that no model made through the gate. It shows as a row, and the model hears of it only if the caller
 * passes the result on. Use it within a turn, or within `agent.perform`, if it may ask.
 */
export async function ownCall(
  agent: Agent,
  { name, input, asking, typed }: { name: string; input: unknown; asking: Asking; typed?: true },
  signal: AbortSignal,
): Promise<Result & { text: string }> {
  const call = { type: 'tool_use' as const, id: PREFIX + randomUUID(), name, input };
  const logged = JSON.parse(JSON.stringify(input), (_, value) =>
    typeof value === 'string' ? agent.mask(value) : value,
  );
  agent.record({ type: 'call', call: { ...call, input: logged } }, typed && typedCall.with(typed));
  const result = await planRun(call, agent, signal).then(
    (planned) => {
      const leaves = planned.effects.some((effect) => effect.kind === 'exec' && effect.leaves);
      const judged = planned.judged.verdict === 'ask' ? settled(planned.judged, asking, leaves) : planned.judged;
      return approveAndRun({ ...planned, judged }, agent, signal);
    },
    (error: unknown) => (signal.aborted ? NOT_RUN : failure(error)),
  );
  recordResult(agent, call, result);
  const text = textsIn(agent.screen(result.content));
  return { ...result, text: text.join('\n') };
}

function settled(decision: Decision, asking: Asking, leavesSandbox: boolean): Decision {
  if (asking === 'never') return { verdict: 'deny', by: decision.by, reason: `${decision.reason} It needs approval.` };
  if (asking === 'usual' || leavesSandbox) return decision;
  return { verdict: 'allow', by: 'person', reason: 'The person chose this call.' };
}
