import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Entry } from '../../../protocol/entries';
import { LEAD } from '../../core/conversation';
import type { ConversationStore } from '../../core/ports';
import { lock } from './lock';
import { LogWriter, type ReadAhead, emptyLog, readLog } from './log-file';
import { storedFolder } from './project';
import { shedBefore } from './shed';

const AFTER_TURN_MS = 1000;

/** Something was said, or a command of the person's own began, whose changes they may want to undo. */
export function isWorthKeeping({ type }: Entry): boolean {
  return type === 'queued' || type === 'started';
}

/** Opens a stored conversation for writing, or without an id begins a new one. Throws `Locked` if it has a writer. */
export function openStore(project: string, existing?: string, ahead?: ReadAhead): ConversationStore {
  const id = existing ?? randomUUID();
  const folder = existing === undefined ? join(project, id) : storedFolder(project, id);
  const draftFile = (name: string) => join(folder, 'drafts', basename(name));
  let content = emptyLog();
  let release: (() => void) | undefined;
  let writer: LogWriter | undefined;
  const unwritten: Entry[] = [];
  /** A conversation in which nothing was said leaves no file. */
  let spokenIn = existing !== undefined;

  if (existing !== undefined) {
    release = lock(folder);
    try {
      content = readLog(folder, ahead);
    } catch (error) {
      release();
      throw error;
    }
  }

  let compaction = content.entries.findLast(({ type, agent }) => type === 'compaction' && agent === LEAD);

  function flush(): void {
    if (!spokenIn || !unwritten.length) return;
    release ??= lock(folder);
    writer ??= new LogWriter(folder, content);
    for (let next; (next = unwritten[0]); unwritten.shift()) writer.write(next);
  }

  return {
    id,
    entries: content.entries,
    damaged: content.damaged,
    outputs: join(folder, 'outputs'),
    append(entry) {
      unwritten.push(entry);
      spokenIn ||= isWorthKeeping(entry);
      flush();
      if (entry.type === 'compaction') shedBefore(entry, content, folder);
      // Not on opening, but once a whole turn has had each fold read the old entries.
      if (compaction && entry.type === 'end' && entry.agent === LEAD) {
        setTimeout(shedBefore, AFTER_TURN_MS, compaction, content, folder).unref();
        compaction = undefined;
      }
    },
    saveDraft(text) {
      const name = `${randomUUID()}.json`;
      mkdirSync(join(folder, 'drafts'), { recursive: true, mode: 0o700 });
      writeFileSync(draftFile(name), text, { mode: 0o600 });
      return name;
    },
    loadDraft: (name) => readFileSync(draftFile(name), 'utf8'),
    dropDraft: (name) => rmSync(draftFile(name), { force: true }),
    close() {
      try {
        flush();
      } catch {
        // The person was told when writing first failed.
      }
      writer?.close();
      release?.();
    },
  };
}
