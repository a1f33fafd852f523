import type Anthropic from '@anthropic-ai/sdk';
import type { Message } from '../../../protocol/wire';
import type { ModelRequest, ModelTraits } from '../../core/model';

const CACHE = { cache_control: { type: 'ephemeral' } } as const;

export function requestBody(request: ModelRequest, traits: ModelTraits): Anthropic.MessageCreateParamsStreaming {
  const { model, effort = 'high', maxTokens = traits.maxTokens, system, tools, messages } = request;
  return {
    model,
    stream: true,
    max_tokens: maxTokens,
    // Notes between tool calls arrive as thinking, and the default display would leave them out.
    ...(traits.efforts.length > 0 && {
      thinking: { type: 'adaptive', display: 'summarized' },
      output_config: { effort },
    }),
    ...(system && { system: [{ type: 'text', text: system, ...CACHE }] }),
    ...(tools.length > 0 && { tools: tools as Anthropic.Tool[] }),
    messages: withCacheMarks(messages) as Anthropic.MessageParam[],
  };
}

/**
 * Marks the last two user messages. The earlier mark is where the previous request ended, which the later one would
 * not find if the reply in between has more blocks than the API looks back.
 */
function withCacheMarks(messages: Message[]): Message[] {
  const last = messages.findLastIndex(({ role }) => role === 'user');
  return messages.map((message, index) => {
    const block = message.content.at(-1);
    if (!block || (index !== last && index !== last - 2)) return message;
    return { ...message, content: message.content.with(-1, { ...block, ...CACHE }) };
  });
}
