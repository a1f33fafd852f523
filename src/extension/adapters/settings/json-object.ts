import { isUtf8 } from 'node:buffer';
import { parse } from 'jsonc-parser/lib/esm/main.js';
import { parseSettings, settingsText } from './parse';

/** The object in a JSON file as a program wrote it or a person saved it. Without one, a problem that names its line. */
export function jsonObjectIn(bytes: Buffer, path: string): { json: Record<string, unknown>; problem?: string } {
  const text = settingsText(bytes);
  try {
    // Many times faster than the tolerant parser.
    const json = JSON.parse(text);
    if (json?.constructor === Object && (isUtf8(bytes) || !text.includes('\uFFFD'))) return { json };
  } catch {
    // It may only have comments.
  }
  const { problem } = parseSettings(text, path);
  return problem ? { json: {}, problem } : { json: parse(text, [], { allowTrailingComma: true }) ?? {} };
}
