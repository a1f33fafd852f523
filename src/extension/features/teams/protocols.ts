// Requests that have an id and get one answer: a teammate's plan, and a shutdown.
import type { Decision } from '../../../protocol/approvals';
import type { Agent } from '../../core/agent';
import { lineOf } from '../../core/family';
import type { Action } from '../../core/feature';
import { looksOnly } from '../../core/role';
import { checkedText, deliver, showPerson } from './mail';
import { type Member, type Request, answered, memberById, memberOf, protocolsOf, requested } from './state';

function open(member: Member, fields: Omit<Request, 'id' | 'member'>): string {
  const id = `r${protocolsOf(member.agent).count + 1}`;
  const request = { ...fields, id, member: member.id, text: member.agent.mask(fields.text) };
  member.agent.record({ type: 'facts' }, requested.with(request));
  return id;
}

export function submitPlan(member: Member, plan: string): string {
  const { agent, name } = member;
  const id = open(member, { kind: 'plan', text: checkedText(plan, agent) });
  const heading = `${name} submits a plan, and waits. Judge it, then call Respond with request_id "${id}".`;
  deliver(agent, agent.conversation.lead, plan, { heading });
  showPerson(member, `${name} submits a plan`, plan);
  return id;
}

export function requestShutdown(member: Member, seconds: number, reason = ''): string {
  const { agent } = member;
  const id = open(member, { kind: 'shutdown', text: reason, deadline: Date.now() + seconds * 1000 });
  const heading = `You are asked to shut down, and will be stopped in ${seconds} s unless you answer. Leave your work in order, then call Respond with request_id "${id}". Refuse only with a reason.`;
  deliver(agent.conversation.lead, agent, reason, { heading });
  return id;
}

/** The open request that is this agent's to answer. The person answers as the lead. */
export function requestFor(id: string, agent: Agent): { request: Request; member: Member } {
  const own = [...protocolsOf(agent).open.values()].filter(({ kind, member }) =>
    kind === 'plan' ? !agent.parent : member === agent.id,
  );
  const request = own.find((each) => each.id === id.trim());
  const member = request && memberById(request.member, agent);
  if (request && member) return { request, member };
  const others = own.length ? ` These do: ${own.map((each) => each.id).join(', ')}.` : '';
  throw new Error(`No request "${id}" waits for your answer.${others}`);
}

export function close({ id }: Request, { agent }: Member, approved: boolean): void {
  agent.record({ type: 'facts' }, answered.with({ id, approved }));
}

export function verdictOn({ id }: Request, approved: boolean): string {
  return approved
    ? `Your plan ${id} is approved, so carry it out. The usual permissions still apply.`
    : `Your plan ${id} is not approved. Submit a better one.`;
}

/** Denies every change to a teammate without an approved plan, and to its subagents. It never allows anything. */
export function judgeByPlan({ call, effects }: Action, agent: Agent): Decision | undefined {
  if (!agent.parent || !call.id) return undefined;
  const { taskId: _, status, ...edits } = Object(call.input);
  const onlyClaims = ['in_progress', 'pending'].includes(status) && !Object.keys(edits).length;
  const changesTasks = call.name === 'TaskCreate' || (call.name === 'TaskUpdate' && !onlyClaims);
  if (!changesTasks && looksOnly(effects)) return undefined;
  const isBound = lineOf(agent).some((each) => memberOf(each)?.plans && !protocolsOf(each).plans.has(each.id));
  const reason = 'Nothing may change until a plan, sent with SubmitPlan, has been approved.';
  return isBound ? { verdict: 'deny', by: 'mode', reason } : undefined;
}
