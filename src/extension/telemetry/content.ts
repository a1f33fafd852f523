// Messages, arguments and results, for those who ask for them.
import type { Entry } from '../../protocol/entries';
import type { Span } from '../../protocol/trace';
import { type Block, textsIn } from '../../protocol/wire';
import { clip } from '../core/text/clip';
import { realCall } from '../core/tool';
import type { Attributes } from './conventions';
import type { Variables } from './settings';

/** Collectors refuse large requests, and a batch has hundreds of spans. */
const MAX_TEXT_LENGTH = 8000;

export function wantsContent(variables: Variables): boolean {
  return /^\s*(true|span_only|span_and_event)\s*$/i.test(
    variables.OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT ?? '',
  );
}

function partsOf(block: Block): object[] {
  if (block.type === 'text') return [{ type: 'text', content: block.text }];
  if (block.type === 'thinking') return [{ type: 'reasoning', content: block.thinking }];
  if (block.type === 'tool_use') return [{ type: 'tool_call', id: block.id, name: block.name, arguments: block.input }];
  return block.type === 'image' || block.type === 'document' ? [{ type: block.type }] : [];
}

/** A model call carries what is new since its agent's last reply, since whole histories would grow with the square. */
export class Content {
  readonly #mask: (text: string) => string;
  readonly #news = new Map<string, { system?: string; messages: object[] }>();
  /** Of the model's calls that have no result yet. */
  readonly #inputs = new Map<string, unknown>();

  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  /** Comes after `of` for the same entry. */
  see(entry: Entry): void {
    const news = this.#news.get(entry.agent) ?? { messages: [] };
    this.#news.set(entry.agent, news);
    if (entry.type === 'prefix') news.system = entry.system;
    else if (entry.type === 'input') news.messages.push({ role: 'user', parts: entry.input.content.flatMap(partsOf) });
    else if (entry.type === 'compaction') news.messages = [{ role: 'user', parts: entry.content.flatMap(partsOf) }];
    else if (entry.type === 'result' && this.#inputs.delete(entry.call)) {
      const response = textsIn(entry.content).join('\n');
      news.messages.push({ role: 'tool', parts: [{ type: 'tool_call_response', id: entry.call, response }] });
    } else if (entry.type === 'reply') {
      this.#news.delete(entry.agent);
      for (const block of entry.reply.content)
        if (block.type === 'tool_use') this.#inputs.set(block.id, realCall(block).input);
    }
  }

  /** For a span that this entry has ended. */
  of(span: Span, entry: Entry): Attributes {
    if (span.kind === 'model' && entry.type === 'reply') {
      const { system, messages = [] } = this.#news.get(entry.agent) ?? {};
      const { content, stop } = entry.reply;
      return {
        'gen_ai.system_instructions': system && this.#json([{ type: 'text', content: system }]),
        'gen_ai.input.messages': this.#json(messages),
        'gen_ai.output.messages': this.#json([
          { role: 'assistant', parts: content.flatMap(partsOf), finish_reason: stop },
        ]),
      };
    }
    if (span.kind !== 'tool' || entry.type !== 'result') return {};
    return {
      'gen_ai.tool.call.arguments': this.#json(this.#inputs.get(entry.call)),
      'gen_ai.tool.call.result': this.text(textsIn(entry.content).join('\n')),
    };
  }

  /** Masked first, since a secret that is cut would no longer be recognised. */
  text(text: string): string {
    return clip(this.#mask(text), MAX_TEXT_LENGTH);
  }

  #json(value: unknown): string | undefined {
    return JSON.stringify(value, (_, each: unknown) => (typeof each === 'string' ? this.text(each) : each));
  }
}
