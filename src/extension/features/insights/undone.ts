import { isByAgent, netChanges } from '../../core/net-changes';
import { type ChangeRecord, type Version, asFile } from '../../core/snapshots';

/** What one task did to one file. */
export interface FileChange<Task> {
  task: Task;
  before: Version;
  counts: boolean;
  /** The entry that undid it. */
  undoneBy?: { id: number; counts: boolean };
}

/** Follows a conversation's change records, to tell which of the agent's changes the person undid. */
export class FileChanges<Task> {
  readonly #byPath = new Map<string, FileChange<Task>[]>();

  get all(): FileChange<Task>[] {
    return [...this.#byPath.values()].flat();
  }

  add(record: ChangeRecord, id: number, task: Task, counts: boolean): void {
    if (isByAgent(record)) {
      for (const { path, before } of netChanges([record])) {
        const changes = this.#byPath.get(path) ?? [];
        const last = changes.at(-1);
        if (!last || last.task !== task || last.undoneBy) changes.push({ task, before, counts });
        this.#byPath.set(path, changes);
      }
    } else if (record.by === 'undo' || record.by === 'restore') {
      for (const { path, after } of record.deltas) {
        const standing = this.#byPath.get(path)?.filter(({ undoneBy }) => !undoneBy) ?? [];
        // A file that is not as any task found it was undone in part, which counts against the latest.
        const first = standing.findLastIndex(({ before }) => before === asFile(after));
        for (const change of standing.slice(first)) change.undoneBy = { id, counts };
      }
    } else if (record.by === 'takeBack') {
      for (const change of this.all) if (change.undoneBy?.id === record.entry) change.undoneBy = undefined;
    }
  }
}
