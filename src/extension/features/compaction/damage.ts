import type { Agent } from '../../core/agent';
import { defineFact } from '../../core/log';
import type { ModelError } from '../../core/model';
import { count } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import { size } from './size';

/** How many lost records the person has been told of, and how many the history has been checked for. */
const damageReported = defineFact<number>('damageReported');
const damageHandled = defineFact<number>('damageHandled');

export function reportDamage(agent: Agent): void {
  const { store, log } = agent.conversation;
  const lost = store.damaged && store.damaged - (log.all.fold(damageReported.latest) ?? 0);
  if (lost <= 0) return;
  const text = `${count(lost, 'record')} of this conversation could not be read. Everything else is intact.`;
  agent.record({ type: 'notice', notice: { level: 'warning', text } }, damageReported.with(store.damaged));
}

/** Thinking is signed over all that came before it, so a history with a hole and thinking has to start afresh. */
export async function mendDamage(agent: Agent, startAfresh: () => Promise<void>): Promise<void> {
  const { damaged } = agent.conversation.store;
  if (!damaged || agent.fold(damageHandled.latest) === damaged) return;
  const { messages } = agent.fold(transcript);
  const signed = messages.some(({ content }) => content.some(({ type }) => type.endsWith('thinking')));
  if (signed || messages[0]?.role === 'assistant') await startAfresh();
  agent.record({ type: 'facts' }, damageHandled.with(damaged));
}

const BROKEN_HISTORY =
  /\bsignature\b|thinking\W+blocks?\b|blocks?\W+\w*\W*thinking|\btool_(use|result)\b.*\btool_(use|result)\b/i;

/** What in the history the server cannot take, and would refuse for ever. Only its words tell, as there is no code. */
export function refusedPart({ fault, message }: ModelError, agent: Agent): 'media' | 'history' | undefined {
  if (fault !== 'rejected') return undefined;
  const { media, replies } = agent.fold(size);
  if (media && /\b(image|pdf)s?\b/i.test(message)) return 'media';
  return replies && BROKEN_HISTORY.test(message) ? 'history' : undefined;
}
