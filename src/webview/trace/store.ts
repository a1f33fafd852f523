import type { AuditRow, FromTrace, Span, SpanDetail, ToTrace, TraceState } from '../../protocol/trace';
import { cell } from '../state/cell';
import { vscode } from '../state/host';

export const state = cell<TraceState | undefined>(undefined);
export const spans = cell<Span[]>([]);
export const auditRows = cell<AuditRow[]>([]);
export const detail = cell<SpanDetail | undefined>(undefined);
export const failure = cell<string | undefined>(undefined);

export const post = (message: FromTrace): void => vscode.postMessage(message);

function merged<Item extends { id: number }>(items: Item[], news: Item[], reset: boolean): Item[] {
  if (reset || !news.length) return reset ? news : items;
  const all = [...items];
  for (const item of news) all[item.id] = item;
  return all;
}

export function receive(message: ToTrace): void {
  if (message.type === 'detail') return detail.set(message.detail);
  if (message.type === 'failed') return failure.set(message.text);
  if (message.reset) vscode.setState({ conversation: message.state.conversation });
  failure.set(undefined);
  spans.set(merged(spans.get(), message.spans, message.reset));
  auditRows.set(merged(auditRows.get(), message.audit, message.reset));
  state.set(message.state);
}
