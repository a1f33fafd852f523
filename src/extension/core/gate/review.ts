import type { Answer, Decision, Proposal } from '../../../protocol/approvals';
import type { Agent } from '../agent';
import { messageOf, unlessStopped } from '../errors';
import { fromEditor } from '../text/line-ends';
import { previewOf } from '../text/preview';
import { type Asked, applyGrant, masked } from './approvals';
import { type Draft, acceptedText, hunksBetween, storedForm, verdictsOf, writeChange } from './draft';

/** How an edit to one file ended. */
export interface Settled {
  draft: Draft;
  /** `draft.original` with whatever was written. */
  text: string | null;
  notes: string[];
  /** Why the rest could not be written. */
  error?: string;
  /** The turn was stopped before everything was decided. */
  stopped?: boolean;
}

export function propose(agent: Agent, draft: Draft, calls: string[], decision: Decision, replaces?: number): Asked {
  const diff = previewOf(draft.path, draft.before, draft.hunks, (text) => agent.mask(text));
  const name = agent.conversation.store.saveDraft(JSON.stringify(draft));
  const proposal: Proposal = { calls, decision, request: { kind: 'edit', diff, draft: name } };
  const { id } = agent.record({ type: 'proposal', proposal, replaces });
  return { id, agent: agent.id, proposal, answers: [], closed: false };
}

/** The person's review of one file. Each accepted hunk is written at once. */
export class Review {
  readonly #agent: Agent;
  readonly #beforeWrite: () => Promise<void>;
  #asked: Asked;
  #draft: Draft;
  #error: string | undefined;
  #stopListening: (() => void) | undefined;
  #finish: (() => void) | undefined;

  constructor(agent: Agent, asked: Asked, draft: Draft, beforeWrite: () => Promise<void>) {
    this.#agent = agent;
    this.#asked = { ...asked, answers: [...asked.answers] };
    this.#draft = draft;
    this.#beforeWrite = beforeWrite;
  }

  /** Resolves when every hunk is decided, or at Stop with what was accepted until then. */
  async settled(signal: AbortSignal): Promise<Settled> {
    if (!this.#asked.closed) {
      this.#listen(signal);
      await unlessStopped(new Promise<void>((resolve) => (this.#finish = resolve)), signal).catch(() => undefined);
      // No write begins after Stop. One that is under way is waited for, so that the report is true.
      await this.#agent.conversation.approvals.quiesce();
      this.#stopListening?.();
    }
    const stopped = !this.#asked.closed;
    return { draft: this.#draft, text: this.#accepted(), notes: this.#notes(), error: this.#error, stopped };
  }

  /** Deletes the stored texts, once the calls have their results. */
  discard(): void {
    const { request } = this.#asked.proposal;
    if (request.kind === 'edit') this.#agent.conversation.store.dropDraft(request.draft);
  }

  #listen(signal: AbortSignal): void {
    this.#stopListening?.();
    this.#stopListening = this.#agent.conversation.approvals.listen(this.#asked.id, {
      answer: async (answer) => (signal.aborted ? undefined : this.#answer(answer, signal)),
      revise: async (text) => (signal.aborted ? undefined : this.#revise(text, signal)),
    });
  }

  #notes(): string[] {
    const given = this.#asked.answers.flatMap((answer) => (answer.kind === 'reject' && answer.note) || []);
    return [...(this.#draft.notes ?? []), ...given.map((note) => this.#agent.mask(note))];
  }

  #accepted(answers = this.#asked.answers): string | null {
    return acceptedText(this.#draft, verdictsOf(answers, this.#draft.hunks.length));
  }

  #stored(text: string): string {
    return storedForm(this.#draft, text, this.#agent.features);
  }

  async #answer(answer: Answer, signal: AbortSignal): Promise<void> {
    await applyGrant(this.#agent, this.#asked.proposal, answer);
    const from = this.#accepted();
    const to = this.#accepted([...this.#asked.answers, answer]);
    try {
      if (to !== null && to !== from) {
        await unlessStopped(this.#beforeWrite(), signal);
        signal.throwIfAborted();
        await writeChange(this.#agent.conversation.files, this.#draft, from && this.#stored(from), this.#stored(to));
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#error = messageOf(error);
      return this.#record({ kind: 'reject' }, 'default');
    }
    this.#record(answer, 'person');
  }

  #record(answer: Answer, by: Decision['by']): void {
    const { id, answers } = this.#asked;
    answers.push(answer);
    const { length } = this.#draft.hunks;
    const closed = Object.keys(verdictsOf(answers, length)).length === length;
    this.#asked.closed = closed;
    this.#agent.record({ type: 'answer', proposal: id, answer: masked(answer, this.#agent), by, closed });
    if (closed) this.#finish?.();
  }

  async #revise(text: string, signal: AbortSignal): Promise<void> {
    const before = this.#accepted();
    const after = fromEditor(before || this.#draft.proposed, text);
    const hunks = hunksBetween(before, after);
    if (!hunks.length) return this.#record({ kind: 'reject' }, 'person');
    const { files } = this.#agent.conversation;
    await files.check(this.#draft.path, this.#stored(after), await files.read(this.#draft.path));
    const { id, proposal } = this.#asked;
    const draft = { ...this.#draft, before, hunks, notes: this.#notes() };
    const revised = propose(this.#agent, draft, proposal.calls, proposal.decision, id);
    this.discard();
    this.#draft = draft;
    this.#asked = revised;
    this.#listen(signal);
  }
}
