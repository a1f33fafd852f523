import { isDeepStrictEqual } from 'node:util';
import type { Answer, Proposal, Request } from '../../../protocol/approvals';
import type { Entry } from '../../../protocol/entries';
import type { Agent } from '../agent';
import { unlessStopped } from '../errors';
import type { Fold, Log } from '../log';
import { transcript } from '../transcript';

export interface Asked {
  id: number;
  agent: string;
  proposal: Proposal;
  answers: Answer[];
  closed: boolean;
  /** How many of its calls have a result. */
  results?: number;
}

/** Each proposal is kept until its calls have results, since those are made from its answers. */
const asked: Fold<Map<number, Asked>> = {
  initial: () => new Map(),
  reduce(state: Map<number, Asked>, entry: Entry) {
    if (entry.type === 'proposal') {
      state.delete(entry.replaces ?? -1);
      state.set(entry.id, { id: entry.id, agent: entry.agent, proposal: entry.proposal, answers: [], closed: false });
    } else if (entry.type === 'answer') {
      const target = state.get(entry.proposal);
      target?.answers.push(entry.answer);
      if (target) target.closed = entry.closed;
    } else if (entry.type === 'result' || entry.type === 'started' || entry.type === 'end') {
      for (const [id, each] of state) {
        if (each.agent !== entry.agent) continue;
        const { calls, request } = each.proposal;
        if (entry.type === 'end') state.delete(id);
        else if (!calls.includes(entry.call)) continue;
        else if (request.kind !== 'edit') state.delete(id);
        // An edit call that has started on one file may still wait for the review of another.
        else if (entry.type === 'result' && (each.results = (each.results ?? 0) + 1) === calls.length) state.delete(id);
      }
    }
    return state;
  },
};

/** Whoever acts on the answers to one proposal. */
export interface Respondent {
  answer(answer: Answer): Promise<void>;
  /** Replaces what is undecided in an edit by the person's own version of the file. */
  revise?(text: string): Promise<void>;
}

type Act = (respondent: Respondent) => Promise<void> | undefined;

/** Carries the person's answers to whoever waits for them, one at a time. */
export class Approvals {
  readonly #log: Log;
  readonly #respondents = new Map<number, Respondent>();
  /** What came for a proposal after a reload, before its turn had begun to listen again. */
  readonly #early = new Map<number, Act[]>();
  #queue: Promise<unknown> = Promise.resolve();

  constructor(log: Log) {
    this.#log = log;
  }

  get all(): Asked[] {
    return [...this.#log.all.fold(asked).values()];
  }

  get pending(): Asked[] {
    return this.all.filter(({ closed }) => !closed);
  }

  /** An answer to a proposal that no longer waits does nothing. */
  answer(id: number, answer: Answer): Promise<void> {
    return this.#enqueue(id, (respondent) => respondent.answer(answer));
  }

  revise(id: number, text: string): Promise<void> {
    return this.#enqueue(id, (respondent) => respondent.revise?.(text));
  }

  /** Resolves once every answer given so far has taken effect. */
  async quiesce(): Promise<void> {
    await this.#queue;
  }

  /** Returns the function that stops listening. */
  listen(id: number, respondent: Respondent): () => void {
    this.#respondents.set(id, respondent);
    // If one of these fails, the proposal goes on waiting.
    for (const act of this.#early.get(id) ?? []) this.#enqueue(id, act).catch(() => undefined);
    this.#early.delete(id);
    return () => this.#respondents.delete(id);
  }

  /** Puts a proposal to the person, or waits on for the same one from before a reload. */
  async ask(agent: Agent, proposal: Proposal, signal: AbortSignal): Promise<Answer> {
    const shown = { ...proposal, request: maskedRequest(proposal, agent) };
    for (;;) {
      const answer = await this.#put(agent, shown, signal);
      if (answer) return answer;
    }
  }

  /** Takes down an agent's cards that have no call and that nothing waits on, as after a reload. */
  dropAbandoned(agent: Agent): void {
    for (const { id, proposal } of this.#unheard(agent)) {
      if (proposal.calls.length) continue;
      agent.record({ type: 'answer', proposal: id, answer: { kind: 'reject' }, by: 'default', closed: true });
    }
  }

  #unheard(agent: Agent): Asked[] {
    return this.pending.filter((each) => each.agent === agent.id && !this.#respondents.has(each.id));
  }

  /** Undefined when the end of a turn took down a card that was no part of that turn. */
  async #put(agent: Agent, proposal: Proposal, signal: AbortSignal): Promise<Answer | undefined> {
    signal.throwIfAborted();
    const left = this.#unheard(agent).find((each) => isDeepStrictEqual(each.proposal.calls, proposal.calls));
    const same = left && JSON.stringify(left.proposal) === JSON.stringify(proposal);
    const id = same ? left.id : agent.record({ type: 'proposal', proposal, replaces: left?.id }).id;
    let stopWatching: (() => void) | undefined;
    const answered = new Promise<Answer | undefined>((resolve) => {
      this.listen(id, {
        async answer(answer) {
          await applyGrant(agent, proposal, answer);
          agent.record({ type: 'answer', proposal: id, answer: masked(answer, agent), by: 'person', closed: true });
          resolve(answer);
        },
      });
      if (proposal.calls.length) return;
      stopWatching = this.#log.listen({
        entry: (entry) => entry.type === 'end' && entry.agent === agent.id && resolve(undefined),
      });
    });
    try {
      return await unlessStopped(answered, signal);
    } finally {
      stopWatching?.();
      this.#respondents.delete(id);
      // No turn will end and take it down.
      if (signal.aborted && !agent.running && !this.#log.closed) this.dropAbandoned(agent);
    }
  }

  #enqueue(id: number, act: Act): Promise<void> {
    const done = this.#queue.then(() => {
      if (!this.pending.some((each) => each.id === id)) return undefined;
      const respondent = this.#respondents.get(id);
      if (!respondent) this.#early.set(id, [...(this.#early.get(id) ?? []), act]);
      return respondent && act(respondent);
    });
    this.#queue = done.catch(() => undefined);
    return done;
  }
}

export async function applyGrant(agent: Agent, { decision }: Proposal, answer: Answer): Promise<void> {
  if (answer.kind !== 'accept' || !answer.grant) return;
  const { grant } = answer;
  if (!decision.offers?.some((offer) => isDeepStrictEqual(offer.grant, grant)))
    throw new Error('That was not on offer.');
  for (const feature of agent.features) await feature.granted?.(grant, agent);
}

/** A command that the model wrote stays exact: it is in the log already, and the person must see all of it. */
function maskedRequest({ request, calls }: Proposal, agent: Agent): Request {
  if (request.kind === 'access')
    return { ...request, title: agent.mask(request.title), subject: agent.mask(request.subject) };
  if (request.kind !== 'command') return request;
  const { command } = Object(agent.fold(transcript).open.get(calls[0] ?? '')?.input);
  return command === request.command ? request : { ...request, command: agent.mask(request.command) };
}

export function masked(answer: Answer, agent: Agent): Answer {
  if (answer.kind === 'reject' && answer.note) return { ...answer, note: agent.mask(answer.note) };
  if (answer.kind === 'amend') return { ...answer, command: agent.mask(answer.command) };
  if (answer.kind === 'reply') return { ...answer, answers: answer.answers.map((text) => agent.mask(text)) };
  return answer;
}
