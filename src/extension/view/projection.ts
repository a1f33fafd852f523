import type { Entry, EntryOf, Live, Todo } from '../../protocol/entries';
import type { ConversationState, ToolRow } from '../../protocol/panel';
import type { ToolCall } from '../../protocol/wire';
import type { Asked } from '../core/gate/approvals';
import { verdictsOf } from '../core/gate/draft';
import { typedCall } from '../core/gate/own-call';
import { subjectOf } from '../core/subject';
import { summaryCorrected } from '../core/summary';
import { realCall } from '../core/tool';
import { blockRow, resultRow, summaryRow, wordsOf } from './logged-rows';
import { RowList } from './row-list';
import { Writing } from './writing';

/** One agent's entries and live events as chat rows. */
export class Projection {
  readonly rows = new RowList();
  todos: Todo[] = [];
  pause: ConversationState['pause'] = null;
  /** The reply that is streaming: a row for each block, by index. */
  readonly #streaming = new Map<number, { id: string; kind: 'text' | 'thinking' | 'call'; input?: Writing }>();
  /** How many answers each card on screen reflects. */
  readonly #cards = new Map<number, number>();
  /** Calls without a result, and when each began to run. */
  readonly #open = new Set<string>();
  readonly #runningSince = new Map<string, number>();
  #turn: { since: number; message?: number } | undefined;
  /** The row of the last compaction. */
  #summary: string | undefined;
  #liveRows = 0;

  constructor(entries: Entry[]) {
    for (const entry of entries) this.take(entry);
  }

  take(entry: Entry): void {
    const id = `e${entry.id}`;
    if (entry.type === 'input' || entry.type === 'reply') this.#turn ??= { since: entry.at };
    if (entry.type === 'input' && entry.input.shown) {
      const { text, chips } = entry.input.shown;
      if (this.#turn) this.#turn.message ??= entry.id;
      this.rows.put({ kind: 'user', id, entry: entry.id, text, chips });
    } else if (entry.type === 'reply') this.#takeReply(entry);
    else if (entry.type === 'call') this.#putCall(entry.call, typedCall.of(entry));
    else if (entry.type === 'started' || (entry.type === 'decision' && entry.decision.verdict === 'allow')) {
      this.#runningSince.set(entry.call, entry.at);
      this.updateCall(entry.call, { status: 'running' });
    } else if (entry.type === 'result') this.#takeResult(entry);
    else if (entry.type === 'notice') this.rows.put({ kind: 'notice', id, notice: entry.notice });
    else if (entry.type === 'compaction') this.rows.putLazily((this.#summary = id), summaryRow(id, entry));
    else if (entry.type === 'end') this.#takeEnd(entry);
    else if (entry.type === 'rewind') this.#turn = undefined;
    const corrected = summaryCorrected.of(entry);
    if (corrected && this.#summary) this.rows.put({ kind: 'summary', id: this.#summary, text: corrected });
  }

  show(event: Live): void {
    if (event.type === 'block') {
      const id = event.kind === 'call' ? `c${event.id}` : `s${++this.#liveRows}`;
      this.#streaming.set(event.index, {
        id,
        kind: event.kind,
        input: event.kind === 'call' ? new Writing() : undefined,
      });
      if (event.kind === 'call')
        this.rows.put({ kind: 'tool', id, tool: event.name, subject: '', status: 'pending', text: '' });
    } else if (event.type === 'delta') {
      const { id, kind, input } = this.#streaming.get(event.index) ?? {};
      const written = input?.add(event.text);
      if (id && written) this.updateCall(id.slice(1), written);
      if (!id || (kind !== 'text' && kind !== 'thinking')) return;
      if (this.rows.get(id)) this.rows.append(id, event.text);
      else if (event.text.trim()) this.rows.put({ kind, id, text: event.text, streaming: true });
    } else if (event.type === 'discard') this.#dropStreamed();
    else if (event.type === 'output') this.rows.append(`c${event.call}`, event.text);
    else this.pause = event.text ? { text: event.text, until: event.until } : null;
  }

  /** Makes the cards on screen match the proposals that wait. */
  showCards(pending: Asked[], nameOf: (agent: string) => string | undefined): void {
    for (const id of this.#cards.keys()) {
      if (pending.some((each) => each.id === id)) continue;
      this.#cards.delete(id);
      this.rows.remove(`p${id}`);
    }
    for (const { id, agent, proposal, answers } of pending) {
      if (this.#cards.get(id) === answers.length) continue;
      this.#cards.set(id, answers.length);
      const { request, decision } = proposal;
      const verdicts = request.kind === 'edit' ? verdictsOf(answers, request.diff.hunkCount) : {};
      this.rows.put({
        kind: 'card',
        id: `p${id}`,
        card: { proposal: id, request, decision, verdicts, agent: nameOf(agent) },
      });
    }
  }

  /** Each block takes over the row in which it streamed, so nothing moves or loses its folding. */
  #takeReply(entry: EntryOf<'reply'>): void {
    for (const [index, block] of entry.reply.content.entries()) {
      if (block.type === 'tool_use') {
        this.#claim((each) => each.id === `c${block.id}`);
        this.#putCall(realCall(block));
      } else if (block.type === 'text' || block.type === 'thinking') {
        if (!wordsOf(block).trim()) continue;
        const id =
          this.#claim((each) => each.kind === block.type && Boolean(this.rows.get(each.id))) ?? `e${entry.id}.${index}`;
        this.rows.putLazily(id, blockRow(block.type, id, entry, index));
      }
    }
    this.#dropStreamed();
  }

  #putCall(call: ToolCall, own?: true): void {
    const id = `c${call.id}`;
    const live = this.rows.get(id);
    const { status = 'pending', text = '' } = live?.kind === 'tool' ? live : {};
    this.#open.add(call.id);
    this.rows.put({ kind: 'tool', id, tool: call.name, ...subjectOf(call), status, text, own });
  }

  #takeEnd({ id, at, outcome, recap, ...entry }: EntryOf<'end'>): void {
    this.#dropStreamed();
    this.pause = null;
    // Only a crash leaves a call without its result, and only one that no model made.
    for (const call of this.#open) this.updateCall(call, { status: 'cancelled' });
    this.#open.clear();
    this.#runningSince.clear();
    const notice = entry.notice ?? (outcome === 'stopped' && { level: 'info' as const, text: 'Stopped.' });
    const turn = this.#turn;
    this.#turn = undefined;
    if (turn && (outcome === 'done' || recap?.files?.length)) {
      this.rows.put({ kind: 'turn', id: `t${id}`, message: turn.message, ms: at - turn.since, ...recap });
    }
    if (notice) this.rows.put({ kind: 'notice', id: `e${id}`, notice });
  }

  #claim(matches: (row: { id: string; kind: string }) => boolean): string | undefined {
    const [index, row] = [...this.#streaming].find(([, each]) => matches(each)) ?? [];
    if (index !== undefined) this.#streaming.delete(index);
    return row?.id;
  }

  #dropStreamed(): void {
    for (const { id } of this.#streaming.values()) this.rows.remove(id);
    this.#streaming.clear();
  }

  #takeResult(entry: EntryOf<'result'>): void {
    const { call, at } = entry;
    this.todos = entry.view?.todos ?? this.todos;
    this.#open.delete(call);
    const row = this.rows.get(`c${call}`);
    if (row?.kind !== 'tool') return;
    const { text: _, ...rest } = row;
    this.rows.putLazily(row.id, resultRow({ ...rest, ms: at - (this.#runningSince.get(call) ?? at) }, entry));
  }

  updateCall(call: string, changes: Partial<ToolRow>): void {
    const row = this.rows.get(`c${call}`);
    if (row?.kind === 'tool') this.rows.put({ ...row, ...changes });
  }
}
