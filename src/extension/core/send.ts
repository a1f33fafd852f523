import { isDeepStrictEqual } from 'node:util';
import type { Facts } from '../../protocol/entries';
import type { Message, Reply } from '../../protocol/wire';
import type { Agent } from './agent';
import { messageOf } from './errors';
import type { Fold } from './log';
import type { ModelRequest, Sending, StreamOptions } from './model';
import { type OwnText, type Sent, failedRequest, sent } from './sent';
import { transcript } from './transcript';

const lastSetup: Fold<string | undefined> = {
  initial: () => undefined,
  reduce(json, entry) {
    const { setup, own } = sent.of(entry) ?? {};
    return setup && !own ? JSON.stringify(setup) : json;
  },
};

/** The failed attempt that holds a side call's messages, so that an outage does not log them with every retry. */
const holders = new WeakMap<Message[], number>();

/** One attempt. A failure is logged; `facts` belong on the entry of the reply. A side call has a `purpose`. */
export async function send(
  agent: Agent,
  request: ModelRequest,
  options: StreamOptions,
  purpose?: string,
): Promise<{ reply: Reply; facts: Facts }> {
  const { system: _, tools: __, messages, ...settings } = request;
  const record: Sent = { at: Date.now(), own: purpose ? ownText(agent, request) : undefined };
  let sending: Sending | undefined;
  function facts(): Facts {
    const setup = { ...settings, dialect: sending?.dialect };
    return sent.with(purpose || JSON.stringify(setup) !== agent.fold(lastSetup) ? { ...record, setup } : record);
  }
  try {
    const reply = await agent.conversation.model.stream(request, {
      ...options,
      onSend: (given) => (sending = given),
      onLive(event) {
        record.firstMs ??= Date.now() - record.at;
        options.onLive?.(event);
      },
    });
    return { reply, facts: facts() };
  } catch (error) {
    if (!sending || agent.conversation.log.closed) throw error;
    const failure = { model: sending.model, usage: sending.usage, error: agent.mask(messageOf(error)), purpose };
    const { id } = agent.record({ type: 'facts' }, { ...facts(), ...failedRequest.with(failure) });
    if (Array.isArray(record.own?.rest)) holders.set(messages, id);
    throw error;
  }
}

function ownText(agent: Agent, { system, tools, messages }: ModelRequest): OwnText {
  const { prefix, messages: history } = agent.fold(transcript);
  const differs = messages.findIndex((message, index) => message !== history[index]);
  const shared = differs < 0 ? messages.length : differs;
  return {
    after: agent.conversation.log.branch(agent.id).entries.at(-1)?.id ?? null,
    ...(system !== prefix?.system && { system }),
    ...(!isDeepStrictEqual(tools, prefix?.tools) && { tools }),
    shared,
    rest: holders.get(messages) ?? messages.slice(shared),
  };
}
