import type { Reply } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { Halt } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { type Fold, defineFact } from '../../core/log';
import { type Fault, ModelError } from '../../core/model';
import { Waits, backoff } from './waits';

const PASSING = new Set<Fault>(['overloaded', 'rateLimit', 'connection']);

/** About an hour for a person, who can press Stop, and four minutes for a script. */
const RETRIES = { attended: 100, unattended: 12 };
/** A server that has never answered is more likely a wrong address than an outage. */
const RETRIES_UNREACHED = 2;
const OVERLOADS_BEFORE_FALLBACK = 3;
const LONGEST_WAIT_MS = 15 * 60_000;

/** None costs more than the model that it stands in for. A cloud's spelling has none, since it may name a region. */
const FALLBACKS = new Map([
  ['claude-fable-5-2', 'claude-opus-5-6'],
  ['claude-opus-5-6', 'claude-opus-5-5'],
  ['claude-opus-5-5', 'claude-sonnet-5-6'],
]);

const fallbackFact = defineFact<string | null>('fallback');

/** A fallback lasts for the turn, since each change of model loses the prompt cache. */
const standIn: Fold<string | null> = {
  initial: () => null,
  reduce(model, entry) {
    const changed = fallbackFact.of(entry);
    if (changed !== undefined) return changed;
    return entry.type === 'end' || (entry.type === 'choices' && entry.choices.model) ? null : model;
  },
};

export interface Recovery extends Feature {
  /** Sends until there is a reply, or a fault that waiting cannot fix. */
  persist: (send: (model: string) => Promise<Reply>, agent: Agent, signal: AbortSignal) => Promise<Reply>;
  retryNow: () => void;
}

export function recoveryFeature(chosenFallback: () => string | undefined): Recovery {
  const waits = new Waits();
  let reached = false;

  async function persist(send: (model: string) => Promise<Reply>, agent: Agent, signal: AbortSignal): Promise<Reply> {
    let overloads = 0;
    for (let retry = 1; ; retry++) {
      const chosen = agent.choices.model;
      const model = agent.fold(standIn) ?? chosen;
      try {
        const reply = await send(model);
        reached = true;
        return reply;
      } catch (error) {
        if (signal.aborted || !(error instanceof ModelError)) throw error;
        if (model !== chosen && (error.fault === 'rejected' || error.fault === 'auth')) {
          switchTo(null, `${model} cannot stand in, so Reins tries ${chosen} again. ${error.message}`, agent);
          overloads = -Infinity;
          continue;
        }
        if (!PASSING.has(error.fault)) throw error;
        reached ||= error.fault !== 'connection';
        const most = reached ? RETRIES[agent.conversation.attended ? 'attended' : 'unattended'] : RETRIES_UNREACHED;
        if (retry > most) throw new Halt(`${error.message} Reins gave up after ${retry} tries.`, error.remedy);

        if (error.fault === 'overloaded' && ++overloads === OVERLOADS_BEFORE_FALLBACK && model === chosen) {
          const fallback = chosenFallback() ?? FALLBACKS.get((await agent.conversation.model.traits(chosen)).id);
          if (fallback && fallback !== chosen) {
            switchTo(fallback, `${chosen} is overloaded, so ${fallback} takes over for the rest of this turn.`, agent);
            continue;
          }
        }
        await waits.wait(delayAfter(error, retry), `${error.message} Retry ${retry} of ${most}.`, agent, signal);
      }
    }
  }

  return {
    persist,
    retryNow: () => waits.skip(),
    opened(agent) {
      agent.conversation.log.listen({ live: ({ type }) => void (reached ||= type === 'block') });
    },
    aroundModel: (next, agent, signal) => persist((model) => next({ model }), agent, signal),
  };
}

function switchTo(model: string | null, text: string, agent: Agent): void {
  agent.record({ type: 'notice', notice: { level: 'warning', text: agent.mask(text) } }, fallbackFact.with(model));
}

function delayAfter({ message, retryAfterMs = 0 }: ModelError, retry: number): number {
  if (retryAfterMs <= LONGEST_WAIT_MS) return Math.max(retryAfterMs, backoff(retry));
  const minutes = Math.ceil(retryAfterMs / 60_000);
  throw new Halt(`${message} The server asks to wait ${minutes} minutes. Continue after that.`, 'continue');
}
