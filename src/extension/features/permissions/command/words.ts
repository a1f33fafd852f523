import { lstatSync, readdirSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import picomatch from 'picomatch';
import type { Word as Node, WordPart } from 'unbash';

const MAX_EXPANSIONS = 5000;
/** Matching slows down by a power for each star in a name. */
const MAX_STARS = 4;

export interface Word {
  /** As it was written. */
  raw: string;
  /** Without quotes. */
  text: string;
  /** It stands for `text` and nothing else. */
  plain: boolean;
  /** Whatever it may expand to. Undefined when only running the line would tell. */
  values: string[] | undefined;
}

/** Where the shell may be at some point of a line. Undefined when that cannot be told. */
export type Folders = string[] | undefined;

/** Stands for the arguments that `xargs` or `find` add. */
export const SUPPLIED: Word = { raw: '…', text: '…', plain: false, values: undefined };

export function plainWord(text: string): Word {
  return { raw: text, text, plain: true, values: [text] };
}

export function valuesOf(words: Word[]): string[] | undefined {
  return words.every(({ values }) => values) ? words.flatMap(({ values }) => values ?? []) : undefined;
}

/** Joins without folding `..`, which the system resolves after links. Git Bash writes `C:\x` as `/c/x`. */
export function under(folder: string, written: string): string {
  const path = process.platform === 'win32' ? written.replace(/^\/([a-z])(?:\/|$)/i, '$1:/') : written;
  return isAbsolute(path) ? path : `${folder}/${path}`;
}

/** One reading of a word: its text, and the same as a glob whose literal characters are escaped. */
interface Spelling {
  text: string;
  glob: string;
}

export function readWord(node: Node, folders: Folders, home: string): Word {
  const { text: raw, value } = node;
  const literal = (text: string): Spelling[] => [{ text, glob: text.replaceAll(/[^\w/.\u0080-\uFFFF]/g, '\\$&') }];
  const variables: Record<string, string | undefined> = {
    HOME: home,
    PWD: folders?.length === 1 ? folders[0] : undefined,
  };
  let globs = false;

  function spell(part: WordPart, quoted: boolean): Spelling[] | undefined {
    if (part.type === 'Literal' || part.type === 'SingleQuoted') return literal(part.value);
    if (part.type === 'AnsiCQuoted') return /^[\t\n -~]*$/.test(part.value) ? literal(part.value) : undefined;
    if (part.type === 'DoubleQuoted') return product(part.parts.map((child) => spell(child, true)));
    if (part.type === 'ProcessSubstitution') return part.text === raw ? literal('/dev/null') : undefined;
    if (part.type === 'Glob' && (part.parts ?? []).every(({ type }) => type === 'Literal')) {
      globs = true;
      return [{ text: part.value, glob: part.kind === 'star' ? '*' : '?' }];
    }
    if (part.type === 'BraceExpansion' && /^\{[\w./-]*(,[\w./-]*)+\}$/.test(part.text)) {
      return part.text.slice(1, -1).split(',').flatMap(literal);
    }
    const known = variables[/^\$\{?(HOME|PWD)\}?$/.exec(part.text)?.[1] ?? ''];
    return known && (quoted || !/[\s*?[]/.test(known)) ? literal(known) : undefined;
  }

  let spellings = node.parts ? product(node.parts.map((part) => spell(part, false))) : literal(value);
  if (raw.startsWith('~')) {
    const rest = spellings?.map(({ text, glob }) => ({ text: text.slice(1), glob: glob.slice(2) }));
    spellings = /^~(\/|$)/.test(raw) ? product([literal(home), rest]) : undefined;
  }
  if (!spellings) return { raw, text: value, plain: false, values: undefined };
  const [only] = spellings;
  if (!globs && only && spellings.length === 1) return { ...plainWord(only.text), raw };
  const expanded = spellings.map((each) => (globs ? expandGlob(each, folders) : each.text ? [each.text] : []));
  const values = expanded.every(Boolean) ? expanded.flatMap((each) => each ?? []) : undefined;
  return { raw, text: value, plain: false, values };
}

function product(parts: (Spelling[] | undefined)[]): Spelling[] | undefined {
  let all: Spelling[] = [{ text: '', glob: '' }];
  for (const options of parts) {
    if (!options || all.length * options.length > 100) return undefined;
    all = all.flatMap((head) => options.map((tail) => ({ text: head.text + tail.text, glob: head.glob + tail.glob })));
  }
  return all;
}

/** At least what the shell would match. A bracket is taken for any one character, and also for itself. */
function expandGlob({ text, glob }: Spelling, folders: Folders): string[] | undefined {
  if (!folders) return undefined;
  const found = new Set<string>();
  for (const folder of folders) {
    let heads = [''];
    for (const [index, segment] of glob
      .replaceAll(/(?<!\\)\*+/g, '*')
      .split('/')
      .entries()) {
      if (segment.split('*').length > MAX_STARS + 1) return undefined;
      const wild = /[*?]/.test(segment.replaceAll(/\\./gs, ''));
      const matches = wild && picomatch(segment, { windows: false, dot: segment.startsWith('.'), flags: 's' });
      heads = heads.flatMap((head) => {
        const parent = index ? `${head}/` : '';
        if (!matches) return parent + segment.replaceAll(/\\(.)/gs, '$1');
        return namesIn(under(folder, parent))
          .filter((name) => matches(name) || (name === '..' && /^\.[*?]/.test(segment)))
          .map((name) => parent + name);
      });
      if (heads.length > MAX_EXPANSIONS) return undefined;
    }
    for (const head of heads) if (exists(under(folder, head))) found.add(head);
  }
  return !found.size || text.includes('[') ? [...found, text] : [...found];
}

/** Before Bash 5.2, `.*` matches the parent too. */
function namesIn(folder: string): string[] {
  try {
    return ['..', ...readdirSync(folder).toSorted()];
  } catch {
    return [];
  }
}

function exists(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}
