import type { Action, Page, PageItem } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import { messageAction, nameOf } from '../../core/children';
import { latest } from '../../core/report';
import { clip } from '../../core/text/clip';
import { type Member, membersOf, openRequest, standingOf, stateOf } from './state';

const MAX_TEXT_LENGTH = 50_000;
const STATES = { working: 'busy', idle: 'ok', stopped: 'warning', failed: 'error', retired: 'off' } as const;

const act = (label: string, args: string, ask?: string): Action => ({ label, command: 'team', args, ask });
export const RESUME = act('Resume Team', 'resume');

export function itemOf(member: Member, costOf: (agent: string) => string): PageItem {
  const { id, name, agent, worktree } = member;
  const state = stateOf(member);
  const plan = openRequest(member, 'plan');
  return {
    label: nameOf(member),
    state: plan ? 'warning' : STATES[state],
    detail: [standingOf(member), worktree && `worktree ${worktree.name}`, costOf(id)].filter(Boolean).join(' · '),
    text: clip(plan?.text ?? agent.fold(latest).text, MAX_TEXT_LENGTH) || undefined,
    actions: [
      ...(plan
        ? [act('Approve Plan', `approve ${plan.id}`), act('Send Back', `reject ${plan.id}`, 'What to change')]
        : []),
      { label: 'Open', command: 'agents', args: id },
      messageAction(member),
      ...(state === 'working' ? [{ label: 'Stop', command: 'agents', args: `stop ${id}` }] : []),
      ...(state === 'retired' ? [] : [act('Retire', `retire ${name}`)]),
    ],
  };
}

export function teamPage(lead: Agent, isLive: boolean, costOf: (agent: string) => string): Page {
  const members = membersOf(lead);
  const states = members.map(stateOf);
  const isPaused = states.some((state) => state === 'stopped' || state === 'failed' || (state === 'idle' && !isLive));
  return {
    title: 'Team',
    actions: [...(isPaused ? [RESUME] : []), { label: 'Tasks', command: 'tasks' }],
    sections: [
      { empty: 'No teammates yet. Ask the agent for a team.', items: members.map((each) => itemOf(each, costOf)) },
    ],
  };
}
