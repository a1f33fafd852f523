// What the extension host and the chat panel say to each other.
import type { Answer, Decision, Mode, Request } from './approvals';
import type { Attachment, Chip } from './attachments';
import type { Choices, Effort, Notice, Recap, Remedy, ResultStatus, ResultView, Todo } from './entries';
import type { ConversationListing } from './history';
import type { Action, Page } from './pages';
import type { Setup } from './setup';
import type { ChangeScope, ChangedFile, PastAction, RestorePreview, RestoreRequest } from './undo';
import type { ContextBreakdown, ContextMeter, Costs } from './usage';

/** A proposal that waits for the person. */
export interface Card {
  proposal: number;
  request: Request;
  decision: Decision;
  /** The subagent that asks, such as "engineer: Fix the parser". */
  agent?: string;
  /** For an edit, the hunks that are decided already, by index. */
  verdicts: Record<number, 'accepted' | 'rejected'>;
}

/** A subagent at a glance. The commands `/agents ID` and `/agents stop ID` open and stop it. */
export interface AgentProgress {
  id: string;
  role: string;
  state: 'working' | 'done' | 'stopped' | 'failed';
  /** Its latest call while it works, or how a teammate rests. */
  step: string;
  calls: number;
  usd: number | null;
}

export interface ToolRow {
  kind: 'tool';
  id: string;
  tool: string;
  /** The file, pattern or command that the call is about. */
  subject: string;
  /** Set when the subject is a file, for a link. */
  file?: { path: string; line?: number };
  status: 'pending' | 'running' | ResultStatus;
  /** Output so far, then the result. `append` patches add to it. */
  text: string;
  view?: Omit<ResultView, 'detail' | 'todos'>;
  /** For a call that set a subagent to work. One in the background works on after the call is done. */
  agent?: AgentProgress;
  /** The person typed this call. */
  own?: true;
  /** How long it ran, without the wait for approval. */
  ms?: number;
  /** The last lines of an edit that the model is still writing. */
  writing?: { removed: string[]; added: string[] };
}

export type Row =
  | { kind: 'user'; id: string; entry: number; text: string; chips: Chip[] }
  | { kind: 'text' | 'thinking'; id: string; text: string; streaming: boolean }
  | ToolRow
  /** A compaction: what the model now knows of the rows above. */
  | { kind: 'summary'; id: string; text: string }
  /** Stands at the end of the list until it is answered, and is then removed. */
  | { kind: 'card'; id: string; card: Card }
  /** The end of a turn. `message` is the entry of the person's message that began it. */
  | ({ kind: 'turn'; id: string; message?: number; ms: number } & Recap)
  | { kind: 'notice'; id: string; notice: Notice };

export type RowPatch =
  /** Replaces the row with that id, or adds it at the end. */
  { op: 'put'; row: Row } | { op: 'append'; id: string; text: string } | { op: 'remove'; id: string };

export interface ConversationState {
  status: 'idle' | 'working' | 'waiting';
  /** Why a working run pauses, and until when (milliseconds since 1970). */
  pause: { text: string; until?: number } | null;
  todos: Todo[];
  /** Messages that the person sent while the agent worked, not yet delivered. `later`: it waits for the turn's end. */
  queue: { id: number; text: string; chips: Chip[]; later: boolean }[];
}

export interface PanelState extends ConversationState {
  /** The panel of an editor tab stores this as `conversation` in its state, so that the host can restore the tab. */
  conversation: string | null;
  screen: 'chat' | 'welcome' | 'noFolder' | 'permissions' | 'history' | 'page';
  /** What the screen `page` shows. The host keeps it up to date. */
  page: Page | null;
  /** The welcome screen's form. `canCancel`: a connection exists already. */
  setup: { checking: boolean; error: string | null; baseUrl: string; canCancel: boolean };
  choices: Choices;
  /** `choices.effort` is unset for the default, which is `high`. */
  models: { id: string; label: string; efforts: Effort[] }[];
  modes: Mode[];
  /** Workspace folders, so that paths can be shown short. */
  roots: string[];
  /** Null until it is known. `detail` says why it is off and how to fix that. */
  sandbox: { on: boolean; detail: string } | null;
  costs: Costs | null;
  meter: ContextMeter | null;
  /** The Changes bar: what the agent changed without prior review, and what can be taken back. */
  changes: ChangedFile[];
  lastAction: PastAction | null;
  commands: { name: string; hint?: string; description: string }[];
  /** The open file or its selection, for the composer's standing chip. The panel adds it to what it sends. */
  activeFile: Attachment | null;
  /** The `reins.shareOpenFile` setting. When it is off, `activeFile` is null. */
  shareOpenFile: boolean;
  /** In pixels; null for the editor's own. */
  fontSize: number | null;
}

export interface Mention {
  label: string;
  detail: string;
  /** A codicon's name. */
  icon: string;
  attachment: Attachment;
}

export interface HistoryItem extends ConversationListing {
  status: ConversationState['status'];
  excerpt?: string;
}

export interface RuleListing {
  rule: string;
  verdict: Decision['verdict'];
  /** The settings file, "command line" or "this conversation". */
  source: string;
  /** In words, with paths made absolute. */
  resolvesTo: string;
  /** Why the rule does nothing, or may not do what was meant. */
  warning?: string;
}

export interface PermissionsReport {
  trusted: boolean;
  rules: RuleListing[];
  /** Settings files that could not be read, each with its line. */
  problems: string[];
}

export type HostMessage =
  /** Starts afresh with the last rows. `earlier`: how many rows come before them. */
  | { type: 'reset'; serial: number; rows: Row[]; earlier: number; state: PanelState }
  /** `serial` rises by one each time. After a gap the panel sends `ready` again. */
  | { type: 'update'; serial: number; patches: RowPatch[]; state?: Partial<PanelState> }
  | { type: 'earlier'; rows: Row[]; earlier: number }
  /** Adds chips, and `text` after what is there, then takes the cursor. Follows a person's own command only. */
  | { type: 'compose'; attachments?: Attachment[]; text?: string }
  /** The answer to `mention`. A later one for the same query replaces it, as slower sources come in. */
  | { type: 'mentions'; query: string; mentions: Mention[] }
  /** The rows, loaded or not, whose text holds `query` in any case, oldest first. */
  | { type: 'found'; query: string; rows: string[] }
  | { type: 'openFind' }
  /** The answer to `listHistory`, sent again whenever the list changes while its screen shows. */
  | { type: 'history'; query: string; items: HistoryItem[] }
  | { type: 'breakdown'; breakdown: ContextBreakdown }
  | { type: 'restorePreview'; message: number; overwrite: boolean; preview: RestorePreview }
  | { type: 'sound' }
  | { type: 'permissions'; report: PermissionsReport }
  | { type: 'tried'; command: string; decision: Decision };

export type PanelMessage =
  | { type: 'ready' }
  /** With `through`, the page reaches back to that row. */
  | { type: 'loadEarlier'; before: string; through?: string }
  /** Text that starts with `/` or `!` is a command. During a turn it waits for the end, unless `now` is set. */
  | { type: 'send'; text: string; attachments: Attachment[]; now?: boolean }
  /** A button of a page or notice. The answer to its `ask` is in `args` already. */
  | { type: 'act'; action: Action }
  | { type: 'withdraw'; id: number }
  /** Changes a queued message's text, or with `now` sends it into the running turn. */
  | { type: 'requeue'; id: number; text?: string; now?: boolean }
  /** What follows an `@`. A trailing `:10-20` names lines. */
  | { type: 'mention'; query: string }
  /** Files dragged in from the editor, as `text/uri-list` entries. The answer is a `compose`. */
  | { type: 'drop'; uris: string[] }
  | { type: 'shareOpenFile'; on: boolean }
  | { type: 'find'; query: string }
  /** Puts code at the cursor of the person's editor. */
  | { type: 'insert'; text: string }
  | { type: 'breakdown' }
  | { type: 'correctSummary'; text: string }
  | { type: 'decideChanges'; keep: boolean; scope: ChangeScope }
  | { type: 'takeBack' }
  /** Opens a file's inline review, or without `path` all changes as one diff. */
  | { type: 'openChanges'; path?: string }
  | { type: 'previewRestore'; message: number; overwrite: boolean }
  /**
   * With `fork`, the conversation goes on as a new one, and `request.conversation` is ignored. `resend` is the edited
   * message to send then; without it the old text comes back in a `compose`. The host reports what was refused.
   */
  | { type: 'restore'; request: RestoreRequest; fork?: boolean; resend?: string }
  | { type: 'showCheckpoints' }
  | { type: 'listHistory'; query: string }
  /** The host asks before it deletes. */
  | { type: 'history'; action: 'open' | 'openInTab' | 'export' | 'delete'; id: string }
  | { type: 'rename'; id: string; title: string }
  | { type: 'stop' }
  | { type: 'retryNow' }
  | { type: 'answer'; proposal: number; answer: Answer }
  /** Answers the edit cards that were on screen, all at once. */
  | { type: 'answerEdits'; proposals: number[]; accept: boolean }
  /** Shows an edit's inline review, or with `edit` its editable form. */
  | { type: 'review'; proposal: number; edit?: boolean }
  | { type: 'choose'; choices: Partial<Choices> }
  | { type: 'remedy'; remedy: Remedy }
  /** `path` is absolute or relative to a workspace folder. */
  | { type: 'openFile'; path: string; line?: number }
  | { type: 'openLink'; url: string }
  | { type: 'connect'; setup: Setup }
  | { type: 'showChat' }
  | { type: 'tryCommand'; command: string };
