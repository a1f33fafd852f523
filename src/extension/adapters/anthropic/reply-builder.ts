import { randomUUID } from 'node:crypto';
import type Anthropic from '@anthropic-ai/sdk';
import type { Message, Reply, ReplyBlock, ToolCall } from '../../../protocol/wire';
import type { StreamOptions } from '../../core/model';
import type { Model } from './models';

/** Assembles a reply from raw stream events. The SDK's own helper would repair cut tool input, which must not run. */
export class ReplyBuilder {
  /** The model that the server says it used. */
  answeredBy: string | undefined;
  readonly #reply: Reply;
  readonly #options: StreamOptions;
  readonly #history: Message[];
  readonly #goodId: RegExp;
  readonly #open = new Map<number, { block: ReplyBlock; json: string }>();
  /** A call without input text is whole only if the reply goes on, or ends well. */
  #unproven: ToolCall | undefined;
  #complete = false;

  constructor(model: Model, history: Message[], options: StreamOptions) {
    this.#reply = {
      model: model.tableId ?? model.id,
      content: [],
      stop: '',
      usage: { input_tokens: 0, output_tokens: 0 },
    };
    this.#history = history;
    // Short ids from a local server are counters, which start again after a compaction or a restart.
    this.#goodId = model.claude ? /^[\w-]+$/ : /^[\w-]{12,}$/;
    this.#options = options;
  }

  /** Undefined until the server has said that the message is over. */
  get reply(): Reply | undefined {
    return this.#complete ? this.#reply : undefined;
  }

  /** Thinking is bound to the blocks before it, so only text can outlive dropped calls. */
  get interrupted(): Reply {
    const content = this.#reply.content.flatMap((block) =>
      block.type === 'text' ? [{ type: 'text' as const, text: block.text.toWellFormed() }] : [],
    );
    return { model: this.#reply.model, usage: this.#reply.usage, content, stop: 'interrupted' };
  }

  take(event: Anthropic.RawMessageStreamEvent): void {
    const reply = this.#reply;
    if (event.type === 'message_start') {
      Object.assign(reply.usage, event.message.usage);
      this.answeredBy = event.message.model;
    } else if (event.type === 'content_block_start') this.#start(event.index, event.content_block as ReplyBlock);
    else if (event.type === 'content_block_delta') this.#extend(event.index, event.delta);
    else if (event.type === 'content_block_stop') this.#close(event.index);
    else if (event.type === 'message_delta') {
      reply.stop = event.delta.stop_reason ?? reply.stop;
      const { category, explanation } = event.delta.stop_details ?? {};
      if (category || explanation) reply.stopDetail = [category, explanation].filter(Boolean).join(': ');
      Object.assign(
        reply.usage,
        Object.fromEntries(Object.entries(event.usage ?? {}).filter(([, value]) => value !== null)),
      );
    } else if (event.type === 'message_stop') this.#finish();
  }

  #start(index: number, block: ReplyBlock): void {
    if (this.#unproven) this.#release(this.#unproven);
    if (block.type === 'text') block.text ??= '';
    if (block.type === 'thinking')
      Object.assign(block, { thinking: block.thinking ?? '', signature: block.signature ?? '' });
    if (block.type === 'tool_use') this.#repair(block);
    this.#reply.content.push(block);
    this.#open.set(index, { block, json: '' });
    const { onLive } = this.#options;
    if (block.type === 'tool_use') onLive?.({ type: 'block', index, kind: 'call', id: block.id, name: block.name });
    else if (block.type === 'text' || block.type === 'thinking') onLive?.({ type: 'block', index, kind: block.type });
  }

  /** Results, approvals and rows all go by a call's id, and some servers repeat it or leave it out. */
  #repair(call: ToolCall): void {
    call.input ??= {};
    const holdsId = ({ content }: Pick<Message, 'content'>) =>
      content.some((block) => block.type === 'tool_use' && block.id === call.id);
    const usable = typeof call.id === 'string' && this.#goodId.test(call.id);
    if (!usable || holdsId(this.#reply) || this.#history.some(holdsId)) call.id = `call_${randomUUID()}`;
  }

  #extend(index: number, delta: Anthropic.RawContentBlockDelta): void {
    const open = this.#open.get(index);
    if (!open) return;
    const { block } = open;
    if (delta.type === 'input_json_delta') {
      open.json += delta.partial_json;
      if (block.type === 'tool_use') this.#options.onLive?.({ type: 'delta', index, text: delta.partial_json });
    } else if (delta.type === 'signature_delta' && block.type === 'thinking') block.signature = delta.signature;
    else if (delta.type === 'text_delta' && block.type === 'text') {
      block.text += delta.text;
      this.#options.onLive?.({ type: 'delta', index, text: delta.text });
    } else if (delta.type === 'thinking_delta' && block.type === 'thinking') {
      block.thinking += delta.thinking;
      this.#options.onLive?.({ type: 'delta', index, text: delta.thinking });
    }
  }

  #close(index: number): void {
    const { block, json = '' } = this.#open.get(index) ?? {};
    this.#open.delete(index);
    if (block?.type === 'text') block.text = block.text.toWellFormed();
    if (!block || !('input' in block)) return;
    const input = json ? parseObject(json) : (block.input ?? {});
    block.input = input ?? {};
    if (block.type !== 'tool_use') return;
    if (!input) this.#reject(block);
    else if (json) this.#release(block);
    else this.#unproven = block;
  }

  #finish(): void {
    for (const { block } of this.#open.values()) if (block.type === 'tool_use') this.#reject(block);
    const reply = this.#reply;
    reply.stop ||= 'end_turn';
    // The API says to discard these two.
    if (reply.stop === 'refusal' || reply.stop === 'schema_enforcement_failed') reply.content = [];
    this.#complete = true;
  }

  #release(call: ToolCall): void {
    this.#unproven = undefined;
    if (!this.#reply.malformed) this.#options.onCall?.(call);
  }

  #reject(call: ToolCall): void {
    call.input = {};
    (this.#reply.malformed ??= []).push(call.id);
  }
}

/** Half a surrogate pair is valid JSON, but the API would refuse every request that repeats it. */
function parseObject(json: string): object | undefined {
  try {
    let wellFormed = true;
    const check = (_: string, value: unknown) => {
      if (typeof value === 'string') wellFormed &&= value.isWellFormed();
      return value;
    };
    const value: unknown = JSON.parse(json, check);
    return wellFormed && typeof value === 'object' && value && !Array.isArray(value) ? value : undefined;
  } catch {
    return undefined;
  }
}
