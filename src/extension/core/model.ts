import type { Effort, Live, Remedy } from '../../protocol/entries';
import type { Message, Reply, ToolCall, ToolDefinition, Usage } from '../../protocol/wire';
import { Halt } from './errors';

export interface ModelRequest {
  model: string;
  effort?: Effort;
  maxTokens?: number;
  /** Has the server clear all but the last `keep` tool results once the prompt passes `trigger` tokens. */
  clearToolResults?: { trigger: number; keep: number; atLeast: number };
  /** Lets the server search the web, in or outside these domains. */
  webSearch?: { allowed: string[]; blocked: string[] };
  system: string;
  tools: ToolDefinition[];
  messages: Message[];
}

export interface Sending {
  /** As the reply will name it. */
  model: string;
  /** What the client needs to build the same body again. */
  dialect: object;
  /** Filled in as the server reports it. */
  usage: Usage;
}

export interface StreamOptions {
  signal: AbortSignal;
  onSend?: (sending: Sending) => void;
  onLive?: (event: Live) => void;
  /** Each call as its block closes, for as long as all of them are well formed. */
  onCall?: (call: ToolCall) => void;
}

export interface ModelTraits {
  /** The name that chooses this model, with any alias resolved. */
  id: string;
  label: string;
  /** In tokens. */
  contextWindow: number;
  /** The output limit that requests use unless they name one, and the most that they may name. */
  maxTokens: number;
  maxTokensCeiling: number;
  /** Empty for a model that takes no effort level. */
  efforts: Effort[];
  /** The server can clear old tool results. */
  clearsToolResults: boolean;
}

export interface ModelClient {
  /** Never fails: while the server cannot be asked, it gives what is known without it. */
  traits(model: string): Promise<ModelTraits>;
  /** The model for small work beside `model`. */
  smallModel(model: string): string;
  /** One attempt. After a Stop it resolves with the text so far; on failure it throws a `ModelError`. */
  stream(request: ModelRequest, options: StreamOptions): Promise<Reply>;
}

/** `overloaded`, `rateLimit` and `connection` may pass; `overflow` needs a shorter prompt; the rest need the person. */
export type Fault = 'overloaded' | 'rateLimit' | 'connection' | 'overflow' | 'auth' | 'billing' | 'rejected';

export class ModelError extends Halt {
  readonly fault: Fault;
  readonly retryAfterMs: number | undefined;

  constructor(fault: Fault, message: string, more: { remedy?: Remedy; retryAfterMs?: number } = {}) {
    super(message, more.remedy);
    this.fault = fault;
    this.retryAfterMs = more.retryAfterMs;
  }
}
