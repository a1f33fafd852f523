// The records of a conversation's log. docs/storage.md describes the file.
import type { Answer, Decision, DiffPreview, Mode, Proposal } from './approvals';
import type { Chip } from './attachments';
import type { Evidence, Finding } from './evidence';
import type { Action } from './pages';
import type { Spending } from './usage';
import type { Content, Reply, ToolCall, ToolDefinition, Usage } from './wire';

export const LOG_VERSION = 1;

/** A feature's own state, by name. It rides on the entry that caused it, so the two are stored together. */
export type Facts = Record<string, unknown>;

export interface Input {
  /** `reins` is news from the harness, which the chat does not show as a message. `agent` is a brief, or mail. */
  from: 'person' | 'reins' | 'agent';
  content: Content[];
  /** What the chat shows for a person's message. `attached`: how many blocks, from the first, the chips stand for. */
  shown?: { text: string; chips: Chip[]; attached?: number };
  /** Waits for the next request, and never causes one. */
  quiet?: boolean;
  /** Waits until the running turn has ended. */
  later?: boolean;
  facts?: Facts;
}

export interface Todo {
  content: string;
  status: 'pending' | 'in_progress' | 'completed';
}

/** What the person sees of a result. */
export interface ResultView {
  /** A few words at the end of the row: "120 lines", "exit 1". */
  summary?: string;
  /** Text to unfold. Without it, the row unfolds what the model was given. */
  detail?: string;
  diff?: DiffPreview;
  /** Pictures in the result, as `data:` URLs. The projection fills this in; it is never stored. */
  images?: string[];
  /** Replaces the pinned todo list. */
  todos?: Todo[];
}

export type ResultStatus = 'done' | 'failed' | 'rejected' | 'denied' | 'cancelled';

/** From least to most. */
export const EFFORTS = ['low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export interface Choices {
  mode: Mode;
  model: string;
  effort?: Effort;
}

/** A step that the chat offers as a button beside a message. */
export type Remedy = 'continue' | 'setup' | 'openFolder' | 'newChat' | 'compact' | 'permissions';

export interface Notice {
  level: 'info' | 'warning' | 'error';
  text: string;
  remedy?: Remedy;
  /** Plain text to unfold. */
  detail?: string;
  actions?: Action[];
}

/** What a turn came to. */
export interface Recap {
  spending?: Spending;
  /** The files that it changed, by edit or command. */
  files?: string[];
  evidence?: Evidence;
  /** What a review in it found. */
  findings?: Finding[];
}

export type Event =
  | { type: 'start'; version: number; roots: string[] }
  /** The system prompt and tools, fixed until the next compaction. */
  | { type: 'prefix'; system: string; tools: ToolDefinition[] }
  | { type: 'choices'; choices: Partial<Choices> }
  | { type: 'queued'; input: Input }
  | { type: 'withdrawn'; queued: number }
  | { type: 'input'; queued: number; input: Input }
  | { type: 'reply'; reply: Reply }
  /** A call that the person made. Its result reaches the model as an input. */
  | { type: 'call'; call: ToolCall }
  /** A model call outside the agent's own history, such as a summary or a classifier's verdict. */
  | { type: 'aside'; purpose: string; model: string; usage: Usage }
  | { type: 'decision'; call: string; decision: Decision }
  /** `replaces`: the person edited that proposal into this one. */
  | { type: 'proposal'; proposal: Proposal; replaces?: number }
  /** `closed`: nothing in the proposal is left to decide. */
  | { type: 'answer'; proposal: number; answer: Answer; by: Decision['by']; closed: boolean }
  /** Written before a side effect, so that a call never runs twice. */
  | { type: 'started'; call: string }
  | { type: 'result'; call: string; status: ResultStatus; content: Content[]; view?: ResultView }
  | { type: 'notice'; notice: Notice }
  /** Carries facts and nothing else. */
  | { type: 'facts' }
  /** Requests start afresh from `content`; everything before stays in the log. */
  | { type: 'compaction'; summary: string; content: Content[] }
  /** Its `parent` is the earlier entry that the conversation goes on from. */
  | { type: 'rewind' }
  | { type: 'end'; outcome: 'done' | 'stopped' | 'failed'; notice?: Notice; recap?: Recap };

export type Entry = Event & {
  id: number;
  /** The entry before this one on its agent's branch. */
  parent: number | null;
  agent: string;
  /** Milliseconds since 1970. */
  at: number;
  facts?: Facts;
};

export type EntryOf<T extends Event['type']> = Extract<Entry, { type: T }>;

/** What happens between entries. It is shown and never stored. */
export type Live =
  | { type: 'block'; index: number; kind: 'text' | 'thinking' }
  | { type: 'block'; index: number; kind: 'call'; id: string; name: string }
  /** For a call, more of its input's JSON text. */
  | { type: 'delta'; index: number; text: string }
  /** The streamed blocks will not become a reply. */
  | { type: 'discard' }
  | { type: 'output'; call: string; text: string }
  /** What the run waits for, such as a retry at the time `until`. Without `text`, the wait is over. */
  | { type: 'waiting'; text?: string; until?: number };
