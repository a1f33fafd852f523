import type { PageItem } from '../../../protocol/pages';
import type { Content } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { mailed } from '../../core/children';
import { turnIsOpen } from '../../core/conversation';
import type { Feature } from '../../core/feature';
import type { Fold } from '../../core/log';
import type { Objection } from '../../core/tasks';
import { type CommandServices, teamCommand } from './command';
import { wrapped } from './mail';
import { RESUME, itemOf } from './page';
import { judgeByPlan } from './protocols';
import { activeMembers, memberById, memberOf, membersOf, protocolsOf, roster } from './state';
import { Team, type TeamServices } from './team';
import teammatePrompt from './teammate.md';
import { teamTools } from './tools';
import { afterTurn, beforeStop } from './turns';
import { catchUp, handIn } from './worktree';

const PLANS =
  'You can change nothing until the lead approves a plan, and each new task needs its own. Explore, then call SubmitPlan.';

const brief: Fold<Content[] | undefined> = {
  initial: () => undefined,
  reduce: (first, entry) =>
    first ??
    (entry.type === 'input' && entry.input.from === 'agent' && !mailed.of(entry) ? entry.input.content : first),
};

export interface Teams extends Feature {
  /** The teammates that have not retired. */
  running(lead: Agent): PageItem[];
  /** Brings back the work of a teammate that has a worktree, and says how that went. Throws unless all of it came. */
  handIn(agent: Agent, signal: AbortSignal): Promise<string | undefined>;
}

function restate(agent: Agent): Content[] {
  const member = memberOf(agent);
  if (agent.parent ? !member : !membersOf(agent).length) return [];
  const { open, plans } = protocolsOf(agent);
  const plan = plans.get(agent.id);
  const submitted = [...open.values()].flatMap(({ id, kind, member: from, text }) => {
    const author = !member && kind === 'plan' && memberById(from, agent);
    return author ? `<reins>The plan of request ${id}:</reins>\n${wrapped(author.agent, text)}` : [];
  });
  const given = member && agent.fold(brief);
  const texts = [
    `<reins>You are ${member?.name ?? 'the lead'}. The teammates: ${roster(agent)}.</reins>`,
    ...submitted,
    ...(plan ? [`<reins>Your approved plan:</reins>\n${wrapped(agent, plan)}`] : []),
    ...(given ? ['<reins>Your brief, as it was given:</reins>'] : []),
  ];
  return [...texts.map((text) => ({ type: 'text' as const, text })), ...(given ?? [])];
}

/** Teammates are children of the lead that stay, with their inboxes as mailboxes. */
export function teamsFeature(services: TeamServices & CommandServices & { objection: Objection }): Teams {
  let team: Team | undefined;
  let tools: ReturnType<typeof teamTools> | undefined;
  const teamOf = ({ conversation }: Agent) => (team ??= new Team(conversation.lead, services));

  return {
    deferred(agent) {
      tools ??= teamTools(teamOf, services);
      const member = memberOf(agent);
      if (agent.parent) return member ? tools[member.plans ? 'planner' : 'member'] : [];
      return membersOf(agent).length ? tools.lead : tools.first;
    },
    hides: (tool, agent) => tool === 'Teammate' && agent?.offers('Agent') === false,
    commands: () => [teamCommand(teamOf, services)],
    prompt(agent) {
      const member = memberOf(agent);
      return member && `${teammatePrompt.trim().replace('{name}', member.name)} ${member.plans ? PLANS : ''}`;
    },
    judge: judgeByPlan,
    restate,
    recover(lead, resuming) {
      const members = activeMembers(lead);
      if (!members.length) return;
      teamOf(lead).reclaim();
      if (resuming) return teamOf(lead).activate();
      const names = members.filter(({ agent }) => agent.fold(turnIsOpen)).map(({ name }) => name);
      if (names.length)
        lead.notify({ level: 'info', text: `The team was interrupted: ${names.join(', ')}.`, actions: [RESUME] });
    },
    async beforeStep(agent, signal) {
      const member = memberOf(agent);
      if (member?.retired) agent.stop();
      signal.throwIfAborted();
      teamOf(agent).activate();
      if (member?.worktree) await catchUp(member, await teamOf(agent).held(member), services.isolation);
    },
    async beforeStop(agent, signal) {
      const member = memberOf(agent);
      if (member) await beforeStop(member, teamOf(agent), services.objection, signal);
    },
    afterTurn(end, agent) {
      const member = memberOf(agent);
      if (member) afterTurn(end, member, teamOf(agent));
      else if (team?.isWatching) team.review();
      // A worktree's sandbox is a process of its own, which is far larger than an idle teammate.
      if (member?.worktree && !agent.inbox.wantsReply && !services.hasJobs())
        services.release(agent).catch(() => undefined);
    },
    running: (lead) => activeMembers(lead).map((member) => itemOf(member, services.costOf)),
    handIn: (agent, signal) => handIn(agent, services.isolation, signal),
    busy: () => team?.isWatching ?? false,
    beforeClose: () => team?.close(),
  };
}
