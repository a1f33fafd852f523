import type { Entry } from '../../protocol/entries';
import type { Span, SpanDetail } from '../../protocol/trace';
import { type ToolCall, textsIn } from '../../protocol/wire';
import { failedRequest } from '../core/sent';
import { clip } from '../core/text/clip';
import { realCall } from '../core/tool';
import { subjectOfRequest } from './words';

const MAX_LENGTH = 20_000;

type Texts = Record<string, string | undefined>;

export function detailOf(span: Span, entries: Entry[]): SpanDetail {
  const first = entries.findIndex(({ id }) => id === span.entry);
  const onwards = entries.slice(first).filter(({ agent }) => agent === span.agent);
  const sections = Object.entries(textsOf(span, onwards)).flatMap(([title, text]) =>
    text?.trim() ? { title, text: clip(text, MAX_LENGTH) } : [],
  );
  return { id: span.id, sections };
}

/** `onwards` is the agent's entries, from the span's own. */
function textsOf({ kind, call }: Span, onwards: Entry[]): Texts {
  const [entry] = onwards;
  if (!entry) return {};
  if (kind === 'turn' || kind === 'agent') {
    const found = onwards.find((each) => each.type === 'end' || (each.type === 'input' && each.input.from !== 'reins'));
    if (found?.type !== 'input') return {};
    return { Message: found.input.shown?.text ?? textsIn(found.input.content).join('\n') };
  }
  if (kind === 'tool') return callTexts(call, onwards);
  if (entry.type === 'notice') return { Output: entry.notice.detail };
  if (entry.type === 'proposal') {
    return { Question: subjectOfRequest(entry.proposal.request), Reason: entry.proposal.decision.reason };
  }
  if (entry.type !== 'reply') return { Error: failedRequest.of(entry)?.error };
  const { content } = entry.reply;
  return {
    Thinking: content.flatMap((block) => (block.type === 'thinking' ? block.thinking : [])).join('\n'),
    Reply: textsIn(content).join('\n'),
    Calls: content.flatMap((block) => (block.type === 'tool_use' ? realCall(block).name : [])).join(', '),
  };
}

function callTexts(id: string | undefined, onwards: Entry[]): Texts {
  const [entry] = onwards;
  const blocks = entry?.type === 'reply' ? entry.reply.content : entry?.type === 'call' ? [entry.call] : [];
  const call = blocks.find((block): block is ToolCall => block.type === 'tool_use' && block.id === id);
  const result = onwards.find((each) => each.type === 'result' && each.call === id);
  const fields = Object.entries(Object(call && realCall(call).input));
  return {
    Input: fields
      .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`)
      .join('\n'),
    Result: result?.type === 'result' ? textsIn(result.content).join('\n') : undefined,
  };
}
