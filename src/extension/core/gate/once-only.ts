import type { Agent } from '../agent';
import type { Outcome, RunPlan } from '../tool';

type Work = (begin: () => void, signal: AbortSignal, call: string) => Promise<Outcome> | Outcome;

const queues = new WeakMap<Agent, Promise<unknown>>();

/**
 * The plan of a call that needs no approval but changes what agents share, such as a task or a mailbox. An agent's
 * calls of this kind keep their order. Once `work` has called `begin`, a reload does not run it again.
 */
export function onceOnly(agent: Agent, work: Work): RunPlan {
  return {
    effects: [],
    waits: true,
    run({ call, signal }) {
      const done = (queues.get(agent) ?? Promise.resolve()).then(async () => {
        signal.throwIfAborted();
        const begin = () => {
          signal.throwIfAborted();
          agent.record({ type: 'started', call });
        };
        return work(begin, signal, call);
      });
      queues.set(
        agent,
        done.catch(() => undefined),
      );
      return done;
    },
  };
}
