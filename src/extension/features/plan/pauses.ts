import type { Answer } from '../../../protocol/approvals';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import { othersWork } from '../../core/others';
import { planState, reviewed } from './state';

function ask(agent: Agent, title: string, subject: string, reason: string, signal: AbortSignal): Promise<Answer> {
  const decision = { verdict: 'ask', by: 'person', reason } as const;
  return agent.conversation.approvals.ask(
    agent,
    { calls: [], request: { kind: 'access', title, subject }, decision },
    signal,
  );
}

/** Feedback sends the work back. A bare Reject ends the turn. */
function sendBack(answer: Answer, what: string, agent: Agent): void {
  if (answer.kind !== 'reject') return;
  if (!answer.note) throw new Halt('Paused. Say what should change.', 'continue');
  agent.tell(`The user sends ${what} back, with this feedback: ${agent.mask(answer.note)}`, { quiet: false });
}

export async function reviewStep(agent: Agent, signal: AbortSignal): Promise<void> {
  const { pauses, todos, stepsReviewed } = agent.fold(planState);
  const done = todos.filter(({ status }) => status === 'completed');
  const next = todos.find(({ status }) => status !== 'completed');
  if (pauses !== 'steps' || !agent.conversation.attended || !next || done.length <= stepsReviewed) return;
  const subject = `Done: ${done.at(-1)?.content}\nNext: ${next.content}`;
  const title = `Step ${done.length} of ${todos.length} is done`;
  const answer = await ask(agent, title, subject, 'Accept to go on, or reject with a note to send it back.', signal);
  agent.record({ type: 'facts' }, reviewed.with(done.length));
  sendBack(answer, 'that step (mark it in progress again)', agent);
}

export async function reviewResult(
  agent: Agent,
  evidence: () => string | undefined,
  signal: AbortSignal,
): Promise<void> {
  const { pauses, todos } = agent.fold(planState);
  if (!pauses || !agent.conversation.attended || othersWork(agent) || agent.choices.mode === 'plan') return;
  const steps = todos.map(({ content, status }) => `${status === 'completed' ? '✓' : '○'} ${content}`).join('\n');
  const subject = [steps, evidence()].filter(Boolean).join('\n\n');
  const answer = await ask(
    agent,
    'Review the result',
    subject,
    'Accept to finish, or reject with a note to send it back.',
    signal,
  );
  if (answer.kind !== 'reject') agent.record({ type: 'facts' }, reviewed.with('result'));
  sendBack(answer, 'the result', agent);
}
