// The judge of `auto` mode. It sees nothing that a file, a page or the agent's prose could have planted.
import type { Decision } from '../../../protocol/approvals';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import { birthOf } from '../../core/family';
import type { Action } from '../../core/feature';
import type { Fold } from '../../core/log';
import { askSmallModel } from '../../core/small-model';
import { clip } from '../../core/text/clip';
import instructions from './classifier.md';

const MAX_CALL_LENGTH = 20_000;
const MAX_MESSAGES_LENGTH = 60_000;
const TIMEOUT_MS = 20_000;

/** What the person typed, without what they attached. */
const typed: Fold<string[]> = {
  initial: () => [],
  reduce(texts, entry) {
    if (entry.type === 'input' && entry.input.from === 'person' && entry.input.shown)
      texts.push(entry.input.shown.text);
    return texts;
  },
};

/** Every message gets a share, at both its ends, since an early one may forbid something. */
function messagesOf(agent: Agent): string[] {
  const texts = [...agent.conversation.lead.fold(typed), ...(birthOf(agent)?.teammate ? agent.fold(typed) : [])];
  const half = Math.max(200, Math.floor(MAX_MESSAGES_LENGTH / texts.length / 2));
  return texts.map((text) => (text.length > 2 * half ? clip(text, half) + text.slice(-half).toWellFormed() : text));
}

/** Gives back `asked`, with the cause added, whenever the answer is not a clear yes or no. */
export async function classify(
  { call, effects }: Action,
  asked: Decision,
  agent: Agent,
  signal: AbortSignal,
): Promise<Decision> {
  const unsettled = (why: string): Decision => ({ ...asked, reason: `${asked.reason}\n${why}`.trim() });
  const { description: _, ...input } = Object(call.input);
  if (JSON.stringify(input).length > MAX_CALL_LENGTH) return unsettled('The call is too long for auto mode to judge.');
  const question = {
    messages: messagesOf(agent),
    workspace: agent.roots,
    call: { tool: call.name, input },
    effects,
    noted: [asked.reason, ...(asked.warnings ?? [])].filter(Boolean),
  };
  try {
    const reply = await askSmallModel(
      'permission',
      { maxTokens: 2048, system: instructions.trim(), text: JSON.stringify(question) },
      agent,
      AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]),
    );
    const text = textsIn(reply.content).join('');
    const [, word, why = ''] = /^(allow|deny|ask): *(.*)$/i.exec(text.trim()) ?? [];
    const verdict = reply.stop === 'end_turn' ? word?.toLowerCase() : undefined;
    if (!verdict) return unsettled('Auto mode got no clear verdict.');
    const reason = `Auto mode: ${clip(why, 300)}`;
    return verdict === 'allow' || verdict === 'deny' ? { verdict, by: 'classifier', reason } : unsettled(reason);
  } catch (error) {
    signal.throwIfAborted();
    return unsettled(`Auto mode could not judge it: ${messageOf(error)}`);
  }
}
