import type { Page } from '../../../protocol/pages';
import type { ContextBreakdown, ContextMeter, ContextPart } from '../../../protocol/usage';
import type { Block, ToolCall } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { clip } from '../../core/text/clip';
import { transcript } from '../../core/transcript';
import { size, sum, tokensIn, tokensOf } from './size';

const LARGEST_SHOWN = 5;

/** Names a kind of text that a feature supplies, such as instruction files. */
export type Labeller = (text: string) => string | undefined;

export function breakdownOf(agent: Agent, meter: ContextMeter, labelOf: Labeller): ContextBreakdown {
  const { prefix, messages } = agent.fold(transcript);
  const totals = new Map<string, number>();
  const add = (label: string, tokens: number) => totals.set(label, (totals.get(label) ?? 0) + tokens);
  if (prefix) {
    add('System prompt', tokensIn(prefix.system));
    add('Tool definitions', tokensIn(JSON.stringify(prefix.tools)));
  }
  const calls = new Map<string, ToolCall>();
  const results: ContextPart[] = [];
  let { cleared } = agent.fold(size);
  for (const { role, content } of messages) {
    for (const block of content) {
      if (block.type === 'tool_use') calls.set(block.id, block);
      if (block.type === 'tool_result' && cleared-- > 0) continue;
      const tokens = tokensOf([block]);
      add(role === 'user' ? userLabel(block, labelOf) : replyLabel(block), tokens);
      if (block.type === 'tool_result') results.push({ label: nameOf(calls.get(block.tool_use_id)), tokens });
    }
  }
  const scale = meter.tokens / (sum([...totals.values()]) || 1);
  const ranked = (parts: ContextPart[]) =>
    parts
      .map(({ label, tokens }) => ({ label, tokens: Math.round(tokens * scale) }))
      .toSorted((a, b) => b.tokens - a.tokens);
  const parts = [...totals].map(([label, tokens]) => ({ label, tokens }));
  return { ...meter, parts: ranked(parts), largest: ranked(results).slice(0, LARGEST_SHOWN) };
}

function userLabel(block: Block, labelOf: Labeller): string {
  if (block.type === 'tool_result') return 'Tool results';
  if (block.type !== 'text') return 'Your messages';
  return labelOf(block.text) ?? (block.text.startsWith('<reins>') ? 'Summary and notes' : 'Your messages');
}

function replyLabel({ type }: Block): string {
  if (type === 'tool_use') return 'Tool calls';
  return type.endsWith('thinking') ? 'Thinking' : 'Replies';
}

function nameOf(call: ToolCall | undefined): string {
  const subject = Object.values(Object(call?.input)).find((value) => typeof value === 'string') ?? '';
  return clip(`${call?.name} ${subject}`.replaceAll(/\s+/g, ' ').trim(), 120);
}

export function breakdownPage({ tokens, window, compactsAt, parts, largest }: ContextBreakdown): Page {
  const [used, all, limit] = [tokens, window, compactsAt].map((amount) => amount.toLocaleString('en'));
  const item = (part: ContextPart) => ({ label: part.label, detail: part.tokens.toLocaleString('en') });
  return {
    title: 'Context',
    intro: `${used} of ${all} tokens. Reins compacts at ${limit}.`,
    sections: [{ items: parts.map(item) }, { title: 'Largest results', items: largest.map(item) }],
  };
}
