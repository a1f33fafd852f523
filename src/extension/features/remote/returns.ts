import type { Agent } from '../../core/agent';
import type { Deliver } from '../../core/delivery';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import type { RemoteCopies, Returned } from '../../core/machine';
import { withNote } from '../../core/tool';

/** When the machine's changes come back: after a command or a look at a job, and before the agent finishes. */
export function returnsFeature(copies: RemoteCopies, deliver: Deliver): Feature {
  /** Only they take changes. One that may not edit would be denied, and so undo the work of others. */
  const writers = new WeakSet<Agent>();

  async function bringBack(agent: Agent, signal: AbortSignal): Promise<Returned> {
    if (!writers.has(agent) || signal.aborted || agent.choices.mode === 'plan') return { notes: [], diverged: false };
    try {
      return await copies.bringBack(agent, (delivery) => deliver(delivery, agent, signal));
    } catch (error) {
      return { notes: [`Changes on the remote machine did not come back: ${messageOf(error)}`], diverged: true };
    }
  }

  return {
    beforeRun(_action, agent) {
      writers.add(agent);
      return copies.prepare(agent);
    },
    async afterRun(outcome, { call, effects }, agent, signal) {
      if (call.name !== 'Job' && !effects.some((effect) => effect.kind === 'exec' && !effect.readOnly)) return outcome;
      const { notes, diverged } = await bringBack(agent, signal);
      const noted = notes.reduce((each, note) => withNote(each, `[${note}]`), outcome);
      // A summary that does not begin with the exit code keeps a check from counting as passed.
      const summary = `changes not kept, ${outcome.view?.summary ?? 'done'}`;
      return diverged && !outcome.failed ? { ...noted, view: { ...outcome.view, summary } } : noted;
    },
    async beforeStop(agent, signal) {
      const { notes } = await bringBack(agent, signal);
      if (notes.length) agent.tell(notes.join('\n'));
    },
    dispose: () => copies.close(),
  };
}
