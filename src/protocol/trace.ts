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

/** Something that was decided or done. */
export interface AuditRow {
  /** Its index among the rows. */
  id: number;
  entry: number;
  /** The last entry that changed it. */
  changed: number;
  at: number;
  agent: string;
  kind: keyof typeof AUDIT_KINDS;
  /** A tool, a kind of question, or a setting. */
  action: string;
  subject: string;
  outcome: string;
  by: string;
  detail: string;
}

export const AUDIT_KINDS = {
  decision: 'Decision',
  answer: 'Your answer',
  effect: 'Side effect',
  file: 'File change',
  control: 'Mode or rewind',
};

/** An empty field lets everything through. */
export type AuditFilter = Record<'kind' | 'outcome' | 'by' | 'words', string>;

/** A test for texts that hold every word, in any case. */
export function holdingWords(words: string): (...texts: (string | undefined)[]) => boolean {
  const wanted = words.toLowerCase().split(/\s+/).filter(Boolean);
  return (...texts) => wanted.every((word) => texts.some((text) => text?.toLowerCase().includes(word)));
}

export function filtered(rows: AuditRow[], filter: AuditFilter): AuditRow[] {
  const holds = holdingWords(filter.words);
  const chosen = (['kind', 'outcome', 'by'] as const).filter((field) => filter[field]);
  return rows.filter(
    (row) =>
      chosen.every((field) => row[field] === filter[field]) &&
      holds(row.agent, row.action, row.subject, row.outcome, row.detail),
  );
}

/** The texts behind a span. */
export interface SpanDetail {
  id: number;
  sections: { title: string; text: string }[];
}

export interface TraceState {
  conversation: string;
  title: string;
  roots: string[];
  /** A process has the conversation open, so spans without an end are still running. */
  live: boolean;
  lastAt: number;
  /** Records of the log that could not be read. */
  damaged: number;
  total: Spent;
}

export type ToTrace =
  /** Spans and rows replace those with the same id. With `reset`, they are all there are. */
  | { type: 'update'; reset: boolean; state: TraceState; spans: Span[]; audit: AuditRow[] }
  | { type: 'detail'; detail: SpanDetail }
  | { type: 'failed'; text: string };

export type FromTrace =
  | { type: 'ready' }
  /** Audit rows are sent only from the first time that they are wanted. */
  | { type: 'audit' }
  | { type: 'detail'; span: number }
  | { type: 'request'; entry: number; indented: boolean }
  | { type: 'export'; filter: AuditFilter };
