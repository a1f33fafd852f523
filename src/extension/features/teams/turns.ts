// What happens around a teammate's turn.
import type { EntryOf } from '../../../protocol/entries';
import { type Fold, defineFact } from '../../core/log';
import { latest } from '../../core/report';
import type { Objection } from '../../core/tasks';
import { defused } from '../../core/untrusted';
import { showPerson } from './mail';
import { type Member, heldIds, holding, openRequest } from './state';
import type { Team } from './team';

const MAX_OBJECTIONS = 8;

const nudged = defineFact<'held' | 'hook'>('teamNudge');

/** What woke the teammate last, and how Reins has kept it going since. */
const errand: Fold<{ fromPerson: boolean; nudges: string[] }> = {
  initial: () => ({ fromPerson: false, nudges: [] }),
  reduce(state, entry) {
    if (entry.type !== 'input' || entry.input.quiet) return state;
    const nudge = nudged.of(entry);
    if (nudge) return { ...state, nudges: [...state.nudges, nudge] };
    return { fromPerson: entry.input.from === 'person', nudges: [] };
  },
};

/** Whether the latest turn was only a talk with the person, for which the lead is not woken. */
const talk: Fold<{ isOnly: boolean; hasEnded: boolean }> = {
  initial: () => ({ isOnly: false, hasEnded: true }),
  reduce(state, entry) {
    if (entry.type === 'end') return { ...state, hasEnded: true };
    if (holding.of(entry)) return { ...state, isOnly: false };
    if (entry.type !== 'input' || entry.input.quiet || nudged.of(entry)) return state;
    return { isOnly: entry.input.from === 'person' && (state.hasEnded || state.isOnly), hasEnded: false };
  },
};

/** A teammate goes from one task to the next within its turn, so the conversation never looks finished in between. */
export async function beforeStop(member: Member, team: Team, objection: Objection, signal: AbortSignal): Promise<void> {
  const { agent, name } = member;
  const { fromPerson, nudges } = agent.fold(errand);
  const { text } = agent.fold(latest);
  if (fromPerson && !nudges.length && text.trim()) showPerson(member, `${name} to you`, text);
  if (member.retired || openRequest(member)) return;
  const [held] = await team.held(member);
  if (held) {
    const advice = `You still hold task #${held}. Go on with it, complete it or give it back. If you wait for someone, say so.`;
    if (!nudges.includes('held')) agent.tell(advice, { quiet: false, facts: nudged.with('held') });
    return;
  }
  const task = await team.claimFor(member);
  if (task) {
    team.report(member, `${name} goes on to task #${task.id}.`);
    return team.hand(member, task);
  }
  const why =
    nudges.length < MAX_OBJECTIONS && (await objection('TeammateIdle', { teammate_name: name }, agent, signal));
  if (why) agent.tell(`A TeammateIdle hook says: ${why}`, { quiet: false, facts: nudged.with('hook') });
}

export function afterTurn({ outcome, notice }: EntryOf<'end'>, member: Member, team: Team): void {
  const { agent, name, retired, temporary } = member;
  const { lead } = agent.conversation;
  team.review();
  if (retired || (outcome === 'done' && (agent.inbox.wantsReply || openRequest(member, 'plan')))) return;
  if (outcome === 'done') {
    team.report(member, `${name} has ended its turn.`);
    if (temporary) showPerson(member, `${name} has ended its turn`, agent.fold(latest).text);
    else if (!agent.fold(talk).isOnly) team.oweReport();
    if (temporary && !heldIds(member).length) team.retire(member, 'it has no task left');
  } else if (outcome === 'stopped') lead.tell(`${name} was stopped, and goes on only if you send it a message.`);
  else
    lead.tell(defused(`${name} failed, and goes on only if you send it a message: ${notice?.text}`), {
      quiet: !team.isLive,
    });
}
