import type { Agent } from '../agent';
import { unlessStopped } from '../errors';
import { transcript } from '../transcript';

/**
 * A call without effects may start while its reply still streams. One that starts an agent or asks the person waits
 * here first, since that reply may yet fail.
 */
export async function untilLogged(call: string, agent: Agent, signal: AbortSignal): Promise<void> {
  if (call.startsWith('own_')) return;
  const isLogged = () => agent.fold(transcript).open.has(call);
  let stopListening: (() => void) | undefined;
  const logged = new Promise<void>((resolve) => {
    if (isLogged()) resolve();
    else
      stopListening = agent.conversation.log.listen({
        entry: ({ type }) => type === 'reply' && isLogged() && resolve(),
      });
  });
  await unlessStopped(logged, signal).finally(() => stopListening?.());
  const { stop } = agent.fold(transcript).lastReply ?? {};
  if (stop !== 'tool_use' && stop !== 'end_turn') throw new Error(`Not run, because the reply ended early (${stop}).`);
}
