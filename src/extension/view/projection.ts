import type { Entry, EntryOf, Live, Todo } from '../../protocol/entries';
import type { ConversationState, ToolRow } from '../../protocol/panel';
import type { Asked } from '../core/gate/approvals';
import { verdictsOf } from '../core/gate/draft';
import { clip } from '../core/text/clip';
import { RowList } from './row-list';
import { subjectOf } from './subject';

const MAX_RESULT_LENGTH = 10_000;

/** One agent's entries and live events as chat rows. */
export class Projection {
  readonly rows = new RowList();
  todos: Todo[] = [];
  pause: ConversationState['pause'] = null;
  /** The reply that is streaming: a row for each block, by index. */
  readonly #streaming = new Map<number, { id: string; kind: 'text' | 'thinking' | 'call' }>();
  /** How many answers each card on screen reflects. */
  readonly #cards = new Map<number, number>();
  #liveRows = 0;

  constructor(entries: Entry[]) {
    for (const entry of entries) this.take(entry);
  }

  take(entry: Entry): void {
    const id = `e${entry.id}`;
    if (entry.type === 'input' && entry.input.shown)
      this.rows.put({ kind: 'user', id, entry: entry.id, ...entry.input.shown });
    else if (entry.type === 'reply') this.#takeReply(entry);
    else if (entry.type === 'started') this.#updateCall(entry.call, { status: 'running' });
    else if (entry.type === 'decision' && entry.decision.verdict === 'allow')
      this.#updateCall(entry.call, { status: 'running' });
    else if (entry.type === 'result') this.#takeResult(entry);
    else if (entry.type === 'notice') this.rows.put({ kind: 'notice', id, notice: entry.notice });
    else if (entry.type === 'compaction') this.rows.put({ kind: 'summary', id, text: entry.summary });
    else if (entry.type === 'end') {
      this.#dropStreamed();
      this.pause = null;
      const notice = entry.notice ?? (entry.outcome === 'stopped' && { level: 'info' as const, text: 'Stopped.' });
      if (notice) this.rows.put({ kind: 'notice', id, notice });
    }
  }

  show(event: Live): void {
    if (event.type === 'block') {
      const id = event.kind === 'call' ? `c${event.id}` : `s${++this.#liveRows}`;
      this.#streaming.set(event.index, { id, kind: event.kind });
      if (event.kind === 'call')
        this.rows.put({ kind: 'tool', id, tool: event.name, subject: '', status: 'pending', text: '' });
    } else if (event.type === 'delta') {
      const { id, kind } = this.#streaming.get(event.index) ?? {};
      if (!id || (kind !== 'text' && kind !== 'thinking')) return;
      if (this.rows.get(id)) this.rows.append(id, event.text);
      else if (event.text.trim()) this.rows.put({ kind, id, text: event.text, streaming: true });
    } else if (event.type === 'discard') this.#dropStreamed();
    else if (event.type === 'output') this.rows.append(`c${event.call}`, event.text);
    else this.pause = event.text ? { text: event.text, until: event.until } : null;
  }

  /** Makes the cards on screen match the proposals that wait. */
  showCards(pending: Asked[]): void {
    for (const id of this.#cards.keys()) {
      if (pending.some((each) => each.id === id)) continue;
      this.#cards.delete(id);
      this.rows.remove(`p${id}`);
    }
    for (const { id, proposal, answers } of pending) {
      if (this.#cards.get(id) === answers.length) continue;
      this.#cards.set(id, answers.length);
      const { request, decision } = proposal;
      const verdicts = request.kind === 'edit' ? verdictsOf(answers, request.diff.hunkCount) : {};
      this.rows.put({ kind: 'card', id: `p${id}`, card: { proposal: id, request, decision, verdicts } });
    }
  }

  /** Each block takes over the row in which it streamed, so nothing moves or loses its folding. */
  #takeReply({ id: entry, reply }: EntryOf<'reply'>): void {
    for (const [index, block] of reply.content.entries()) {
      if (block.type === 'tool_use') {
        const id = `c${block.id}`;
        this.#claim((each) => each.id === id);
        const live = this.rows.get(id);
        const { status = 'pending', text = '' } = live?.kind === 'tool' ? live : {};
        this.rows.put({ kind: 'tool', id, tool: block.name, ...subjectOf(block), status, text });
      } else if (block.type === 'text' || block.type === 'thinking') {
        const text = block.type === 'text' ? block.text : block.thinking;
        if (!text.trim()) continue;
        const id =
          this.#claim((each) => each.kind === block.type && Boolean(this.rows.get(each.id))) ?? `e${entry}.${index}`;
        this.rows.put({ kind: block.type, id, text, streaming: false });
      }
    }
    this.#dropStreamed();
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

  #takeResult({ call, status, content, view: { detail, todos, ...view } = {} }: EntryOf<'result'>): void {
    if (todos) this.todos = todos;
    const text = detail ?? content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
    this.#updateCall(call, { status, view, text: clip(text, MAX_RESULT_LENGTH, '\n…') });
  }

  #updateCall(call: string, changes: Partial<ToolRow>): void {
    const row = this.rows.get(`c${call}`);
    if (row?.kind === 'tool') this.rows.put({ ...row, ...changes });
  }
}
