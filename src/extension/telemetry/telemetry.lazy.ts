import type { Entry } from '../../protocol/entries';
import type { Span } from '../../protocol/trace';
import type { Agent } from '../core/agent';
import { messageOf } from '../core/errors';
import { type RequestSetup, sent } from '../core/sent';
import { pricesIn } from '../features/budget/prices';
import { Trace } from '../trace/spans';
import { Content, wantsContent } from './content';
import { openingOf, outcomeOf } from './conventions';
import { type Outlet, openOutlet } from './exporter';
import type { Variables } from './settings';

export interface Tracing {
  dist: string;
  variables: Variables;
  prices: unknown[];
  /** How many entries earlier processes wrote. Their spans are not sent again. */
  stored: number;
}

/** Exports a conversation's spans as they end. Returns the function that stops. */
export function exportSpans(lead: Agent, { dist, variables, prices, stored }: Tracing): () => Promise<void> {
  const { log, store } = lead.conversation;
  const trace = new Trace(pricesIn(prices));
  const content = wantsContent(variables) ? new Content((text) => lead.mask(text)) : undefined;
  const setups = new Map<string, RequestSetup>();
  const opened = new Set<Span>();
  let outlet: Outlet | undefined;
  let warned = false;
  let next = 0;

  function warn(reason: string): void {
    if (warned) return;
    warned = true;
    const text = `Traces are not reaching the OpenTelemetry collector. ${reason}`;
    // Not within the listeners of another entry, which would then hear of the two in the wrong order.
    queueMicrotask(() => log.closed || lead.notify({ level: 'warning', text }));
  }

  /** As late as possible, since a call's start is known only once its turn has come. */
  function open(span: Span | undefined, setup = setups.get(span?.agent ?? '')): void {
    if (!span || opened.has(span)) return;
    opened.add(span);
    open(trace.spans[span.parent ?? -1]);
    outlet?.send(openingOf(span, store.id, setup));
  }

  function take(entry: Entry, isNew: boolean): void {
    const { setup, own } = sent.of(entry) ?? {};
    if (setup && !own) setups.set(entry.agent, setup);
    const { length } = trace.ended;
    trace.add(entry);
    if (!isNew) return;
    for (const span of trace.ended.slice(length)) {
      open(span, setup);
      const attributes = { ...outcomeOf(span), ...content?.of(span, entry) };
      const error = span.status === 'failed' ? { message: span.note && content?.text(span.note) } : undefined;
      outlet?.send({ type: 'end', span: span.id, at: span.end ?? entry.at, attributes, error });
    }
    content?.see(entry);
  }

  function catchUp(): void {
    try {
      outlet ??= openOutlet(store.id, dist, variables, warn);
      for (let entry; (entry = log.all.entries[next]);) take(entry, next++ >= stored);
    } catch (error) {
      stopListening();
      warn(messageOf(error));
    }
  }

  const stopListening = log.listen({ entry: catchUp });
  catchUp();
  return async () => {
    for (const span of trace.spans) if (span.status === 'running') open(span);
    await outlet?.close();
  };
}
