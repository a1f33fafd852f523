// The parts of the Messages API that Reins reads or writes. Other block types pass through untouched.

export interface TextBlock {
  type: 'text';
  text: string;
}

export interface MediaBlock {
  type: 'image' | 'document';
  source: { type: 'base64'; media_type: string; data: string };
}

/** What a person or a tool can hand to the model. */
export type Content = TextBlock | MediaBlock;

export interface ToolCall {
  type: 'tool_use';
  id: string;
  name: string;
  input: unknown;
}

export type ReplyBlock =
  | TextBlock
  | ToolCall
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string };

interface ToolResult {
  type: 'tool_result';
  tool_use_id: string;
  content: Content[];
  is_error?: true;
}

export type Block = Content | ReplyBlock | ToolResult;

export interface Message {
  role: 'user' | 'assistant';
  content: Block[];
}

export interface ToolDefinition {
  name: string;
  description: string;
  input_schema: Record<string, unknown>;
}

export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens?: number | null;
  cache_read_input_tokens?: number | null;
  server_tool_use?: { web_search_requests?: number } | null;
}

export interface Reply {
  model: string;
  content: ReplyBlock[];
  /** The API's stop reason, or `interrupted` for the text that arrived before a Stop. */
  stop: string;
  /** The API's explanation of a refusal. */
  stopDetail?: string;
  /** Calls whose input was cut or was not a JSON object. They carry an empty input and never run. */
  malformed?: string[];
  usage: Usage;
}

/** The texts among some blocks, in order. */
export function textsIn(blocks: readonly Block[]): string[] {
  return blocks.flatMap((block) => (block.type === 'text' ? block.text : []));
}
