import fs from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import pLimit from 'p-limit';
import type { Stored, TaskReader, TaskStore, TaskWriter } from '../../core/tasks';
import { ownProcess } from '../store/lock';
import { namesIn } from '../store/project';
import { whileLocked } from '../store/while-locked';
import { type TaskFile, readTask, withoutDeadClaim, writeTask } from './task-file';

/** No event tells of another process's death, so this is how often a watcher looks while one holds a claim. */
const DEATH_CHECK_MS = 2000;

const idIn = (name: string) => Number(/^([1-9]\d*)\.json$/.exec(name)?.[1] ?? 0);
const isForeign = ({ holder }: TaskFile) => holder !== undefined && holder.process !== ownProcess();

/** One file for each task, so that damage and a killed writer can touch no other. */
export function openTasks(folder: string): TaskStore {
  const files = new Map<number, TaskFile & { stamp?: string }>();
  let tasks = new Map<number, Stored>();
  let highest = 0;
  let swept = false;
  const inOrder = pLimit(1);
  let announcing = false;
  const listeners = new Set<() => void>();
  let deathCheck: NodeJS.Timeout | undefined;
  let stopWatching: (() => void) | undefined;
  const pathOf = (id: number) => join(folder, `${id}.json`);

  function announce(): void {
    if (announcing) return;
    announcing = true;
    queueMicrotask(() => {
      announcing = false;
      for (const listener of listeners) listener();
    });
  }

  function keep(id: number, read: TaskFile | undefined, stamp?: string): Stored | undefined {
    const file = read && withoutDeadClaim(read);
    // Any reading may be the first to see a change, such as the board's, so this is where it is noticed.
    const before = files.get(id)?.task;
    if (listeners.size && before !== file?.task && !isDeepStrictEqual(before, file?.task)) announce();
    if (file) {
      files.set(id, { ...file, stamp });
      tasks.set(id, file.task);
      highest = Math.max(highest, id);
      if (listeners.size && isForeign(file)) deathCheck ??= setTimeout(checkHolders, DEATH_CHECK_MS).unref();
    } else {
      files.delete(id);
      tasks.delete(id);
    }
    return file?.task;
  }

  function checkHolders(): void {
    deathCheck = undefined;
    for (const [id, file] of files) if (isForeign(file)) reader.get(id);
  }

  const reader: TaskReader = {
    get: (id) => keep(id, readTask(pathOf(id), id)),
    known: () => (swept ? tasks : reader.all()),
    all() {
      const ids = namesIn(folder).map(idIn).filter(Boolean);
      tasks = new Map();
      swept = true;
      for (const id of ids.toSorted((a, b) => a - b)) {
        const stats = fs.statSync(pathOf(id), { throwIfNoEntry: false });
        const stamp = `${stats?.ino} ${stats?.ctimeMs} ${stats?.size}`;
        const known = files.get(id);
        keep(id, known?.stamp === stamp ? known : readTask(pathOf(id), id), stamp);
      }
      for (const id of files.keys()) if (!tasks.has(id)) keep(id, undefined);
      return tasks;
    },
  };

  /** An empty file named for the highest deleted id keeps that id from being given out again. */
  const deleted = join(folder, 'deleted');
  const highestDeleted = () => Math.max(0, ...namesIn(deleted).map((name) => Number(name) || 0));

  const writer: TaskWriter = {
    ...reader,
    nextId() {
      reader.known();
      let id = Math.max(highest, highestDeleted()) + 1;
      while (reader.get(id)) id++;
      return id;
    },
    put(task) {
      writeTask(pathOf(task.id), task, files.get(task.id));
      reader.get(task.id);
    },
    remove(id) {
      const mark = highestDeleted();
      if (id > mark) {
        fs.mkdirSync(deleted, { recursive: true });
        fs.writeFileSync(join(deleted, String(id)), '');
        fs.rmSync(join(deleted, String(mark)), { force: true });
      }
      fs.rmSync(pathOf(id), { force: true });
      keep(id, undefined);
    },
  };

  function startWatching(): () => void {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    const watcher = fs.watch(folder, { persistent: false }, (_, name) => {
      if (!name) reader.all();
      else if (idIn(name)) reader.get(idIn(name));
    });
    watcher.on('error', announce);
    return () => watcher.close();
  }

  return {
    ...reader,
    exists: () => tasks.size > 0 || (fs.existsSync(folder) && namesIn(folder).some(idIn)),
    change: (work) => inOrder(() => whileLocked(join(folder, 'lock'), async () => work(writer))),
    watch(listener) {
      stopWatching ??= startWatching();
      listeners.add(listener);
      reader.all();
      return () => {
        listeners.delete(listener);
        if (listeners.size) return;
        stopWatching?.();
        stopWatching = undefined;
      };
    },
  };
}
