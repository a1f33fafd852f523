// What the model and the person are told about permissions as a run goes on.
import type { Mode } from '../../../protocol/approvals';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import { type Fold, defineFact } from '../../core/log';
import type { Configuration } from './configuration';

const DENIED_STEPS_IN_A_ROW = 5;
const DENIED_STEPS_IN_A_TURN = 20;

const MEANINGS: Record<Mode, string> = {
  default: 'edits and commands wait for the user’s approval',
  acceptEdits: 'workspace edits and sandboxed commands run unasked',
  plan: 'nothing may change. Read, search and propose a plan; edits and commands that do more than read are denied',
  auto: 'a reviewer approves the calls that fit the user’s request',
  dontAsk: 'whatever would need approval is denied',
  bypassPermissions: 'calls run unasked, except where a rule denies them or asks',
};

const toldMode = defineFact<Mode>('mode');
const toldProblems = defineFact<string[]>('settingsProblems');

/** The other modes change nothing about how the model should work, so starting in one is no news. */
export const limitsTheModel = (mode: Mode) => mode === 'plan' || mode === 'dontAsk';

export const describeMode = (mode: Mode) => `The permission mode is now ${mode}: ${MEANINGS[mode]}.`;

export function announceMode(mode: Mode, agent: Agent): void {
  const told = agent.fold(toldMode.latest);
  if (told === mode) return;
  if (told || limitsTheModel(mode)) agent.tell(describeMode(mode), { facts: toldMode.with(mode) });
  else agent.record({ type: 'facts' }, toldMode.with(mode));
}

/** Each problem is reported once, and again if it comes back. */
export function reportProblems({ problems, restrictions, modes }: Configuration, agent: Agent): void {
  const { mode } = agent.choices;
  const current = [
    ...problems,
    ...restrictions.flatMap(({ text, source, warning }) => (warning ? `${text} (${source}): ${warning}` : [])),
    ...(modes.includes(mode) ? [] : [`The settings forbid the mode ${mode}, so default applies.`]),
  ].map((text) => agent.mask(text));
  const told = agent.conversation.log.all.fold(toldProblems.latest) ?? [];
  const fresh = current.filter((text) => !told.includes(text));
  if (!fresh.length && current.length === told.length) return;
  agent.record({ type: 'facts' }, toldProblems.with(current));
  if (fresh.length) agent.notify({ level: 'warning', text: fresh.join('\n'), remedy: 'permissions' });
}

interface Denials {
  inARow: number;
  inTurn: number;
  thisStep: boolean;
}

/** Counted in steps: calls that were made together could not learn from each other. */
const denials: Fold<Denials> = {
  initial: () => ({ inARow: 0, inTurn: 0, thisStep: false }),
  reduce(state, entry) {
    if (entry.type === 'end' || (entry.type === 'input' && entry.input.from === 'person')) return denials.initial();
    if (entry.type === 'reply') return { ...state, inARow: state.thisStep ? state.inARow : 0, thisStep: false };
    if (entry.type !== 'result' || entry.status !== 'denied' || state.thisStep) return state;
    return { inARow: state.inARow + 1, inTurn: state.inTurn + 1, thisStep: true };
  },
};

export function stopAfterDenials(agent: Agent): void {
  const { inARow, inTurn, thisStep } = agent.fold(denials);
  if (!thisStep || (inARow < DENIED_STEPS_IN_A_ROW && inTurn < DENIED_STEPS_IN_A_TURN)) return;
  throw new Halt(
    `The agent was denied ${inTurn} times, so it has stopped. Tell it how to go on, or change the mode or the rules.`,
    'permissions',
  );
}
