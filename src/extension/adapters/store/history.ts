import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Entry, EntryOf } from '../../../protocol/entries';
import type { ConversationListing, ConversationMatch } from '../../../protocol/history';
import { textsIn } from '../../../protocol/wire';
import { LEAD } from '../../core/conversation';
import { Log } from '../../core/log';
import { subjectOf } from '../../core/subject';
import { clip } from '../../core/text/clip';
import { replaceFile } from '../disk/replace-file';
import { lock } from './lock';
import { logFile, parseLine, readBytes, readLog } from './log-file';
import { markdownOf } from './markdown';
import { namesIn, storedConversations, storedFolder } from './project';

const MAX_TITLE_LENGTH = 120;
/** The first message is nearly always within the first of these many bytes. */
const HEAD_SIZES = [4096, 512 * 1024];
const EXCERPT_MARGIN = 60;
const SPOKEN = /"type":"(queued|reply|compaction)"/;

/** A project's stored conversations. There is no index to go stale: everything is read from the logs. */
export interface History {
  /** Newest first. */
  list(): ConversationListing[];
  /** The conversations whose title, messages and replies hold every word, in any case. */
  search(query: string, signal?: AbortSignal): Promise<ConversationMatch[]>;
  /** Undefined for a conversation that is not stored. */
  title(id: string): string | undefined;
  /** Works on an open conversation too. */
  rename(id: string, title: string): void;
  /** Names a conversation that has no name yet. */
  suggestTitle(id: string, title: string): void;
  markdown(id: string): string;
  /** Throws `Locked` while the conversation is open. */
  delete(id: string): Promise<void>;
}

/** `forget` frees what else is kept for a conversation that has been deleted. */
export function openHistory(project: string, forget: (id: string) => Promise<void>): History {
  function list(): ConversationListing[] {
    const names = namesIn(project);
    const renamed = new Set(names.filter((name) => name.endsWith('.title')));
    return storedConversations(project, names).map(({ id, updatedAt }) => ({
      id,
      title: titleOf(join(project, id), renamed.has(`${id}.title`)),
      updatedAt: Math.round(updatedAt),
    }));
  }

  function rename(id: string, title: string): void {
    if (!title.trim()) throw new Error('The title is empty.');
    const file = titleFile(storedFolder(project, id));
    writeFileSync(file, '', { flag: 'a', mode: 0o600 });
    replaceFile(file, Buffer.from(oneLine(title)));
  }

  return {
    list,
    async search(query, signal) {
      const words = folded(query).split(/\s+/).filter(Boolean);
      const matches: ConversationMatch[] = [];
      for (const listing of list()) {
        signal?.throwIfAborted();
        const texts = await spokenIn(join(project, listing.id));
        const all = [listing.title, ...texts].map(folded);
        if (!words.every((word) => all.some((text) => text.includes(word)))) continue;
        matches.push({ ...listing, excerpt: excerptOf(texts, words) });
      }
      return matches;
    },
    title(id) {
      const folder = join(project, id);
      return existsSync(logFile(folder)) ? titleOf(folder, existsSync(titleFile(folder))) : undefined;
    },
    rename,
    suggestTitle(id, title) {
      if (!existsSync(titleFile(storedFolder(project, id)))) rename(id, title);
    },
    markdown(id) {
      const folder = storedFolder(project, id);
      const { entries, damaged } = readLog(folder);
      const log = new Log({ entries, append() {}, close() {} });
      return markdownOf(titleOf(folder, existsSync(titleFile(folder))), log.branch(LEAD).entries, damaged);
    },
    async delete(id) {
      const folder = storedFolder(project, id);
      const release = lock(folder);
      try {
        for (const path of [logFile(folder), titleFile(folder), folder]) rmSync(path, { recursive: true, force: true });
      } finally {
        release();
      }
      await forget(id);
    },
  };
}

function titleFile(folder: string): string {
  return `${folder}.title`;
}

function titleOf(folder: string, renamed: boolean): string {
  try {
    const given = renamed && oneLine(readFileSync(titleFile(folder), 'utf8'));
    if (given) return given;
    for (const { input } of firstEntries(folder, 'queued')) {
      if (input.shown) return oneLine(input.shown.text.trim() || (input.shown.chips[0]?.label ?? ''));
    }
    for (const { call } of firstEntries(folder, 'call')) return oneLine(`!${subjectOf(call).subject}`);
  } catch {
    // One unreadable file must not empty the list. Opening it says what is wrong.
  }
  return 'Untitled';
}

function* firstEntries<Type extends Entry['type']>(folder: string, type: Type): Generator<EntryOf<Type>> {
  for (const end of HEAD_SIZES) {
    const head = readBytes(folder, { start: 0, end });
    for (let at = 0; (at = head.indexOf(`"type":"${type}"`, at + 1)) > 0;) {
      const lineEnd = head.indexOf(0x0a, at);
      const line = head.toString('utf8', head.lastIndexOf(0x0a, at) + 1, lineEnd < 0 ? undefined : lineEnd);
      const entry = parseLine(line, folder);
      if (entry?.type === type) yield entry as EntryOf<Type>;
    }
  }
}

function oneLine(text: string): string {
  return clip(
    text
      .slice(0, 4096)
      .replaceAll(/[\s\p{Cc}]+/gu, ' ')
      .trim(),
    MAX_TITLE_LENGTH,
  );
}

function folded(text: string): string {
  return text.normalize().toLowerCase();
}

async function spokenIn(folder: string): Promise<string[]> {
  const bytes = await readFile(logFile(folder)).catch(() => Buffer.alloc(0));
  const texts: string[] = [];
  for (let start = 0, end; (end = bytes.indexOf(0x0a, start)) >= 0; start = end + 1) {
    // Tool results are most of a log, and the type near a line's start spares parsing them.
    if (!SPOKEN.test(bytes.toString('latin1', start, Math.min(start + 200, end)))) continue;
    texts.push(...wordsOf(parseLine(bytes.toString('utf8', start, end), folder)));
  }
  return texts;
}

function wordsOf(entry: Entry | undefined): string[] {
  if (entry?.type === 'queued') return entry.input.shown ? [entry.input.shown.text] : [];
  if (entry?.type === 'compaction') return [entry.summary];
  return entry?.type === 'reply' ? textsIn(entry.reply.content) : [];
}

function excerptOf(texts: string[], words: string[]): string {
  for (const word of [words.join(' '), ...words]) {
    const text = word && texts.find((each) => folded(each).includes(word))?.normalize();
    if (!text) continue;
    const start = Math.max(0, folded(text).indexOf(word) - EXCERPT_MARGIN);
    return `${start ? '…' : ''}${oneLine(text.slice(start).toWellFormed())}`;
  }
  return '';
}
