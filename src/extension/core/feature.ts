import type { Decision, Grant } from '../../protocol/approvals';
import type { EntryOf, Input, Recap } from '../../protocol/entries';
import type { Mention } from '../../protocol/panel';
import type { Content, Reply, ToolCall } from '../../protocol/wire';
import type { Agent } from './agent';
import type { ModelRequest } from './model';
import type { SlashCommand } from './slash';
import type { Effect, Outcome, Tool } from './tool';

/** A call and what it would do. A route to the model that is no call, such as a selection, is judged as a `Read`. */
export interface Action {
  call: ToolCall;
  effects: Effect[];
}

/** Sends the conversation as it stands now, with these fields replaced. */
export type ModelAttempt = (changes?: Partial<ModelRequest>) => Promise<Reply>;

/** A readable form in which a kind of file is reviewed. */
export interface Format {
  covers(path: string): boolean;
  show(stored: string): string;
  /** The file `stored`, changed so that it shows as `shown`. */
  store(stored: string, shown: string): string;
}

type Done = Promise<void> | void;

/** One mechanism. Every member is optional, and features are called in the order of compose.ts. */
export interface Feature {
  /** Once, when the conversation has been opened. It must be quick. */
  opened?(agent: Agent): void;
  /** An earlier process may have left work unfinished. With `resuming`, an approval still waits and the work goes on. */
  recover?(agent: Agent, resuming: boolean): void;
  tools?: Tool[];
  /** Tools that stay out of the prompt until wanted. The list may change, and must be quick to give. */
  deferred?(agent: Agent): Tool[];
  /** Of two commands with one name, the earlier feature's wins. `wanted` is the name that was typed, if any. */
  commands?(agent: Agent, wanted?: string): Promise<SlashCommand[]> | SlashCommand[];
  /** More things to offer after an `@`. It must be quick. */
  mentions?(agent: Agent): Mention[];
  format?: Format;
  /** Keeps a tool out of a new conversation's prompt. */
  hides?(tool: string, agent: Agent): boolean;
  /** The model to use for now, in place of the chosen one. It must be quick, and not read `agent.choices`. */
  model?(agent: Agent): string | undefined;
  /** A section of the system prompt. It is fixed once sent; later news goes through `agent.tell`. */
  prompt?(agent: Agent): Promise<string | undefined> | string | undefined;
  /** Hides secrets in text on its way to the model, the log or the screen. It keeps line breaks and its own masks. */
  mask?(text: string): string;
  /** Throws when an edit must not turn a file's text from `before` into `after`. */
  vet?(before: string | null, after: string): void;

  /** Sees a person's message before it is logged, and may add to it. Throwing refuses the message. */
  admit?(input: Input, agent: Agent, signal: AbortSignal): Promise<Input> | Input;
  /** Sees a call before it is planned, which may happen more than once, and may replace it. Throwing fails the call. */
  admitCall?(call: ToolCall, agent: Agent, signal: AbortSignal): Promise<ToolCall> | ToolCall;

  /** Before the inbox is delivered and the model called. */
  beforeStep?(agent: Agent, signal: AbortSignal): Done;
  /** The first feature is the outermost. */
  aroundModel?(next: ModelAttempt, agent: Agent, signal: AbortSignal): Promise<Reply>;
  /** Before a model call outside the agent's history. For an `optional` one, throw rather than ask the person. */
  beforeAside?(agent: Agent, signal: AbortSignal, optional: boolean): Done;
  /** After the reply is logged and each of its calls has a result. */
  afterStep?(reply: Reply, agent: Agent, signal: AbortSignal): Done;
  /** When the agent is about to finish. Posting an input keeps it going. */
  beforeStop?(agent: Agent, signal: AbortSignal): Done;
  /** Adds to the record of a turn that is ending. */
  recap?(agent: Agent): Recap;
  /** Once the end of a turn is logged. Nothing waits for what it starts. */
  afterTurn?(end: EntryOf<'end'>, agent: Agent): void;
  /** Throwing cancels a compaction. `focus` is set when the person asked for it. */
  beforeCompaction?(focus: string | undefined, agent: Agent, signal: AbortSignal): Done;
  /** What to supply again after a compaction. */
  restate?(agent: Agent): Promise<Content[]> | Content[];

  /** The strictest verdict wins. With none, a call asks unless it has no effect. Called for each search hit too. */
  judge?(action: Action, agent: Agent): Decision | undefined;
  /** May settle a decision to ask before the person sees it. The first to answer wins. */
  resolve?(action: Action, decision: Decision, agent: Agent, signal: AbortSignal): Promise<Decision | undefined>;
  /** The person accepted an offer. The grant is in the log too. */
  granted?(grant: Grant, agent: Agent): Done;
  /** An edit of this file is planned, and about to be proposed or written. */
  planned?(path: string): void;
  /** Just before each side effect. For an edit under review, that is before each write. */
  beforeRun?(action: Action, agent: Agent): Done;
  /** May change the outcome of a call that ran, before it is masked and logged. */
  afterRun?(outcome: Outcome, action: Action, agent: Agent, signal: AbortSignal): Promise<Outcome> | Outcome;

  /** It has work in hand between turns, so the conversation should stay open out of sight. */
  busy?(): boolean;
  /** Before the conversation closes, while the log is open and commands can run. It must take little time. */
  beforeClose?(agent: Agent): Done;
  dispose?(): Done;
}
