// Copies of the workspace's files, and the record of who changed them. Both are part of the stored format.
import type { Skipped, UndoReport } from '../../protocol/undo';
import { type Fold, defineFact } from './log';

/**
 * What is at a path. Null is nothing. `MODE:BLOB` is a copy, where MODE is octal permissions, `link` or `buffer` (an
 * editor's unsaved text, as UTF-8). `?REASON:STAMP` is something of which there is no copy.
 */
export type Version = string | null;

export const FOLDER = 'folder';
/** As the `before` of a delta: the path did not change, and was only now looked at. */
export const UNSEEN = '?unseen';

export const isUncopied = (version: Version): boolean => version?.startsWith('?') === true;
export const modeOf = (version: Version): string | undefined => version?.split(':')[0];
export const blobOf = (version: Version): string | undefined => version?.match(/^\w+:([\da-f]{40})$/)?.[1];
/** Where only files matter, a folder is the absence of one. */
export const asFile = (version: Version): Version => (version === FOLDER ? null : version);

export interface Delta {
  path: string;
  before: Version;
  after: Version;
}

export interface ChangeRecord {
  /** `reviewed`: the agent, with the person's prior consent. `outside`: anyone but Reins. The rest are actions. */
  by: 'agent' | 'reviewed' | 'outside' | 'keep' | 'undo' | 'restore' | 'takeBack';
  /** The last entry before the change. A scan may be logged later than that. */
  asOf: number;
  deltas: Delta[];
  /** The person's message whose turn made the change, or that a restore went back to. */
  message?: number;
  /** What a Keep or Undo left to review, by path: a blob, or null for nothing. */
  reviews?: Record<string, string | null>;
  /** For `takeBack`, the action's entry. For a restore that rewound the conversation, the entry that was its last. */
  entry?: number;
}

export const changeFact = defineFact<ChangeRecord>('fileChanges');

/** On the result of a call whose command goes on as a job. */
export const jobStarted = defineFact<string>('job');

/** Tracks every root for one conversation. Calls that scan or write must not overlap. */
export interface Snapshots {
  /** Must come before a scan. `history` gives every delta that the conversation has logged. Throws without git. */
  open(history: () => Delta[]): Promise<void>;
  /** Tracks the worktree that this path lies in too, if any. */
  cover(found: (deltas: Delta[]) => void, path: string): Promise<void>;
  /** The top of the worktree that a path belongs to, also when that has been removed. */
  worktreeOf(path: string): string | undefined;
  /** Copies what changed since it was last seen, and hands it over root by root. `thorough` trusts no watcher. */
  scan(found: (deltas: Delta[]) => void, thorough?: boolean): Promise<void>;
  /** Scans these paths alone. With `pin`, they are copied from now on even if ignored or outside the roots. */
  look(found: (deltas: Delta[]) => void, paths: string[], pin: boolean): Promise<void>;
  /** A long scan stands still until then. */
  holdUntil(released: Promise<void>): void;
  /** The version on disk, without copying it. */
  peek(path: string): Version;
  /** Notes that a command is running, or ends, now. */
  pulse(): void;
  /** Whether a change that turned up late was made before the last pulse. `cut`: that command never got to end. */
  predatesPulse(path: string, cut: boolean): boolean;
  /** Whether the file was certainly written after the last pulse. */
  postdatesPulse(path: string): boolean;
  save(path: string, bytes: Uint8Array): Promise<string>;
  load(path: string, blob: string): Promise<Buffer>;
  /** The name that `save` would give. */
  nameOf(bytes: Uint8Array): string;
  /** Makes the disk hold this version, if the file is still `from`. Null removes a file, or an empty folder. */
  put(path: string, version: Version, from: Version): Promise<void>;
  /** Something at or under the path that has no copy. */
  uncopied(path: string): Skipped | undefined;
  skipped(): Skipped[];
  diskUse(): Promise<number>;
  /** Keeps this conversation's copies alive for another one too. */
  share(conversation: string): Promise<void>;
  close(): void;
}

/** `text` is absent when there is no file, or it is not text that can be written back exactly. */
export interface Content {
  version: Version;
  text?: string;
}

/** A write to make. Without `text` the file becomes exactly `version`; with it, `version` gives only mode and encoding. */
export interface Target {
  path: string;
  /** The write is refused unless the file is still this. */
  from: Version;
  to: Content;
}

export type Action = Pick<ChangeRecord, 'by' | 'message' | 'reviews' | 'entry'>;

/** What review needs of checkpoints. */
export interface FileHistory {
  /** A command may have changed files in ways that the log does not have yet. */
  readonly commandRuns: boolean;
  /** Tells the lead, and each other agent that is at work. */
  tell(text: string): void;
  /** Runs `work` with these paths up to date in the log, and no other scan or write under way. */
  exclusively<T>(paths: string[], work: () => Promise<T>): Promise<T>;
  /** The file as the person sees it: its unsaved buffer if there is one. */
  present(path: string): Version;
  /** The text of a version that is stored or present. */
  content(path: string, version: Version): Promise<Content>;
  save(path: string, text: string): Promise<string>;
  load(path: string, blob: string): Promise<string>;
  /** Within `exclusively`: writes, verifies and logs. Folders are made or removed to reverse the deltas in `folders`. */
  apply(targets: Target[], action: Action, folders: Delta[]): Promise<UndoReport>;
}

/** The entries that carry change records, over the whole log: a rewind does not change what happened to files. */
export const changeRecords: Fold<(ChangeRecord & { id: number })[]> = {
  initial: () => [],
  reduce(records, entry) {
    const record = changeFact.of(entry);
    if (record) records.push({ ...record, id: entry.id });
    return records;
  },
};
