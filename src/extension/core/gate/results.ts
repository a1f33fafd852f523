import type { Decision } from '../../../protocol/approvals';
import type { ResultStatus } from '../../../protocol/entries';
import type { ToolCall } from '../../../protocol/wire';
import type { Agent } from '../agent';
import { messageOf, unlessStopped } from '../errors';
import type { Action } from '../feature';
import { type Outcome, type Plan, type Tool, definitionOf, parseInput } from '../tool';

export interface Result extends Outcome {
  status: ResultStatus;
}

export const NOT_RUN: Result = { status: 'cancelled', content: 'Not run: the turn was stopped first.' };

export const INTERRUPTED: Result = {
  status: 'cancelled',
  content: 'Interrupted while running. It may have had some or all of its effect: check before repeating it.',
};

export function failure(error: unknown): Result {
  return { status: 'failed', content: messageOf(error) };
}

export function denial({ reason }: Decision): Result {
  return {
    status: 'denied',
    content: `Not allowed. ${reason} Do not try to get around this.`,
    view: { detail: reason },
  };
}

export function noteFrom(notes: (string | undefined)[]): string {
  const text = notes.filter((note) => note?.trim()).join('\n');
  return text && `\nThe user's note: ${text}`;
}

/** `call` comes back as the features admitted it, which is what gets judged. */
export async function planCall(made: ToolCall, agent: Agent, signal: AbortSignal): Promise<Plan & { call: ToolCall }> {
  signal.throwIfAborted();
  let call = made;
  for (const feature of agent.having('admitCall')) {
    call = await unlessStopped(feature.admitCall(call, agent, signal), signal);
  }
  const tool = agent.tool(call.name);
  if (!tool)
    throw new Error(`There is no tool named ${call.name}. The tools are ${[...agent.tools.keys()].join(', ')}.`);
  const input = inputFor(tool, call, agent);
  return { ...(await unlessStopped(tool.plan(input, agent), signal)), call };
}

/** The model may not have seen a deferred tool's definition, so it comes with the error, which saves a search. */
function inputFor(tool: Tool, call: ToolCall, agent: Agent): unknown {
  try {
    return parseInput(tool, call.input);
  } catch (error) {
    if (agent.tools.has(tool.name)) throw error;
    throw new Error(`${messageOf(error)}\n${JSON.stringify(definitionOf(tool))}`, { cause: error });
  }
}

export async function beforeRun(action: Action, agent: Agent): Promise<void> {
  for (const feature of agent.having('beforeRun')) await feature.beforeRun(action, agent);
}

/** The call has had its effect by now, so a feature that fails or is stopped here does not cost it its result. */
export async function afterRun(result: Result, action: Action, agent: Agent, signal: AbortSignal): Promise<Result> {
  let outcome: Outcome = result;
  for (const feature of agent.having('afterRun')) {
    try {
      outcome = await unlessStopped(feature.afterRun(outcome, action, agent, signal), signal);
    } catch (error) {
      if (!signal.aborted) agent.notify({ level: 'warning', text: messageOf(error) });
    }
  }
  return { ...outcome, status: result.status };
}

export function recordResult(agent: Agent, call: ToolCall, { status, content, view, facts }: Result): void {
  const shown = view?.detail === undefined ? view : { ...view, detail: agent.mask(view.detail) };
  agent.record({ type: 'result', call: call.id, status, content: agent.screen(content), view: shown }, facts);
}
