import type { Document } from '../../core/documents';
import { messageOf } from '../../core/errors';

const OPENING = /^---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*(?:[ \t]*["']?[\w-]+["']?[ \t]*:|---))/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
const KEY = /^["']?([\w-]+)["']?[ \t]*:[ \t]*/;
const QUOTED = /^"([^"\\\n]*)"$|^'([^'\n]*)'$/;
/** In these, `[file]` is words and not a list. Nothing reads the inside of `metadata`. */
const PROSE = new Set(['name', 'description', 'argument-hint', 'when_to_use', 'metadata']);
const MAX_LENGTH = 100_000;

/**
 * People write front matter as `key: the rest of the line`, which often is not YAML. So each key is read by itself.
 * Words and flat lists are taken as they stand, and only the rest goes to the YAML parser: for a few hundred files,
 * loading and running that would double the time to the first request.
 */
export async function parseDocument(text: string): Promise<Pick<Document, 'fields' | 'body'>> {
  const start = OPENING.exec(text)?.[0].length;
  if (!start) return { fields: {}, body: text };
  const rest = text.slice(start);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new Error('Its front matter has no closing --- line.');
  if (closing.index > MAX_LENGTH) throw new Error(`Its front matter is longer than ${MAX_LENGTH} characters.`);

  const head = rest
    .slice(0, closing.index)
    .replaceAll('\u00A0', ' ')
    .replaceAll(/^\t+/gm, (tabs) => '  '.repeat(tabs.length));
  const margin = /^ *(?=[\w"'])/m.exec(head)?.[0];
  const flush = margin ? head.replaceAll(new RegExp(`^${margin}`, 'gm'), '') : head;
  const fields: [string, unknown][] = [];
  for (const entry of flush.split(/\n(?=["']?[\w-]+["']?[ \t]*:(?!\/\/))/)) {
    const found = KEY.exec(entry);
    const key = found?.[1];
    if (!key) continue;
    const raw = entry.slice(found[0].length).replaceAll(/\n#.*/g, '').trimEnd();
    fields.push([key, asWritten(key, raw) ?? (await asYaml(key, raw))]);
  }
  return { fields: Object.fromEntries(fields), body: rest.slice(closing.index + closing[0].length).trim() };
}

const spaced = (text: string) => text.replaceAll(/\n\s*/g, ' ').trim();

/** In prose, `#12` is more likely part of a sentence than a comment. */
const plain = (key: string, raw: string) => spaced(raw.replaceAll(PROSE.has(key) ? /[ \t]#[ \t].*/g : /[ \t]#.*/g, ''));

function unquoted(raw: string): string | undefined {
  const found = QUOTED.exec(raw);
  return found?.[1] ?? found?.[2];
}

/** Undefined for what takes YAML. */
function asWritten(key: string, raw: string): string | string[] | undefined {
  if (PROSE.has(key)) {
    if (/^[|>][+\d-]*[ \t]*(\n|$)/.test(raw)) return spaced(raw.replace(/.*/, ''));
    return /^\s*["']/.test(raw) ? unquoted(raw) : plain(key, raw);
  }
  if (!/^["'|>[{#\n]/.test(raw)) return plain(key, raw);
  if (/^(\n *- [A-Za-z][^\n:#]*)+$/.test(raw)) return raw.split(/\n *- /).slice(1);
  return /^\[[A-Za-z][\w ,-]*\]$/.test(raw) ? raw.slice(1, -1).split(/ *, */) : unquoted(raw);
}

async function asYaml(key: string, raw: string): Promise<unknown> {
  const { parse } = await import('yaml');
  try {
    return Object(parse(`value: ${raw}`, { logLevel: 'error', uniqueKeys: false })).value;
  } catch (error) {
    if (PROSE.has(key)) return plain(key, raw);
    if (!/^[\n#]/.test(raw)) return plain(key, raw).replace(/^\[(.*)\]$/, '$1');
    // Such as a list of globs that start with `*`.
    const lines = raw.split('\n').filter((line) => !/^\s*(#|$)/.test(line));
    if (lines.every((line) => /^\s*- /.test(line))) return lines.map((line) => plain(key, line).slice(2));
    const cause = messageOf(error).replace(/( at line|\n).*/s, '');
    throw new Error(`"${key}" in its front matter is not valid YAML: ${cause}.`, { cause: error });
  }
}
