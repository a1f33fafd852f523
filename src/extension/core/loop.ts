import type { Facts } from '../../protocol/entries';
import type { Reply } from '../../protocol/wire';
import type { Agent } from './agent';
import type { ModelAttempt } from './feature';
import { Batch } from './gate/batch';
import { send } from './send';
import { transcript } from './transcript';

/** One turn: steps until the model has nothing left to answer. */
export async function runTurn(agent: Agent, signal: AbortSignal): Promise<void> {
  const unfinished = () => agent.fold(transcript).due || agent.inbox.wantsReply;
  await new Batch(agent, signal).settle();
  for (;;) {
    signal.throwIfAborted();
    for (const feature of agent.having('beforeStop')) if (!unfinished()) await feature.beforeStop(agent, signal);
    if (!unfinished()) return;
    signal.throwIfAborted();
    for (const feature of agent.having('beforeStep')) await feature.beforeStep(agent, signal);
    // The message may have been withdrawn meanwhile.
    if (!unfinished()) continue;
    agent.inbox.deliver();
    const { reply, batch, facts } = await callModel(agent, signal);
    agent.record({ type: 'reply', reply }, facts);
    await batch.settle();
    signal.throwIfAborted();
    for (const feature of agent.having('afterStep')) await feature.afterStep(reply, agent, signal);
  }
}

/** Each attempt has a batch of its own, so a call that started early during a failed one leaves no trace. */
async function callModel(agent: Agent, signal: AbortSignal): Promise<{ reply: Reply; batch: Batch; facts?: Facts }> {
  let facts: Facts | undefined;
  let batch = new Batch(agent, signal);
  const attempt: ModelAttempt = async (changes) => {
    const request = { ...(await agent.request()), ...changes };
    const current = (batch = new Batch(agent, signal));
    agent.show({ type: 'discard' });
    try {
      const answered = await send(agent, request, {
        signal,
        onLive: (event) => agent.show(event),
        onCall: (call) => current.offer(call),
      });
      facts = answered.facts;
      return answered.reply;
    } catch (error) {
      current.abandon();
      agent.show({ type: 'discard' });
      throw error;
    }
  };
  const wrapped = agent
    .having('aroundModel')
    .reduceRight<ModelAttempt>(
      (next, feature) => (outer) => feature.aroundModel((inner) => next({ ...outer, ...inner }), agent, signal),
      attempt,
    );
  const reply = await wrapped();
  return { reply, batch, facts };
}
