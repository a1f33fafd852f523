// Spans in the terms of OpenTelemetry's conventions for generative AI. Nothing here is content.
import type { AttributeValue } from '@opentelemetry/api';
import type * as conventions from '@opentelemetry/semantic-conventions/incubating';
import { type Span, promptTokens } from '../../protocol/trace';
import type { RequestSetup } from '../core/sent';
import type { Opening } from './messages';

type Conventional = Extract<(typeof conventions)[keyof typeof conventions], `gen_ai.${string}` | 'error.type'>;

/** The compiler checks each name against the published ones. */
export type Attributes = Partial<Record<Conventional | `reins.${string}`, AttributeValue>>;

const PROVIDERS: Record<string, string> = {
  bedrock: 'aws.bedrock',
  vertex: 'gcp.vertex_ai',
  foundry: 'azure.ai.inference',
};

const isModelCall = ({ kind }: Span) => kind === 'model' || kind === 'aside';

/** `setup` is that of the agent's latest request. */
export function openingOf(span: Span, conversation: string, setup: RequestSetup | undefined): Opening {
  const provider = PROVIDERS[String(Object(setup?.dialect).provider)] ?? 'anthropic';
  const opening = (name: string, attributes: Attributes): Opening => ({
    type: 'open',
    span: span.id,
    parent: span.parent,
    name,
    isClient: isModelCall(span),
    at: span.start,
    attributes: { 'gen_ai.conversation.id': conversation, 'gen_ai.agent.id': span.agent, ...attributes },
  });
  switch (span.kind) {
    case 'turn':
    case 'agent': {
      const name = span.kind === 'turn' ? 'reins' : span.name;
      return opening(`invoke_agent ${name}`, {
        'gen_ai.operation.name': 'invoke_agent',
        'gen_ai.provider.name': provider,
        'gen_ai.agent.name': name,
      });
    }
    case 'model':
    case 'aside': {
      const model = setup?.model ?? span.model;
      return opening(`chat ${model}`, {
        'gen_ai.operation.name': 'chat',
        'gen_ai.provider.name': provider,
        'gen_ai.request.model': model,
        'gen_ai.request.max_tokens': setup?.maxTokens,
        'gen_ai.request.stream': true,
        'reins.effort': setup?.effort,
        'reins.purpose': span.kind === 'aside' ? span.name : undefined,
      });
    }
    case 'tool':
      return opening(`execute_tool ${span.name}`, {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': span.name,
        'gen_ai.tool.call.id': span.call,
        'gen_ai.tool.type': 'function',
      });
    case 'hook':
    case 'wait':
      return opening(`${span.kind} ${span.name}`, {});
  }
}

/** Tokens and money stand on model calls alone, so that a sum over spans counts them once. */
export function outcomeOf(span: Span): Attributes {
  const { status, spent, stop, firstMs } = span;
  const ended: Attributes = {
    'reins.status': status,
    'error.type': status === 'failed' ? `${span.kind}_failed` : undefined,
  };
  if (!isModelCall(span) || !spent) return ended;
  return {
    ...ended,
    'gen_ai.response.model': span.model,
    'gen_ai.response.finish_reasons': stop ? [stop] : undefined,
    'gen_ai.response.time_to_first_chunk': firstMs === undefined ? undefined : firstMs / 1000,
    'gen_ai.usage.input_tokens': promptTokens(spent),
    'gen_ai.usage.cache_read.input_tokens': spent.cacheRead,
    'gen_ai.usage.cache_creation.input_tokens': spent.cacheWrite,
    'gen_ai.usage.output_tokens': spent.output,
    'reins.cost.usd': spent.usd ?? undefined,
    'reins.cache_miss.cause': span.miss?.cause,
  };
}
