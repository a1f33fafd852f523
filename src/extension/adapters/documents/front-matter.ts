import type { Document } from '../../core/documents';
import { messageOf } from '../../core/errors';

const OPENING = /^---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*(?:[ \t]*["']?[\w-]+["']?[ \t]*:|---))/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
const KEY = /^["']?([\w-]+)["']?[ \t]*:[ \t]*/;
/** In these, `[file]` is words and not a list. */
const PROSE = new Set(['name', 'description', 'argument-hint', 'when_to_use']);
const MAX_LENGTH = 100_000;

/**
 * People write front matter as `key: the rest of the line`, which often is not YAML. So each key is read by itself:
 * a plain line is taken as it stands, and only structure goes to the YAML parser, which most files never load.
 */
export async function parseDocument(text: string): Promise<Pick<Document, 'fields' | 'body'>> {
  const rest = text.slice(OPENING.exec(text)?.[0].length ?? 0);
  if (rest === text) return { fields: {}, body: text };
  const closing = CLOSING.exec(rest);
  if (!closing) throw new Error('Its front matter has no closing --- line.');
  if (closing.index > MAX_LENGTH) throw new Error(`Its front matter is longer than ${MAX_LENGTH} characters.`);

  const head = rest.slice(0, closing.index).replaceAll(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  const margin = /^ *(?=[\w"'])/m.exec(head)?.[0];
  const flush = margin ? head.replaceAll(new RegExp(`^${margin}`, 'gm'), '') : head;
  const fields = new Map<string, unknown>();
  for (const entry of flush.split(/\n(?=["']?[\w-]+["']?[ \t]*:(?!\/\/))/)) {
    const [opening, key] = KEY.exec(entry) ?? [];
    if (opening && key) fields.set(key, await valueOf(key, entry.slice(opening.length).replaceAll(/\n#.*/g, '')));
  }
  return { fields: Object.fromEntries(fields), body: rest.slice(closing.index + closing[0].length).trim() };
}

async function valueOf(key: string, written: string): Promise<unknown> {
  const raw = written.trimEnd();
  const quoted = /^"([^"\\\n]*)"$|^'([^'\n]*)'$/.exec(raw);
  if (quoted) return quoted[1] ?? quoted[2];
  // `#12` is more likely part of a sentence than a comment.
  const plain = raw
    .replaceAll(PROSE.has(key) ? /[ \t]#[ \t].*/g : /[ \t]#.*/g, '')
    .replaceAll(/\s+/g, ' ')
    .trim();
  if (!(PROSE.has(key) ? /^["'|>]/ : /^["'|>[{#\n]/).test(raw)) return plain;
  const { parse } = await import('yaml');
  try {
    return Object(parse(`value: ${raw}`, { logLevel: 'error', uniqueKeys: false })).value;
  } catch (error) {
    if (!/^[\n#]/.test(raw)) return PROSE.has(key) ? plain : plain.replace(/^\[(.*)\]$/, '$1');
    // Such as a list of globs that start with `*`.
    const lines = raw.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
    if (lines.every((line) => /^\s*- /.test(line)))
      return lines.map((line) => line.replace(/\s#.*/, '').trim().slice(2));
    const cause = messageOf(error).replace(/( at line|\n).*/s, '');
    throw new Error(`"${key}" in its front matter is not valid YAML: ${cause}.`, { cause: error });
  }
}
