// Markdown files with front matter that people write: instructions, rules, skills, commands, agents and memories.

export interface Document {
  /** As it was found. */
  path: string;
  /** Where that leads. */
  real: string;
  /** The front matter. Read it with `textOf`, `listOf` and `flagOf`. */
  fields: Record<string, unknown>;
  /** Trimmed, with `\n` line ends. */
  body: string;
  /** The same with the front matter. It is there also when only the front matter has a `problem`. */
  text?: string;
  /** Why it cannot be used, as a sentence. Then it has no fields and no body. */
  problem?: string;
  isFolder?: boolean;
}

/** A repository can supply what is `project`. */
export type Scope = 'user' | 'project';

export interface Found extends Document {
  scope: Scope;
  /** Its path inside the folder that was searched, with `/` and no extension. For a skill, its folder's name. */
  name: string;
}

/** Each call looks at the disk, and parses only what has changed. None throws. */
export interface Documents {
  /** Undefined when there is no such file. */
  read(path: string): Promise<Document | undefined>;
  /** The files at any depth whose names end like that, in order. Links are followed, and loops tolerated. */
  under(folder: string, scope: Scope, ending?: RegExp): Promise<Found[]>;
  /** Each `NAME/SKILL.md`. */
  skillsIn(folder: string, scope: Scope): Promise<Found[]>;
  /** The `kind` folders of `.reins/` and `.claude/`: the person's, then each root's and its repository's. */
  folders(kind: string, roots: readonly string[]): { folder: string; scope: Scope }[];
  /** Every Markdown file in those folders, each real file once. */
  all(kind: string, roots: readonly string[]): Promise<Found[]>;
}

export function textOf({ fields }: Pick<Document, 'fields'>, key: string): string | undefined {
  return scalar(fields[key]);
}

function scalar(value: unknown): string | undefined {
  return ['string', 'number', 'boolean'].includes(typeof value) ? String(value).trim() || undefined : undefined;
}

/** A YAML list, or a text whose items are parted by commas, and by spaces if `spaces`. Brackets keep theirs. */
export function listOf({ fields }: Pick<Document, 'fields'>, key: string, { spaces = true } = {}): string[] {
  return [fields[key] ?? []]
    .flat()
    .flatMap((value) => split(scalar(value) ?? '', spaces ? /[\s,]/ : /[\n,]/))
    .map((item) => item.trim().replace(/^(["'])(.*)\1$/s, '$2'))
    .filter(Boolean);
}

function split(text: string, separator: RegExp): string[] {
  const items = [''];
  let depth = 0;
  for (const character of text) {
    if ('({'.includes(character)) depth++;
    else if (')}'.includes(character)) depth = Math.max(0, depth - 1);
    if (!depth && separator.test(character)) items.push('');
    else items[items.length - 1] += character;
  }
  return items;
}

export function flagOf(document: Pick<Document, 'fields'>, key: string): boolean | undefined {
  const text = textOf(document, key) ?? '';
  if (/^(true|yes|on|1)$/i.test(text)) return true;
  return /^(false|no|off|0)$/i.test(text) ? false : undefined;
}

/** A file that is linked under two names counts under the first. */
export function eachOnce<T extends Document>(documents: T[]): T[] {
  const seen = new Set<string>();
  return documents.filter(({ real }) => !seen.has(real) && seen.add(real));
}
