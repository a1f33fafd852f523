import { createHash } from 'node:crypto';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import type { Fold } from '../../core/log';

const FAILURES_BEFORE_NUDGE = 3;
const FAILURES_BEFORE_STOP = 5;
const REMEMBERED_SUCCESSES = 20;

interface Repeats {
  /** The last reply's calls, by id. */
  calls: Map<string, { name: string; input: unknown }>;
  /** In how many replies each call has failed since anything new succeeded. */
  failures: Map<string, number>;
  /** The last reply's failed calls, with their tools' names. */
  justFailed: Map<string, string>;
  succeeded: string[];
}

/** Running a test again after each new edit is no repeat, but going round the same few calls is. */
const repeats: Fold<Repeats> = {
  initial: () => ({ calls: new Map(), failures: new Map(), justFailed: new Map(), succeeded: [] }),
  reduce(state, entry) {
    if (entry.type === 'end' || (entry.type === 'input' && entry.input.from === 'person')) return repeats.initial();
    if (entry.type === 'reply') {
      state.calls = new Map(
        entry.reply.content.flatMap((block) => (block.type === 'tool_use' ? [[block.id, block]] : [])),
      );
      state.justFailed.clear();
    }
    const call = entry.type === 'result' && state.calls.get(entry.call);
    if (!call || (entry.status === 'done' && !state.failures.size)) return state;
    const key = createHash('sha1')
      .update(JSON.stringify([call.name, call.input]))
      .digest('base64');
    if (entry.status !== 'done') {
      if (!state.justFailed.has(key)) state.failures.set(key, (state.failures.get(key) ?? 0) + 1);
      state.justFailed.set(key, call.name);
    } else if (!state.succeeded.includes(key) || state.failures.has(key)) {
      state.succeeded = [...state.succeeded.slice(1 - REMEMBERED_SUCCESSES), key];
      state.failures.clear();
    }
    return state;
  },
};

/** Nudges, and then stops, an agent that keeps making the same failing call. */
export function checkRepeats(agent: Agent): void {
  const { failures, justFailed } = agent.fold(repeats);
  for (const [key, name] of justFailed) {
    const times = failures.get(key) ?? 0;
    if (times >= FAILURES_BEFORE_STOP) {
      throw new Halt(`The agent made the same failing ${name} call ${times} times. Tell it how to go on.`, 'continue');
    }
    if (times === FAILURES_BEFORE_NUDGE) {
      agent.tell(
        `This same ${name} call has failed ${times} times. Read the error and try another way, or tell the user what blocks you.`,
      );
    }
  }
}
