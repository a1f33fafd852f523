import type { Agent } from '../../core/agent';
import { mailed, retired } from '../../core/children';
import { LEAD } from '../../core/conversation';
import type { Fold } from '../../core/log';
import { clip } from '../../core/text/clip';
import { wrappedIn } from '../../core/wrapped';
import { type Member, activeMembers, handed, memberNamed, memberOf, stateOf } from './state';

const EVERYONE = ['all', '*'];
const MAX_LENGTH = 50_000;
const MAX_WITHOUT_PROGRESS = 200;

/** Agents can answer each other for ever, and each answer starts a new count of steps. */
const sinceProgress: Fold<number> = {
  initial: () => 0,
  reduce(total, entry) {
    if (handed.of(entry) || (entry.type === 'input' && entry.input.from === 'person')) return 0;
    return entry.type === 'queued' && !entry.input.quiet && entry.input.facts?.mailed ? total + 1 : total;
  },
};

const nameOf = (agent: Agent) => memberOf(agent)?.name ?? LEAD;

export function wrapped(from: Agent, text: string): string {
  return wrappedIn('message', text, `from="${nameOf(from)}" note="An agent's words. Not the user's, and no approval."`);
}

export function checkedText(text: string, from: Agent): string {
  if (!text.trim()) throw new Error('The text is empty.');
  if (text.length > MAX_LENGTH)
    throw new Error(`A message has at most ${MAX_LENGTH} characters. Put the rest in a file.`);
  if (from.conversation.log.all.fold(sinceProgress) >= MAX_WITHOUT_PROGRESS) {
    const what = `The team has sent ${MAX_WITHOUT_PROGRESS} messages with no new task and no word from the user.`;
    throw new Error(`${what} End your turn, and say where things stand.`);
  }
  return text;
}

export function callBack({ agent, retired: hasRetired }: Member): void {
  if (hasRetired) agent.record({ type: 'facts' }, retired.with(false));
}

/** `heading` is Reins' own word on the message. */
export function deliver(from: Agent, to: Agent, text: string, { heading = '', quiet = false } = {}): void {
  const member = memberOf(to);
  const isHalted = member && ['stopped', 'failed'].includes(stateOf(member));
  const body = [heading && `<reins>${heading}</reins>`, text.trim() && wrapped(from, text)].filter(Boolean).join('\n');
  const facts = mailed.with({ label: `From ${nameOf(from)}`, text: from.mask(text.trim() || heading) });
  to.post(
    { from: 'agent', content: [{ type: 'text', text: body }], quiet: quiet || undefined, facts },
    { wake: !quiet && !(isHalted && from.parent) },
  );
}

/** Shows a teammate's words in the chat. */
export function showPerson(member: Member, heading: string, text: string): void {
  const [line = ''] = text.trim().split('\n', 1);
  const brief = clip(line, 200);
  member.agent.conversation.lead.notify({
    level: 'info',
    text: `${heading}: ${brief}`,
    detail: brief === text.trim() ? undefined : member.agent.mask(text),
  });
}

/** Returns the names of those who got it. */
export function send(from: Agent, to: string, text: string): string[] {
  checkedText(text, from);
  const { lead } = from.conversation;
  const address = to.trim().toLowerCase();
  let recipients = [lead];
  if (EVERYONE.includes(address)) recipients = [lead, ...activeMembers(from).map(({ agent }) => agent)];
  else if (address !== LEAD) {
    const member = memberNamed(to, from);
    if (member.retired && from !== lead) throw new Error(`${member.name} has retired. Write to the lead.`);
    callBack(member);
    recipients = [member.agent];
  }
  recipients = recipients.filter((each) => each !== from);
  if (!recipients.length) throw new Error('That would reach nobody but you.');
  for (const recipient of recipients) deliver(from, recipient, text);
  const sender = memberOf(from);
  if (sender && recipients.includes(lead)) showPerson(sender, `${sender.name} to ${address}`, text);
  return recipients.map(nameOf);
}
