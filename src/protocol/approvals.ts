// What is put to the person, and what they answer.

export const MODES = ['default', 'acceptEdits', 'plan', 'auto', 'dontAsk', 'bypassPermissions'] as const;
export type Mode = (typeof MODES)[number];

/** A permission that outlasts one approval. */
export interface Grant {
  scope: 'conversation' | 'always';
  /**
   * `rule`: allow rules. `host`: `name` or `name:port` that sandboxed commands may reach. `folder`: folders they may
   * write. `secret`: secret files they may read. `outside`: rules for commands that may leave the sandbox.
   * `sandboxed`: every sandboxed command runs unasked.
   */
  kind: 'rule' | 'host' | 'folder' | 'secret' | 'outside' | 'sandboxed';
  values: string[];
}

/** A way to accept that also grants something. The card shows `grant.values` as they will be saved. */
export interface Offer {
  label: string;
  grant: Grant;
}

export interface Decision {
  verdict: 'allow' | 'ask' | 'deny';
  by: 'default' | 'rule' | 'mode' | 'hook' | 'classifier' | 'person';
  reason: string;
  /** What is destructive, cannot be undone or leaves the machine. */
  warnings?: string[];
  offers?: Offer[];
}

/** One run of changed lines, without line ends. */
export interface HunkPreview {
  /** The line number, in the file as it was, of the first removed line or of the line that the addition precedes. */
  line: number;
  above: string[];
  removed: string[];
  added: string[];
  below: string[];
  /** Changed lines of this hunk that the preview leaves out. */
  omitted?: number;
  /** A changed line is too long to show whole. */
  clipped?: true;
}

export interface DiffPreview {
  path: string;
  created: boolean;
  added: number;
  removed: number;
  /** The first hunks; `hunkCount` counts them all. */
  hunks: HunkPreview[];
  hunkCount: number;
}

export interface Question {
  question: string;
  header?: string;
  options: { label: string; description?: string }[];
  multiSelect?: boolean;
}

export type Request =
  /** All of one reply's consecutive edits to one file. `draft` names the side file with the full texts. */
  | { kind: 'edit'; diff: DiffPreview; draft: string }
  /** `interactive`: the command needs a person's typing, so Run in Terminal leads. */
  | { kind: 'command'; command: string; cwd: string; sandboxed: boolean; interactive?: boolean }
  /** Anything else that needs a yes or no: a file outside the workspace, a host, a spending cap. */
  | { kind: 'access'; title: string; subject: string }
  /** `path` is a copy that the person may edit and comment on. What it holds when they answer is what counts. */
  | { kind: 'plan'; text: string; path: string }
  | { kind: 'question'; questions: Question[] };

export interface Proposal {
  /** The calls that wait for the answer. None when the run itself asks. */
  calls: string[];
  request: Request;
  decision: Decision;
}

/** When work on a plan waits for the person: at the end, or after each step as well. */
export type Pauses = 'end' | 'steps';

export type Answer =
  /** Without `hunks`, an answer to an edit covers every hunk that is still undecided. */
  | { kind: 'accept'; hunks?: number[]; grant?: Grant }
  | { kind: 'reject'; hunks?: number[]; note?: string }
  /** A plan is to be carried out in that mode. `fresh`: without the history that led to it. */
  | { kind: 'approve'; mode: Mode; fresh?: boolean; pauses?: Pauses }
  /** The person rewrote the command and wants that run. */
  | { kind: 'amend'; command: string }
  /** The person runs the command in a terminal of the editor. */
  | { kind: 'terminal' }
  /** One answer for each question. */
  | { kind: 'reply'; answers: string[] };
