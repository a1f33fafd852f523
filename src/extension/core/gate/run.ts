import type { Answer, Decision, Request } from '../../../protocol/approvals';
import type { ToolCall } from '../../../protocol/wire';
import type { Agent } from '../agent';
import { unlessStopped } from '../errors';
import type { Action } from '../feature';
import { type Effect, type RunContext, type RunPlan, onlyReads } from '../tool';
import { decide, judge } from './judge';
import { INTERRUPTED, NOT_RUN, type Result, afterRun, beforeRun, denial, failure, noteFrom, planCall } from './results';

/** How long a stopped call may take to hand over what it has so far. */
const STOP_GRACE_MS = 400;

export interface Planned extends Action {
  plan: RunPlan;
  judged: Decision;
}

export async function planRun(call: ToolCall, agent: Agent, signal: AbortSignal): Promise<Planned> {
  const plan = await planCall(call, agent, signal);
  if (!('run' in plan)) throw new Error(`${call.name} planned an edit without being an edit tool.`);
  const action = { call: plan.call, effects: plan.effects };
  return { ...action, plan, judged: judge(action, agent) };
}

export function runsBesideOthers({ plan, effects, judged }: Planned): boolean {
  const looks = (effect: Effect) =>
    onlyReads(effect) || effect.kind === 'fetch' || (effect.kind === 'external' && effect.readOnly);
  return judged.verdict === 'allow' && plan.request?.kind !== 'question' && effects.every(looks);
}

/** Whether a call can start before its reply has ended. */
export function startsEarly(planned: Planned): boolean {
  return runsBesideOthers(planned) && !planned.plan.waits && planned.effects.every(onlyReads);
}

/** Decides, asks if need be, and runs. It always gives a result. */
export async function approveAndRun(planned: Planned, agent: Agent, signal: AbortSignal): Promise<Result> {
  try {
    const decision = await decide(planned, agent, signal, planned.judged);
    if (decision.verdict === 'deny') return denial(decision);
    const request = planned.plan.request ?? accessRequest(planned);
    if (decision.verdict === 'allow' && request.kind !== 'question') return await run(planned, agent, signal);

    const answer = await agent.conversation.approvals.ask(
      agent,
      { calls: [planned.call.id], request, decision },
      signal,
    );
    if (answer.kind === 'reject') {
      const content = `The user rejected this, so it did not run.${noteFrom([answer.note])}`;
      return { status: 'rejected', content, view: { detail: answer.note ?? '' } };
    }
    if (answer.kind === 'amend') return await runAmended(planned, answer.command, agent, signal);
    return await run(planned, agent, signal, answer);
  } catch (error) {
    return signal.aborted ? NOT_RUN : failure(error);
  }
}

/** Writing a command is approving it, unless a rule denies it or it now leaves the sandbox. */
async function runAmended(original: Planned, command: string, agent: Agent, signal: AbortSignal): Promise<Result> {
  // A custom tool's input does not describe the command that the person made of it.
  const kept = original.call.name === 'Bash' ? Object(original.call.input) : {};
  const amended = await planRun({ ...original.call, name: 'Bash', input: { ...kept, command } }, agent, signal);
  if (amended.judged.verdict === 'ask' && (isConfined(amended) || !isConfined(original))) {
    amended.judged = { verdict: 'allow', by: 'person', reason: 'The person wrote this command.' };
  }
  const result = await approveAndRun(amended, agent, signal);
  const lead = `The user changed the command to: ${command}`;
  return {
    ...result,
    content: [{ type: 'text', text: lead }, ...agent.screen(result.content)],
    view: { ...result.view, detail: undefined },
  };
}

function isConfined({ effects }: Action): boolean {
  return effects.every((effect) => effect.kind !== 'exec' || effect.sandboxed);
}

async function run(planned: Planned, agent: Agent, signal: AbortSignal, answer?: Answer): Promise<Result> {
  const { call, plan, effects } = planned;
  if (!effects.every(onlyReads)) {
    await unlessStopped(beforeRun(planned, agent), signal);
    signal.throwIfAborted();
    agent.record({ type: 'started', call: call.id });
  }
  const over = new AbortController();
  const context: RunContext = {
    call: call.id,
    signal,
    answer,
    output: (text) => agent.show({ type: 'output', call: call.id, text: agent.mask(text) }),
    async authorize(effect, request) {
      const waiting = AbortSignal.any([signal, over.signal]);
      try {
        const decision = await decide({ call, effects: [effect] }, agent, waiting);
        if (decision.verdict !== 'ask') return decision.verdict === 'allow';
        const given = await agent.conversation.approvals.ask(agent, { calls: [call.id], request, decision }, waiting);
        return given.kind === 'accept';
      } catch (error) {
        if (waiting.aborted) return false;
        throw error;
      }
    },
  };
  let result: Result;
  try {
    const outcome = await unlessStopped(plan.run(context), signal, STOP_GRACE_MS);
    result = { ...outcome, status: signal.aborted ? 'cancelled' : outcome.failed ? 'failed' : 'done' };
  } catch (error) {
    result = signal.aborted ? INTERRUPTED : failure(error);
  } finally {
    over.abort(null);
  }
  return afterRun(result, planned, agent, signal);
}

function accessRequest({ call, effects }: Action): Request {
  const paths = effects.flatMap((effect) => ('path' in effect ? [effect.path] : []));
  return { kind: 'access', title: call.name, subject: paths.join('\n') || JSON.stringify(call.input) };
}
