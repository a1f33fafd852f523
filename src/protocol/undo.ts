// Review after the fact, and checkpoints, as the person sees them. Paths are absolute and real.

/** A file with changes by the agent that the person has not reviewed. */
export interface ChangedFile {
  path: string;
  status: 'created' | 'changed' | 'deleted';
  added: number;
  removed: number;
  /** It is binary or a link, so it is kept or undone as a whole. */
  binary: boolean;
  /** The person's messages, by entry id, whose turns made the changes. Oldest first. */
  turns: number[];
}

/** What to keep or undo. */
export type ChangeScope =
  | { kind: 'all' }
  | { kind: 'turn'; message: number }
  /** With a `revision`, it is refused if the file's review has changed since. */
  | { kind: 'file'; path: string; revision?: string }
  /** `hunks` index the hunks of the review with that `revision`. */
  | { kind: 'hunks'; path: string; revision: string; hunks: number[] };

/** A file that was left as it is. `reason` is a sentence for the person. */
export interface Refusal {
  path: string;
  reason: string;
}

export interface UndoReport {
  /** Files that were read back and found as intended. */
  done: string[];
  refused: Refusal[];
}

/** A Keep, Undo or restore that can be taken back. */
export interface PastAction {
  kind: 'keep' | 'undo' | 'restore';
  paths: string[];
}

/** The state just before one of the person's messages. */
export interface Checkpoint {
  /** The id of the message's `input` entry. */
  message: number;
  text: string;
  /** Milliseconds since 1970. */
  at: number;
}

export interface RestoreStep {
  path: string;
  action: 'change' | 'create' | 'delete';
  /** The step changes the editor's unsaved buffer, and saves nothing. */
  unsaved: boolean;
}

export interface RestorePreview {
  /** Names this exact plan, so that a restore does what was shown or nothing. */
  revision: string;
  steps: RestoreStep[];
  /** What cannot be brought back, and files whose lines the person has changed since. */
  refused: Refusal[];
  /** Files with later edits by the person, which `overwrite` takes back too. */
  yours: string[];
}

export interface RestoreRequest {
  message: number;
  files: boolean;
  conversation: boolean;
  /** Takes back the person's own later edits too. */
  overwrite?: boolean;
  /** From the preview. */
  revision?: string;
}

export interface RestoreReport extends UndoReport {
  /** The message's text, for the composer. */
  text: string;
}

/** A file or folder that checkpoints hold no copy of. */
export interface Skipped {
  path: string;
  reason: 'ignored' | 'large' | 'limit' | 'unreadable';
}

export interface CheckpointStatus {
  /** Why there are no checkpoints at all. */
  off?: string;
  /** The size of the roots' stores, which all their conversations share. */
  bytes: number;
  skipped: Skipped[];
}
