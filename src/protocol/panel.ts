// What the extension host and the chat panel say to each other.
import type { Answer, Decision, Mode, Request } from './approvals';
import type { Attachment, Choices, Notice, Remedy, ResultStatus, ResultView, Todo } from './entries';

/** A proposal that waits for the person. */
export interface Card {
  proposal: number;
  request: Request;
  decision: Decision;
  /** For an edit, the hunks that are decided already, by index. */
  verdicts: Record<number, 'accepted' | 'rejected'>;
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
}

export type Row =
  | { kind: 'user'; id: string; entry: number; text: string; attachments: Omit<Attachment, 'text'>[] }
  | { kind: 'text' | 'thinking'; id: string; text: string; streaming: boolean }
  | ToolRow
  /** A compaction: what the model now knows of the rows above. */
  | { kind: 'summary'; id: string; text: string }
  /** Stands at the end of the list until it is answered, and is then removed. */
  | { kind: 'card'; id: string; card: Card }
  | { kind: 'notice'; id: string; notice: Notice };

export type RowPatch =
  /** Replaces the row with that id, or adds it at the end. */
  | { op: 'put'; row: Row }
  | { op: 'append'; id: string; text: string }
  | { op: 'remove'; id: string }
  /** Removes that row and every later one. */
  | { op: 'dropFrom'; id: string };

export interface ConversationState {
  status: 'idle' | 'working' | 'waiting';
  /** Why a working run pauses, and until when (milliseconds since 1970). */
  pause: { text: string; until?: number } | null;
  todos: Todo[];
  /** Messages that the person sent while the agent worked, not yet delivered. */
  queue: { id: number; text: string }[];
}

export interface PanelState extends ConversationState {
  screen: 'chat' | 'welcome' | 'noFolder' | 'permissions';
  /** The welcome screen's form. `canCancel`: a connection exists already. */
  setup: { checking: boolean; error: string | null; baseUrl: string; canCancel: boolean };
  choices: Choices;
  models: { id: string; label: string }[];
  modes: Mode[];
  /** Workspace folders, so that paths can be shown short. */
  roots: string[];
  /** Null until it is known. `detail` says why it is off and how to fix that. */
  sandbox: { on: boolean; detail: string } | null;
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
  /** Adds a chip, and `text` if the composer is empty, then takes the cursor. Follows a person's own command only. */
  | { type: 'compose'; attachment?: Attachment; text?: string }
  | { type: 'permissions'; report: PermissionsReport }
  | { type: 'tried'; command: string; decision: Decision };

export type PanelMessage =
  | { type: 'ready' }
  | { type: 'loadEarlier'; before: string }
  | { type: 'send'; text: string; attachments: Attachment[] }
  | { type: 'withdraw'; id: number }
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
  | { type: 'connect'; apiKey: string; baseUrl: string }
  | { type: 'showChat' }
  | { type: 'tryCommand'; command: string };
