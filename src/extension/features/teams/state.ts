// What the log says of a conversation's team.
import type { Agent } from '../../core/agent';
import { type Child, type Teammate, sameName } from '../../core/children';
import { childrenOf, revive } from '../../core/family';
import { type Fold, defineFact } from '../../core/log';
import { latest } from '../../core/report';
import { clip } from '../../core/text/clip';

export type Member = Child & Teammate & { agent: Agent };

/** A plan goes from the member to the lead, and a shutdown the other way. */
export interface Request {
  id: string;
  kind: 'plan' | 'shutdown';
  member: string;
  text: string;
  deadline?: number;
}

export const requested = defineFact<Request>('teamRequest');
export const answered = defineFact<{ id: string; approved: boolean }>('teamAnswer');
/** The member has been handed a task, for which no earlier plan holds. */
export const handed = defineFact<number>('teamTask');
/** The tasks that the member holds. Claims end with their process, so after a reload this says what to claim again. */
export const holding = defineFact<number[]>('teamHolding');

interface Protocols {
  count: number;
  open: Map<string, Request>;
  /** The approved plan of each member that has one. */
  plans: Map<string, string>;
}

const protocols: Fold<Protocols> = {
  initial: () => ({ count: 0, open: new Map(), plans: new Map() }),
  reduce(state, entry) {
    const [request, answer] = [requested.of(entry), answered.of(entry)];
    if (request) {
      for (const { id, kind, member } of state.open.values())
        if (kind === request.kind && member === request.member) state.open.delete(id);
      state.open.set(request.id, request);
      state.count++;
    }
    if (request?.kind === 'plan' || handed.of(entry)) state.plans.delete(entry.agent);
    const asked = answer && state.open.get(answer.id);
    if (asked) state.open.delete(asked.id);
    if (asked?.kind === 'plan' && answer?.approved) state.plans.set(asked.member, asked.text);
    return state;
  },
};

export const protocolsOf = ({ conversation }: Agent) => conversation.log.all.fold(protocols);

export function openRequest({ agent }: Member, kind?: Request['kind']): Request | undefined {
  return [...protocolsOf(agent).open.values()].find(
    (each) => each.member === agent.id && each.kind === (kind ?? each.kind),
  );
}

function asMember(child: Child | undefined, anyone: Agent): Member | undefined {
  return child?.teammate && { ...child, ...child.teammate, agent: revive(child, anyone) };
}

export const memberById = (id: string, anyone: Agent) => asMember(childrenOf(anyone).get(id), anyone);
export const memberOf = (agent: Agent) => agent.parent && memberById(agent.id, agent);
export const membersOf = (anyone: Agent) =>
  [...childrenOf(anyone).values()].flatMap((child) => asMember(child, anyone) ?? []);
export const activeMembers = (anyone: Agent) => membersOf(anyone).filter(({ retired }) => !retired);

export function memberNamed(name: string, anyone: Agent): Member {
  const all = membersOf(anyone);
  const member = all.find((each) => sameName(each.name, name.trim().replace(/^@/, '')));
  if (member) return member;
  const known = all.length ? `The teammates are ${all.map((each) => each.name).join(', ')}.` : 'There is no team yet.';
  throw new Error(`There is no teammate ${JSON.stringify(clip(name, 60))}. ${known}`);
}

/** One that was stopped or has failed goes on only when the lead or the person says so. */
export function stateOf({ agent, retired }: Member): 'retired' | 'working' | 'idle' | 'stopped' | 'failed' {
  if (retired) return 'retired';
  if (agent.running) return 'working';
  const outcome = agent.fold(latest).end?.outcome ?? 'done';
  return outcome === 'done' ? 'idle' : outcome;
}

export const heldIds = ({ agent }: Member) => agent.fold(holding.latest) ?? [];

/** Such as "idle, holds #3". */
export function standingOf(member: Member): string {
  const request = openRequest(member);
  return [
    stateOf(member),
    ...heldIds(member).map((id) => `holds #${id}`),
    ...(request ? [`${request.kind} request ${request.id} is unanswered`] : []),
  ].join(', ');
}

export function roster(anyone: Agent): string {
  return membersOf(anyone)
    .map(
      (member) =>
        `${member.name} (${standingOf(member)}${member.worktree ? `, worktree ${member.worktree.name}` : ''})`,
    )
    .join('; ');
}
