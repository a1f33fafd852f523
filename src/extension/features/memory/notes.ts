// A memory is one Markdown file on a shelf. MEMORY.md lists them, and is written anew after each change.
import { createHash } from 'node:crypto';
import { listOf, textOf } from '../../core/documents';
import type { Shelf } from '../../core/shelves';
import { clip } from '../../core/text/clip';

export const INDEX = 'MEMORY';
export const MAX_NOTE_LENGTH = 1000;
const MOST_NOTES = 200;
const MOST_ARCHIVED = 500;

export interface Layer {
  name: string;
  shelf: Shelf;
  /** It belongs to Claude Code. */
  readOnly?: boolean;
}

export interface Draft {
  text: string;
  /** They find it, and are never sent with it. */
  keywords: string[];
  /** It bears on every task. */
  always: boolean;
}

export interface Note extends Draft {
  /** `layer/name`. */
  id: string;
  layer: Layer;
  name: string;
  path: string;
  real: string;
  changedAt: number;
  problem?: string;
}

/** What Undo takes back, by id. */
export interface Change {
  added: string[];
  dropped: string[];
}

const LINK_LINE = /^\s*[-*] +\[[^\]]*\]\([^)]*\.md\).*$/gm;

export async function notesIn(layer: Layer, shelf = layer.shelf): Promise<Note[]> {
  return (await shelf.list()).flatMap((file) => {
    const { name, path, real, changedAt, problem } = file;
    if (name === INDEX && !layer.readOnly) return [];
    // Claude Code's index may hold facts of its own, and gives the first 200 lines to every conversation.
    const text =
      name === INDEX ? file.body.split('\n').slice(0, 200).join('\n').replaceAll(LINK_LINE, '').trim() : file.body;
    if (!problem && !text.replaceAll(/^#.*/gm, '').trim()) return [];
    const keywords = [...listOf(file, 'keywords', { spaces: false }), textOf(file, 'description') ?? []].flat();
    const kind = textOf(file, 'applies') ?? textOf(file, 'type') ?? '';
    const always = name === INDEX || ['always', 'user', 'feedback'].includes(kind);
    return { id: `${layer.name}/${name}`, layer, name, path, real, text, keywords, always, changedAt, problem };
  });
}

/** The same words give the same name, so nothing is saved twice. Signs count, as in `C++` and `C#`. */
function nameOf(text: string): string {
  const terms = text.toLowerCase().match(/[\p{L}\p{M}\p{N}]+|[\p{Sm}#]/gu) ?? [];
  const words = terms.filter((term) => /[\p{L}\p{N}]/u.test(term));
  const hash = createHash('sha1').update(terms.join(' ')).digest('hex').slice(0, 6);
  return `${clip(words.slice(0, 6).join('-'), 40, '')}-${hash}`;
}

export function write({ shelf }: Layer, { text, keywords, always }: Draft, name = nameOf(text)): string {
  const words = keywords.map((word) => word.replaceAll(/[^\p{L}\p{N}]+/gu, ' ').trim()).filter(Boolean);
  const listed = [...new Set(words.map((word) => clip(word, 40, '')))].slice(0, 20).join(', ');
  shelf.put(
    name,
    `---\nversion: 1\napplies: ${always ? 'always' : 'when relevant'}\nkeywords: ${listed}\n---\n${text}\n`,
  );
  return name;
}

/** Adds a note unless it is there already. */
export async function add(layer: Layer, draft: Draft): Promise<string[]> {
  const wanted = nameOf(draft.text);
  if ((await notesIn(layer)).some(({ name, text }) => name === wanted || nameOf(text) === wanted)) return [];
  return [`${layer.name}/${write(layer, draft)}`];
}

export const newestFirst = <T extends { changedAt: number }>(list: T[]) =>
  list.toSorted((a, b) => b.changedAt - a.changedAt);

/** Keeps a layer within its cap and its index true. Returns what had to go to the archive. */
export async function settle(layer: Layer): Promise<string[]> {
  const { shelf } = layer;
  const notes = newestFirst(await notesIn(layer));
  const excess = notes.splice(MOST_NOTES);
  for (const { name } of excess) shelf.archive(name);
  for (const { name } of newestFirst(await shelf.archived.list()).slice(MOST_ARCHIVED)) shelf.archived.remove(name);
  const lines = notes.map(({ name, text }) => `- ${name}.md: ${clip(text.replaceAll(/\s+/g, ' '), 100)}\n`);
  shelf.put(INDEX, `<!-- Reins writes this list anew. Edit the files that it names. -->\n${lines.join('')}`);
  return excess.map(({ id }) => id);
}
