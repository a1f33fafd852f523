import type { Document } from '../../core/documents';
import { messageOf } from '../../core/errors';

const OPENING = /^---[ \t]*\n(?=(?:[ \t]*(?:#.*)?\n)*(?:[ \t]*["']?[\w-]+["']?[ \t]*:|---))/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
const KEY = /^["']?([\w-]+)["']?[ \t]*:[ \t]*/;
/** In these, `[file]` is words and not a list. Nothing reads the inside of `metadata`. */
const PROSE = new Set(['name', 'description', 'argument-hint', 'when_to_use', 'metadata']);
const MAX_LENGTH = 100_000;

/** People write front matter as `key: the rest of the line`, which often is not YAML. So each key is read by itself. */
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
    fields.push([key, await valueOf(key, raw)]);
  }
  return { fields: Object.fromEntries(fields), body: rest.slice(closing.index + closing[0].length).trim() };
}

const spaced = (text: string) => text.replaceAll(/\n\s*/g, ' ').trim();

/** In prose, `#12` is more likely part of a sentence than a comment. */
const plain = (key: string, raw: string) => spaced(raw.replaceAll(PROSE.has(key) ? /[ \t]#[ \t].*/g : /[ \t]#.*/g, ''));

async function valueOf(key: string, raw: string): Promise<unknown> {
  const isProse = PROSE.has(key);
  if (isProse && !/^\s*(["']|[|>][+\d-]*[ \t]*(#.*)?(\n|$))/.test(raw)) return plain(key, raw);
  // To YAML, a glob such as `*.ts` or `!test` is an alias or a tag.
  if (/^[*!].*$/.test(raw)) return plain(key, raw);
  if (!raw) return null;
  const value = simpleValue(raw, isProse) ?? (await asYaml(key, raw));
  return isProse && typeof value === 'string' ? spaced(value) : value;
}

const isWords = (text: string) =>
  /^(\p{L}|\d+\.\d+\.)[^\n:#]*$/u.test(text.replaceAll(/:(?=\S)/g, '')) && !/^(null|true|false) *$/i.test(text);

/**
 * The commonest forms, read exactly as the YAML library reads them, and undefined for all others. For a few hundred
 * files, loading and running the library would double the time to the first request. With `folded`, white space may
 * differ.
 */
export function simpleValue(raw: string, folded: boolean): string | string[] | boolean | number | undefined {
  if (raw === 'true' || raw === 'false') return raw === 'true';
  if (/^\d{1,9}$/.test(raw)) return Number(raw);
  if (isWords(raw)) return raw;
  const [, double, single, block] = /^"([^"\\\n]*)"$|^'([^'\n]*)'$|^[|>]-?(\n( +)\S.*(?:\n+\4.*)*)$/.exec(raw) ?? [];
  if (block) return folded ? block : undefined;
  const items = /^\[[\w ,-]+\]$/.test(raw)
    ? raw.slice(1, -1).split(',')
    : /^(\n *- ).*(\1.*)*$/.test(raw) && raw.split(/\n *- /).slice(1);
  const words = items ? items.map((item) => item.trim()) : undefined;
  return double ?? single ?? (words?.every(isWords) ? words : undefined);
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
