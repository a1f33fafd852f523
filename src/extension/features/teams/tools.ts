import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { assign } from '../../core/family';
import { onceOnly } from '../../core/gate/once-only';
import { defineTool } from '../../core/tool';
import { type Enlisting, enlist } from './enlist';
import { callBack, checkedText, deliver, send } from './mail';
import { close, requestFor, requestShutdown, submitPlan, verdictOn } from './protocols';
import { memberNamed, memberOf } from './state';
import type { Team } from './team';
import teammateDescription from './teammate-tool.md';

const SHUTDOWN_SECONDS = 120;

export function teamTools(teamOf: (agent: Agent) => Team, services: Enlisting) {
  const text = z.optional(z.string());

  const teammate = defineTool({
    name: 'Teammate',
    description: teammateDescription,
    input: z.object({
      name: z.string(),
      description: z.string(),
      prompt: z.string(),
      subagent_type: text,
      isolation: z.optional(z.literal('worktree')),
      plan_required: z.optional(z.boolean()),
    }),
    plan: ({ name, description, prompt, subagent_type, isolation, plan_required }, lead) =>
      onceOnly(lead, async (begin, signal, call) => {
        checkedText(prompt, lead);
        const recruit = {
          name,
          type: subagent_type,
          task: description,
          plans: plan_required,
          isolated: Boolean(isolation),
        };
        const bear = await enlist(recruit, lead, services, signal);
        begin();
        const agent = bear();
        assign(agent, prompt, { call, background: true });
        teamOf(lead).activate();
        const limit = agent.role?.readOnly ? ' It only reads, so it takes only tasks of which it is the owner.' : '';
        return { content: `${name} has started.${limit} You are woken when the team is at rest: do not poll.` };
      }),
  });

  const sendMessage = defineTool({
    name: 'SendMessage',
    description: 'Sends a message, which wakes its recipient. `to` is a teammate\'s name, "lead" or "all".',
    input: z.object({ to: z.string(), message: z.string() }),
    plan: ({ to, message }, agent) =>
      onceOnly(agent, (begin) => {
        begin();
        return { content: `Sent to ${send(agent, to, message).join(', ')}.`, view: { detail: message } };
      }),
  });

  const submit = defineTool({
    name: 'SubmitPlan',
    description: 'Asks the lead to approve your plan.',
    input: z.object({ plan: z.string() }),
    plan: ({ plan }, agent) =>
      onceOnly(agent, (begin) => {
        const member = memberOf(agent);
        if (!member) throw new Error('Only a teammate submits a plan.');
        begin();
        return { content: `Submitted as request ${submitPlan(member, plan)}. End your turn: the answer wakes you.` };
      }),
  });

  const shutdown = defineTool({
    name: 'RequestShutdown',
    description: `Asks a teammate to finish and retire. It may refuse. Without an answer in \`seconds\` (${SHUTDOWN_SECONDS}) it is stopped. Idle teammates cost nothing and retire by themselves.`,
    input: z.object({ to: z.string(), message: text, seconds: z.optional(z.int().check(z.gte(1), z.lte(3600))) }),
    plan: ({ to, message, seconds = SHUTDOWN_SECONDS }, lead) =>
      onceOnly(lead, (begin) => {
        const member = memberNamed(to, lead);
        if (member.retired) return { content: `${member.name} has retired already.` };
        checkedText(message || 'Shut down.', lead);
        begin();
        const id = requestShutdown(member, seconds, message);
        teamOf(lead).review();
        return { content: `Sent as request ${id}. The answer comes as a message.` };
      }),
  });

  const respond = defineTool({
    name: 'Respond',
    description: 'Answers a plan or a shutdown request that was sent to you.',
    input: z.object({ request_id: z.string(), approve: z.boolean(), message: text }),
    plan: ({ request_id, approve, message = '' }, agent) =>
      onceOnly(agent, (begin) => {
        const { request, member } = requestFor(request_id, agent);
        const { lead } = agent.conversation;
        if (!approve && !message.trim()) throw new Error('Say in `message` why not.');
        if (message.trim()) checkedText(message, agent);
        begin();
        close(request, member, approve);
        if (request.kind === 'plan') {
          callBack(member);
          deliver(lead, member.agent, message, { heading: verdictOn(request, approve) });
        } else {
          const heading = `${member.name} ${approve ? 'accepts' : 'refuses'} the shutdown request ${request.id}.`;
          deliver(agent, lead, message, { heading });
          if (approve) teamOf(agent).retire(member, 'it was asked to');
        }
        return { content: 'Answered.', view: { summary: approve ? 'approved' : 'refused', detail: message } };
      }),
  });

  return {
    first: [teammate],
    lead: [teammate, sendMessage, shutdown, respond],
    member: [sendMessage, respond],
    planner: [sendMessage, respond, submit],
  };
}
