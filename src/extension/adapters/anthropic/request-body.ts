import type { MessageCreateParamsStreaming } from '@anthropic-ai/sdk/resources/messages/messages';
import { type Effort, EFFORTS } from '../../../protocol/entries';
import type { Block, Content, Message } from '../../../protocol/wire';
import type { ModelRequest } from '../../core/model';
import type { Provider } from './connection';
import { type Model } from './models';

const CACHE = { cache_control: { type: 'ephemeral' } } as const;
const EAGER = { eager_input_streaming: true };
const MOST_SEARCHES = 3;
const SHOWN_AS_WRITTEN = new Set(['Write', 'Edit', 'NotebookEdit']);

export function requestBody(request: ModelRequest, model: Model, provider: Provider): MessageCreateParamsStreaming {
  const { maxTokens = model.maxTokens, system, clearToolResults: clear } = request;
  const effort = nearestEffort(request.effort ?? 'high', model.efforts);
  const messages = request.messages.map((message) => readableBy(model, message));
  // Alike for every Claude model of a provider, since changing models must not change the tools.
  const eager = model.claude && provider !== 'bedrock';
  const tools = request.tools.map((tool) => (eager && SHOWN_AS_WRITTEN.has(tool.name) ? { ...tool, ...EAGER } : tool));
  const body = {
    model: model.wireId,
    stream: true,
    max_tokens: Math.min(maxTokens, model.maxTokensCeiling),
    // Notes between tool calls arrive as thinking, and the default display would leave them out.
    ...(model.thinks && { thinking: { type: 'adaptive', display: 'summarized' } }),
    ...(effort && { output_config: { effort } }),
    ...(clear && model.clearsToolResults && { context_management: { edits: [clearing(clear)] } }),
    ...(system && { system: [{ type: 'text', text: system, ...(model.caches && CACHE) }] }),
    ...(tools.length > 0 && { tools }),
    ...(request.webSearch && { tools: [searchTool(request.webSearch, provider)] }),
    messages: model.caches ? withCacheMarks(messages) : messages,
  };
  return body as MessageCreateParamsStreaming;
}

export function requestHeaders(request: ModelRequest, model: Model, provider: Provider): Record<string, string> {
  return {
    ...(request.clearToolResults && model.clearsToolResults && { 'anthropic-beta': 'context-management-2025-06-27' }),
    // On Bedrock, models up to generation 4.6 refuse the current version of the API.
    ...(provider === 'bedrock' &&
      /-4-[0-6]\b/.test(model.tableId ?? '') && { 'anthropic-version': 'bedrock-2023-05-31' }),
  };
}

/** The clouds lag behind with versions, and the newer one would otherwise search from inside code that it runs. */
function searchTool({ allowed, blocked }: NonNullable<ModelRequest['webSearch']>, provider: Provider) {
  return {
    name: 'web_search',
    ...(provider === 'anthropic'
      ? { type: 'web_search_20260318', allowed_callers: ['direct'] }
      : { type: 'web_search_20250305' }),
    max_uses: MOST_SEARCHES,
    ...(allowed.length > 0 && { allowed_domains: allowed }),
    ...(blocked.length > 0 && { blocked_domains: blocked }),
  };
}

function nearestEffort(wanted: Effort, offered: Effort[]): Effort | undefined {
  return offered.findLast((each) => EFFORTS.indexOf(each) <= EFFORTS.indexOf(wanted)) ?? offered[0];
}

function clearing({ trigger, keep, atLeast }: NonNullable<ModelRequest['clearToolResults']>) {
  return {
    type: 'clear_tool_uses_20250919',
    trigger: { type: 'input_tokens', value: Math.round(trigger) },
    keep: { type: 'tool_uses', value: keep },
    clear_at_least: { type: 'input_tokens', value: Math.round(atLeast) },
  };
}

/** A conversation can change models, and one block that the new model cannot take would fail every later request. */
function readableBy(model: Model, message: Message): Message {
  const foreign = (block: Block) =>
    model.claude ? block.type === 'thinking' && !block.signature : block.type === 'redacted_thinking' && !model.caches;
  if (model.media.length === 2 && !message.content.some(foreign)) return message;
  const shown = (block: Content): Content =>
    block.type === 'text' || model.media.includes(block.type)
      ? block
      : { type: 'text', text: `[This model cannot read ${block.type}s, so one was left out here.]` };
  const content = message.content.flatMap((block): Block[] => {
    if (block.type === 'tool_result') return [{ ...block, content: block.content.map(shown) }];
    if (block.type === 'image' || block.type === 'document') return [shown(block)];
    return foreign(block) ? [] : [block];
  });
  return { ...message, content: content.length > 0 ? content : [{ type: 'text', text: '…' }] };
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
