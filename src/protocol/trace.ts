// A conversation as spans of time, derived from its log.
import type { ResultStatus } from './entries';

/** `agent` is a turn of a subagent, `aside` a model call outside an agent's history, `wait` a question to the person. */
export type SpanKind = 'turn' | 'agent' | 'model' | 'aside' | 'tool' | 'hook' | 'wait';

export interface Spent {
  /** Prompt tokens that were neither read from the cache nor written to it. */
  input: number;
  cacheRead: number;
  cacheWrite: number;
  output: number;
  /** Null when a model's price is not known. */
  usd: number | null;
}

export interface CacheMiss {
  cause: 'compaction' | 'model' | 'effort' | 'clearing' | 'expired' | 'rewind' | 'server';
  /** The cause, as a sentence. */
  text: string;
  /** Prompt tokens that were not read from the cache. */
  tokens: number;
}

export interface Span {
  /** Its index among the spans. A parent comes before its children. */
  id: number;
  parent?: number;
  kind: SpanKind;
  agent: string;
  /** The entry that it stems from: for a model call, the one that holds its usage. */
  entry: number;
  /** The last entry that changed it. */
  changed: number;
  /** Never content: a model, a side call's purpose, a tool, a hook's event, a kind of question or an agent's role. */
  name: string;
  /** Content: the message, path, command or task. */
  subject: string;
  /** Milliseconds since 1970. */
  start: number;
  /** Missing while it runs. */
  end?: number;
  status: ResultStatus | 'running';
  /** Content: a result in a few words, or an error. */
  note?: string;
  /** It lies on a branch that the person went back from. Its subagents are not marked. */
  rewound?: boolean;
  /** Its own model call, or all calls below it. */
  spent?: Spent;
  /** A tool call's id. */
  call?: string;
  /** The rest are for model calls. */
  model?: string;
  stop?: string;
  firstMs?: number;
  /** The log does not say when the request was sent, so `start` is the time of the agent's entry before. */
  estimated?: true;
  miss?: CacheMiss;
}

export const promptTokens = ({ input, cacheRead, cacheWrite }: Spent): number => input + cacheRead + cacheWrite;
