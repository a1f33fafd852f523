import type { ToolCall } from '../../../protocol/wire';
import type { Agent } from '../agent';
import { realCall } from '../tool';
import { transcript } from '../transcript';
import { settleEdits } from './edits';
import { judge } from './judge';
import { INTERRUPTED, NOT_RUN, type Result, failure, recordResult } from './results';
import { type Planned, approveAndRun, planRun, runsBesideOthers, startsEarly } from './run';

const GOOD_STOPS = new Set(['tool_use', 'end_turn', 'stop_sequence', 'pause_turn']);

/**
 * The calls of one reply. Harmless ones run side by side, from the moment they are complete. Any other waits for the
 * reply to end well and for every call before it.
 */
export class Batch {
  readonly #agent: Agent;
  readonly #signal: AbortSignal;
  readonly #early = new Map<string, Promise<Result>>();
  #abandoned: AbortController | undefined;
  /** Resolves to whether every call so far has started early. */
  #offers = Promise.resolve(true);
  /** The first call that had to wait. Only harmless calls come before it, so its plan holds. */
  #held: Planned | undefined;

  constructor(agent: Agent, signal: AbortSignal) {
    this.#agent = agent;
    this.#signal = signal;
  }

  /** Takes a call of a reply that is still streaming. */
  offer(made: ToolCall): void {
    const call = realCall(made);
    const signal = AbortSignal.any([this.#signal, (this.#abandoned ??= new AbortController()).signal]);
    this.#offers = this.#offers.then(async (allStarted) => {
      if (!allStarted || this.#isEdit(call)) return false;
      const planned = await planRun(call, this.#agent, signal).catch(() => undefined);
      if (!planned || !startsEarly(planned)) {
        this.#held = planned;
        return false;
      }
      this.#early.set(call.id, approveAndRun(planned, this.#agent, signal));
      return true;
    });
  }

  abandon(): void {
    this.#abandoned?.abort();
  }

  /** Gives each open call of the last logged reply exactly one result, even if an earlier process received it. */
  async settle(): Promise<void> {
    await this.#offers;
    const agent = this.#agent;
    const calls = [...agent.fold(transcript).open.values()];
    if (!calls.length) return this.abandon();
    const running: Promise<void>[] = [];
    const finish = async (call: ToolCall, result: Result | Promise<Result>) => recordResult(agent, call, await result);
    const track = (work: Promise<void>) => {
      work.catch(() => undefined); // It is awaited below, but may fail before that.
      running.push(work);
    };

    const waiting = calls.filter((call) => {
      const result = this.#early.get(call.id) ?? this.#refusal(call);
      if (result) track(finish(call, result));
      return !result;
    });
    for (let call; (call = waiting[0]);) {
      if (this.#isEdit(call)) {
        const end = waiting.findIndex((each) => !this.#isEdit(each));
        await Promise.all(running);
        await settleEdits(waiting.splice(0, end < 0 ? waiting.length : end), agent, this.#signal);
        continue;
      }
      waiting.shift();
      let planned: Planned;
      try {
        planned = await this.#plan(call);
      } catch (error) {
        await finish(call, this.#signal.aborted ? NOT_RUN : failure(error));
        continue;
      }
      const alone = !runsBesideOthers(planned);
      if (alone) await Promise.all(running);
      track(finish(call, approveAndRun(planned, agent, this.#signal)));
      if (alone) await Promise.all(running);
    }
    await Promise.all(running);
  }

  #plan(call: ToolCall): Promise<Planned> | Planned {
    const held = this.#held;
    // The mode may have changed while the reply streamed, so it is judged again.
    if (held?.call.id === call.id && !this.#signal.aborted) return { ...held, judged: judge(held, this.#agent) };
    return planRun(call, this.#agent, this.#signal);
  }

  #refusal(call: ToolCall): Result | undefined {
    const { started, lastReply } = this.#agent.fold(transcript);
    if (started.has(call.id)) return INTERRUPTED;
    const { stop = 'tool_use', malformed } = lastReply ?? {};
    const cut = stop === 'max_tokens' ? ' The reply hit the output limit: send less in one reply.' : '';
    if (malformed?.includes(call.id)) return failure(`Not run: the input was cut off or is not valid JSON.${cut}`);
    return GOOD_STOPS.has(stop) ? undefined : failure(`Not run, because the reply ended early (${stop}).${cut}`);
  }

  #isEdit(call: ToolCall): boolean {
    return this.#agent.tool(call.name)?.edits?.(call.input) === true;
  }
}
