import type {
  ChangeScope,
  ChangedFile,
  Checkpoint,
  CheckpointStatus,
  PastAction,
  RestorePreview,
  RestoreReport,
  RestoreRequest,
  UndoReport,
} from '../../protocol/undo';
import { openSnapshots } from '../adapters/checkpoints';
import { decode } from '../adapters/disk/encoding';
import { repositories } from '../adapters/git/repositories';
import { openStore } from '../adapters/store/conversation-store';
import { projectFolder } from '../adapters/store/project';
import type { Feature } from '../core/feature';
import type { CommandPolicy } from '../core/policy';
import type { Files } from '../core/ports';
import type { FileHistory } from '../core/snapshots';
import { type FileReview, changesFeature } from '../features/changes';
import { type Recorder, checkpointsFeature } from '../features/checkpoints';
import { gitFeature } from '../features/git';
import type { Host } from '../host';
import { optional } from './mechanisms';

export { freeCheckpoints } from '../adapters/checkpoints/claims';

/** Review after the fact. All of it works while the agent runs. */
export interface Changes {
  list(): Promise<ChangedFile[]>;
  review(path: string): Promise<FileReview | undefined>;
  keep(scope: ChangeScope): Promise<UndoReport>;
  undo(scope: ChangeScope): Promise<UndoReport>;
  /** What `takeBack` would take back. */
  lastAction(): PastAction | undefined;
  takeBack(): Promise<UndoReport>;
  /** Hears of each logged change, so not of typing. Returns the function that stops listening. */
  onChange(listener: () => void): () => void;
}

export interface Checkpoints {
  list(): Checkpoint[];
  preview(message: number, overwrite?: boolean): Promise<RestorePreview>;
  /** Stops a running turn first. Throws, and changes nothing, if the request's revision is stale. */
  restore(request: RestoreRequest): Promise<RestoreReport>;
  /** Stores a new conversation that goes on from just before the message, or from the end. Files stay as they are. */
  fork(message?: number): Promise<{ id: string; text: string }>;
  status(): Promise<CheckpointStatus>;
}

export interface Undo {
  features: Feature[];
  /** The conversation writes through these, so that each edit is recorded exactly. */
  files: Files;
  /** The stored versions of files. */
  history: () => FileHistory;
  changes: Changes;
  checkpoints: Checkpoints;
  /** The editor calls these before and after it writes a file or folder, so that a save during a command stays the person's. */
  saving(path: string): Promise<void>;
  saved(path: string): Promise<void>;
  /** What the latest turn changed, by edit or command, whether or not it was reviewed first. */
  filesChangedInTurn(): string[];
  commitMessage(repository: string, signal: AbortSignal): Promise<string>;
  /** A root's uncommitted changes as masked, bounded text, without files that the model may not read. */
  workingDiff(root: string, signal: AbortSignal): Promise<string>;
}

const recorders = new Set<Recorder>();

export function composeUndo(host: Host, policy: CommandPolicy): Undo {
  const { feature, files, history, restorer, saving, saved, isAtHome, ...checkpoints } = checkpointsFeature({
    files: host.files,
    policy,
    decode,
    recorders,
    snapshotsFor: (conversation) => openSnapshots(host.home, host.roots, conversation),
    newStore: () => openStore(projectFolder(host.home, host.roots[0])),
  });
  const { feature: reviewing, filesChangedInTurn, ...changes } = changesFeature(history, isAtHome);
  const git = gitFeature(repositories(host.userHome));
  return {
    features: [feature, reviewing, ...optional(host, 'git', git.feature)],
    files,
    history,
    changes: { ...changes, lastAction: () => restorer().lastAction(), takeBack: () => restorer().takeBack() },
    checkpoints: {
      ...checkpoints,
      preview: (message, overwrite) => restorer().preview(message, overwrite),
      restore: (request) => restorer().restore(request),
    },
    saving,
    saved,
    filesChangedInTurn,
    commitMessage: git.commitMessage,
    workingDiff: (root, signal) => git.workingDiff(root, signal),
  };
}
