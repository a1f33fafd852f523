// A run lasts from a schedule's prompt to the next message, so its cap holds for the agents that it starts too.
import type { EntryOf } from '../../../protocol/entries';
import { type Spending, dollars } from '../../../protocol/usage';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { LEAD } from '../../core/conversation';
import { Halt } from '../../core/errors';
import { type Fold } from '../../core/log';
import { type Schedule, scheduled } from '../../core/schedules';
import { clip } from '../../core/text/clip';
import { transcript } from '../../core/transcript';

/** What the cap counts for a call to a model whose price is not known. */
const UNPRICED_CALL_USD = 0.05;
const MAX_REPLY_LENGTH = 2000;

const latestMessage: Fold<EntryOf<'input'> | undefined> = {
  initial: () => undefined,
  reduce: (last, entry) =>
    entry.type === 'input' && entry.input.from === 'person' && entry.agent === LEAD ? entry : last,
};

export function currentRun({ conversation }: Agent) {
  const entry = conversation.log.all.fold(latestMessage);
  const run = entry && scheduled.of(entry);
  return run && { ...run, entry: entry.id };
}

/** The schedule's prompt, while it waits for a turn to end. */
export const queuedRun = (id: string, lead: Agent): number | undefined =>
  lead.inbox.waiting.find(({ input }) => scheduled.of(input)?.id === id)?.id;

export const isRunning = (id: string, lead: Agent): boolean => lead.conversation.working && currentRun(lead)?.id === id;

export const spentOn = (day: string, { spent }: Schedule): number => (spent.day === day ? spent.today : 0);

const counted = ({ usd, calls }: Spending) => usd ?? calls * UNPRICED_CALL_USD;

/** It passes no composer, and what the chat shows starts with a word, so it is never taken for a command. */
export function begin({ id, prompt }: Schedule, allowance: number, lead: Agent): void {
  const heading = `<reins>Schedule ${id} sends this. The user may be away.</reins>`;
  lead.post({
    from: 'person',
    content: [{ type: 'text', text: `${heading}\n${prompt}` }],
    shown: { text: `Scheduled: ${prompt}`, chips: [] },
    later: lead.running || undefined,
    facts: scheduled.with({ id, allowance }),
  });
}

export function holdAtCap(agent: Agent, spending: () => Spending): void {
  const run = currentRun(agent);
  if (!run || counted(spending()) < run.allowance) return;
  throw new Halt(
    `The schedule has reached its spending cap: this run had ${dollars(run.allowance)}. Send a message to go on.`,
  );
}

export interface Ending {
  entry: number;
  at: number;
  day: string;
  spending: Spending;
  outcome: string;
}

/** A run may end more than one turn, so only what is new is added. */
export function afterRun(schedule: Schedule, { entry, at, day, spending, outcome }: Ending, lead: Agent): Schedule {
  const usd = counted(spending);
  const more = Math.max(0, usd - (schedule.last?.entry === entry ? schedule.last.usd : 0));
  const blocks = outcome === 'done' ? (lead.fold(transcript).lastReply?.content ?? []) : [];
  const reply = lead.mask(textsIn(blocks).join(''));
  return {
    ...schedule,
    spent: { day, today: spentOn(day, schedule) + more, total: schedule.spent.total + more },
    last: { entry, at, usd, outcome, reply: clip(reply, MAX_REPLY_LENGTH) },
  };
}
