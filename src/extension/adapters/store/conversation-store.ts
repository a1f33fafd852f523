import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Entry } from '../../../protocol/entries';
import type { ConversationStore } from '../../core/ports';
import { lock } from './lock';
import { type LogContent, LogWriter, readLog } from './log-file';

/** Opens a stored conversation for writing, or without an id begins a new one. Throws `Locked` if it has a writer. */
export function openStore(project: string, existing?: string): ConversationStore {
  const id = existing ?? randomUUID();
  const file = join(project, `${id}.jsonl`);
  const folder = join(project, id);
  const draftFile = (name: string) => join(folder, 'drafts', basename(name));
  let content: LogContent = { entries: [], damaged: 0, wholeBytes: 0 };
  let release: (() => void) | undefined;
  let writer: LogWriter | undefined;
  const unwritten: Entry[] = [];
  /** A conversation in which nothing was said leaves no file. */
  let spokenIn = existing !== undefined;

  if (existing !== undefined) {
    if (!/^[\w-]+$/.test(id) || !existsSync(file)) throw new Error(`This project has no conversation ${id}.`);
    release = lock(folder);
    try {
      content = readLog(file, folder);
    } catch (error) {
      release();
      throw error;
    }
  }

  return {
    id,
    entries: content.entries,
    damaged: content.damaged,
    outputs: join(folder, 'outputs'),
    append(entry) {
      unwritten.push(entry);
      spokenIn ||= entry.type === 'queued';
      if (!spokenIn) return;
      release ??= lock(folder);
      writer ??= new LogWriter(file, folder, content.wholeBytes);
      for (let next; (next = unwritten[0]); unwritten.shift()) writer.write(next);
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
      writer?.close();
      release?.();
    },
  };
}
