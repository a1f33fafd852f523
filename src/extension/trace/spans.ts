import type { Entry, EntryOf } from '../../protocol/entries';
import type { Span, SpanKind, Spent } from '../../protocol/trace';
import type { ToolCall, Usage } from '../../protocol/wire';
import { type Birth, assigned, born } from '../core/children';
import type { Fold } from '../core/log';
import { failedRequest, sent } from '../core/sent';
import { subjectOf } from '../core/subject';
import { realCall } from '../core/tool';
import { type Prices, costOf, priceOf } from '../features/budget/prices';
import { Branches } from './branches';
import { CacheWatch } from './cache';
import { ANSWERED, hookRunIn, oneLine, subjectOfRequest } from './words';

const OUTCOMES = { done: 'done', stopped: 'cancelled', failed: 'failed' } as const;
const READYING = new Set(['input', 'result', 'reply', 'compaction', 'answer']);
const WORKING = new Set([...READYING, 'call', 'decision', 'proposal', 'started']);
const NOTHING: Spent = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0, usd: 0 };

/** Where one agent stands. */
interface Lane {
  birth?: Birth;
  /** The call that set it to work, until that work's turn begins. */
  caller?: Span;
  turn?: Span;
  /** The turn has its message. */
  titled?: boolean;
  /** When something came for it while it had no turn. */
  wokenAt?: number;
  /** When its next request could first be sent. */
  readyAt?: number;
  workedAt?: number;
  /** Open spans, by call id and by proposal. `begun` holds the calls that have had a verdict. */
  tools: Map<string, Span>;
  begun: Set<string>;
  waits: Map<number, Span>;
}

/** Fold it over the whole log, since a rewind gives back neither time nor money. */
export function traceAt(prices: Prices): Fold<Trace> {
  return { initial: () => new Trace(prices), reduce: (trace, entry) => trace.add(entry) };
}

export class Trace {
  readonly spans: Span[] = [];
  /** Each span once, in the order of ending. Later entries may still add to its `spent`, or mark it `rewound`. */
  readonly ended: Span[] = [];
  total = NOTHING;
  readonly #prices: Prices;
  readonly #lanes = new Map<string, Lane>();
  readonly #branches = new Branches();
  readonly #cache = new CacheWatch();
  /** Stands in for the effort of a request whose setup is not logged. */
  #chosenEffort: string | undefined;

  constructor(prices: Prices) {
    this.#prices = prices;
  }

  add(entry: Entry): this {
    const lane: Lane = this.#lanes.get(entry.agent) ?? { tools: new Map(), begun: new Set(), waits: new Map() };
    this.#lanes.set(entry.agent, lane);
    this.#branches.add(entry);
    this.#cache.see(entry);
    if (entry.facts) this.#takeFacts(entry, lane);
    this.#take(entry, lane);
    if (READYING.has(entry.type)) lane.readyAt = entry.at;
    if (entry.type === 'result' ? entry.status !== 'cancelled' : WORKING.has(entry.type)) lane.workedAt = entry.at;
    return this;
  }

  #takeFacts(entry: Entry, lane: Lane): void {
    lane.birth ??= born.of(entry);
    const assignment = assigned.of(entry);
    if (assignment) lane.caller = this.#lanes.get(lane.birth?.parent ?? '')?.tools.get(assignment.call);
    const failed = failedRequest.of(entry);
    if (failed) this.#request(entry, lane, failed, 'failed').note = oneLine(failed.error);
  }

  #take(entry: Entry, lane: Lane): void {
    switch (entry.type) {
      case 'choices':
        if ('effort' in entry.choices) this.#chosenEffort = entry.choices.effort;
        return;
      case 'queued':
        if (!lane.turn && !entry.input.quiet) lane.wokenAt = entry.at;
        return;
      case 'input':
        return this.#title(entry, lane);
      case 'reply': {
        const { reply } = entry;
        this.#request(entry, lane, reply, reply.stop === 'interrupted' ? 'cancelled' : 'done').stop = reply.stop;
        for (const block of reply.content) if (block.type === 'tool_use') this.#call(entry, lane, realCall(block));
        return;
      }
      case 'aside':
        return void this.#request(entry, lane, entry, 'done');
      case 'call':
        return this.#call(entry, lane, entry.call);
      case 'decision': {
        // A call waits for those before it. One that began while its reply streamed counts from the reply's end.
        const tool = lane.tools.get(entry.call);
        if (tool && !lane.begun.has(entry.call)) Object.assign(tool, { start: entry.at, changed: entry.id });
        return void lane.begun.add(entry.call);
      }
      case 'proposal':
        return this.#wait(entry, lane);
      case 'answer': {
        const wait = lane.waits.get(entry.proposal);
        if (!wait || !entry.closed) return;
        lane.waits.delete(entry.proposal);
        const status = entry.by !== 'person' ? 'cancelled' : entry.answer.kind === 'reject' ? 'rejected' : 'done';
        return this.#close(wait, entry, status, entry.by === 'person' ? ANSWERED[entry.answer.kind] : undefined);
      }
      case 'result':
        return this.#result(entry, lane);
      case 'notice':
        return this.#hook(entry, lane);
      case 'end':
        for (const open of [...lane.waits.values(), ...lane.tools.values()]) this.#close(open, entry, 'cancelled');
        if (lane.turn) this.#close(lane.turn, entry, OUTCOMES[entry.outcome], entry.notice?.text);
        if (entry.outcome === 'stopped' && entry.notice) this.#cutShort(entry, lane);
        for (const open of [lane.waits, lane.tools, lane.begun]) open.clear();
        lane.turn = lane.wokenAt = lane.titled = undefined;
        return;
      default:
    }
  }

  #open(entry: Entry, kind: SpanKind, name: string, subject: string, parent?: Span, start = entry.at): Span {
    const span: Span = {
      id: this.spans.length,
      parent: parent?.id,
      kind,
      agent: entry.agent,
      entry: entry.id,
      changed: entry.id,
      name,
      subject: oneLine(subject),
      start: Math.min(start, entry.at),
      status: 'running',
    };
    this.spans.push(span);
    this.#branches.tie(span, entry);
    return span;
  }

  #close(span: Span, entry: Entry, status: Span['status'], note?: string): void {
    // The clock may have been set back.
    Object.assign(span, { end: Math.max(entry.at, span.start), changed: entry.id, status });
    if (note) span.note = oneLine(note);
    this.ended.push(span);
  }

  #turn(entry: Entry, lane: Lane, start = entry.at): Span {
    if (lane.turn) return lane.turn;
    const { birth, caller, wokenAt = start } = lane;
    lane.caller = undefined;
    return (lane.turn = birth
      ? this.#open(entry, 'agent', birth.role.name, birth.task, caller, wokenAt)
      : this.#open(entry, 'turn', 'Turn', '', undefined, wokenAt));
  }

  /** A turn that a crash or a closed window cut off gets its last entries on the next opening, perhaps days later. */
  #cutShort(entry: Entry, { turn, workedAt = entry.at }: Lane): void {
    for (const span of turn ? this.spans.slice(turn.id) : []) {
      if (span.agent !== entry.agent || span.status !== 'cancelled' || (span.end ?? 0) <= workedAt) continue;
      Object.assign(span, { end: Math.max(workedAt, span.start), changed: entry.id });
    }
  }

  /** Hooks, questions and side calls also happen between turns. */
  #turnIfAny(entry: Entry, lane: Lane): Span | undefined {
    return lane.wokenAt === undefined ? lane.turn : this.#turn(entry, lane);
  }

  #title(entry: EntryOf<'input'>, lane: Lane): void {
    const turn = this.#turn(entry, lane);
    if (lane.titled || lane.birth || !entry.input.shown) return;
    lane.titled = true;
    Object.assign(turn, { subject: oneLine(entry.input.shown.text), changed: entry.id });
    // A rewind goes back to a message, and keeps the news that was delivered ahead of it.
    this.#branches.tie(turn, entry);
  }

  #request(entry: Entry, lane: Lane, call: { model: string; usage: Usage; purpose?: string }, status: Span['status']) {
    const { model, usage, purpose } = call;
    const request = sent.of(entry);
    const start = request?.at ?? (purpose ? entry.at : lane.readyAt);
    const span = purpose
      ? this.#open(entry, 'aside', purpose, '', this.#turnIfAny(entry, lane), start)
      : this.#open(entry, 'model', model, '', this.#turn(entry, lane, start), start);
    Object.assign(span, { model }, request ? { firstMs: request.firstMs } : { estimated: true });
    this.#charge(span, spentOn(model, usage, this.#prices));
    if (!purpose || request?.own?.shared) {
      const setup = this.#branches.setupAt(entry);
      span.miss = this.#cache.missOf(span, setup ? setup.effort : this.#chosenEffort);
    }
    this.#close(span, entry, status);
    return span;
  }

  #charge(span: Span, spent: Spent): void {
    this.total = plus(this.total, spent);
    for (let each: Span | undefined = span; each; each = this.spans[each.parent ?? -1]) {
      each.spent = plus(each.spent ?? NOTHING, spent);
      each.changed = span.changed;
    }
  }

  #call(entry: Entry, lane: Lane, call: ToolCall): void {
    const span = this.#open(entry, 'tool', call.name, subjectOf(call).subject ?? '', this.#turn(entry, lane));
    span.call = call.id;
    lane.tools.set(call.id, span);
  }

  #result(entry: EntryOf<'result'>, lane: Lane): void {
    const tool = lane.tools.get(entry.call);
    if (!tool) return;
    lane.tools.delete(entry.call);
    for (const [id, wait] of lane.waits) {
      if (wait.parent === tool.id && lane.waits.delete(id)) this.#close(wait, entry, 'cancelled');
    }
    this.#close(tool, entry, entry.status, entry.view?.summary);
  }

  #wait(entry: EntryOf<'proposal'>, lane: Lane): void {
    const { request, calls } = entry.proposal;
    const parent = lane.tools.get(calls[0] ?? '') ?? this.#turnIfAny(entry, lane);
    const replaced = lane.waits.get(entry.replaces ?? -1);
    lane.waits.delete(entry.replaces ?? -1);
    lane.waits.set(entry.id, replaced ?? this.#open(entry, 'wait', request.kind, subjectOfRequest(request), parent));
  }

  #hook(entry: EntryOf<'notice'>, lane: Lane): void {
    const run = hookRunIn(entry.notice);
    if (!run) return;
    const span = this.#open(entry, 'hook', run.event, run.target, this.#turnIfAny(entry, lane), entry.at - run.ms);
    this.#close(
      span,
      entry,
      run.outcome?.startsWith('failed') ? 'failed' : run.outcome ? 'denied' : 'done',
      run.outcome,
    );
  }
}

function spentOn(model: string, usage: Usage, prices: Prices): Spent {
  const price = priceOf(model, prices);
  const tokens = {
    input: usage.input_tokens,
    cacheRead: usage.cache_read_input_tokens ?? 0,
    cacheWrite: usage.cache_creation_input_tokens ?? 0,
    output: usage.output_tokens,
  };
  return { ...tokens, usd: price ? costOf(usage, price) : Object.values(tokens).some(Boolean) ? null : 0 };
}

function plus(a: Spent, b: Spent): Spent {
  return {
    input: a.input + b.input,
    cacheRead: a.cacheRead + b.cacheRead,
    cacheWrite: a.cacheWrite + b.cacheWrite,
    output: a.output + b.output,
    usd: a.usd === null || b.usd === null ? null : a.usd + b.usd,
  };
}
