import { closeSync, mkdirSync, openSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser/lib/esm/main.js';

import { errorCode, messageOf } from '../../core/errors';
import { realPath } from '../../core/paths';
import { replaceFile } from '../disk/replace-file';
import { jsonObjectIn } from '../settings/json-object';
import { settingsText } from '../settings/parse';

/** `~/.claude.json` holds much besides servers. */
const MAX_BYTES = 64 * 1024 * 1024;

export interface JsonFile {
  /** Empty when the file is missing or has a problem. */
  json: Record<string, unknown>;
  problem?: string;
}

const known = new Map<string, { stamp: string; file: JsonFile }>();

export function readJson(path: string): JsonFile {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats) return { json: {} };
    if (!stats.isFile()) throw new Error('it is not a file');
    if (stats.size > MAX_BYTES) throw new Error('it is larger than 64 MB');
    const stamp = `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
    let slot = known.get(path);
    if (slot?.stamp !== stamp) known.set(path, (slot = { stamp, file: jsonObjectIn(readFileSync(path), path) }));
    return slot.file;
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return { json: {} };
    const cause = error instanceof RangeError ? 'it is nested too deeply' : messageOf(error);
    return { json: {}, problem: `${path} cannot be read: ${cause}.` };
  }
}

/** Only the person may read it. */
export function writePrivate(path: string, text: string): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  // The new content takes the mode of the old.
  closeSync(openSync(path, 'a', 0o600));
  replaceFile(realPath(path), Buffer.from(text));
}

/** Changes one key and keeps the rest as it was written. Undefined removes the key. */
export function setKey(path: string, key: string[], value: unknown): void {
  const { problem } = readJson(path);
  if (problem) throw new Error(`Nothing was saved. Correct ${problem}`);
  const text = statSync(path, { throwIfNoEntry: false }) ? settingsText(readFileSync(path)) : '{}\n';
  const edits = modify(text, key, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  writePrivate(path, applyEdits(text, edits));
}
