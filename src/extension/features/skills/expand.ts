import { bashWord } from '../../core/text/shell-words';

// A skill's text with its arguments and the output of its inline commands. Neither is ever expanded again.

const INLINE = /^[ \t]*```![ \t]*((?:\n(?![ \t]*```).*)+)\n[ \t]*```[ \t]*$|(?<=^|\s)!`([^`\n]+)`/gm;
const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?![.,]\d|\w)|\{(\w+)\}|([A-Za-z_]\w*))/g;
/** There `$1` is a field. */
const IN_AWK = /\bawk\b[^'\n]*'[^'\n]*$/;

export interface Expansion {
  args: string;
  /** The names of the arguments, in order. */
  names: string[];
  /** Such as `CLAUDE_SKILL_DIR`. */
  variables: Record<string, string>;
  run(command: string): Promise<string>;
}

/** Quotes group words. An apostrophe inside a word is a letter, and so is a backslash, as in a Windows path. */
function wordsOf(args: string): string[] {
  const words = args.matchAll(/"((?:\\"|[^"])*)"(?!\S)|'([^']*)'(?!\S)|(?:\\ |\S)+/g);
  return [...words].map(
    ([word, double, single]) => double?.replaceAll('\\"', '"') ?? single ?? word.replaceAll('\\ ', ' '),
  );
}

/** Makes words data at the place in a command that follows `before`. */
function quoted(words: string[], before: string): string {
  const open = /["']/.exec(before.replaceAll(/\\.|'[^']*'|"(?:\\.|[^"\\])*"|(["'].*)/gs, '$1'))?.[0] ?? '';
  if (open === '"') return words.join(' ').replaceAll(/["$`\\]/g, '\\$&');
  if (open) return bashWord(words.join(' ')).slice(1, -1);
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : bashWord(word))).join(' ');
}

/** `prose` is the text without the commands' output. */
export async function expand(template: string, expansion: Expansion): Promise<{ text: string; prose: string }> {
  const { args, names, variables } = expansion;
  const words = wordsOf(args);
  // Older commands count from one, and show it by having no `$0`.
  const first = /\$0(?![\d.,]\d?\d)|\$ARGUMENTS\[/.test(template) || names.length ? 0 : 1;
  let placed = false;

  const fill = (text: string, isCommand: boolean) =>
    text.replaceAll(PLACEHOLDER, (whole, escape, index, number, braced, bare, at: number) => {
      const name: string = braced ?? bare ?? '';
      let value: string | undefined;
      if (Object.hasOwn(variables, name)) value = variables[name];
      else if (name === 'ARGUMENTS') value = args;
      else if (names.includes(name)) value = words[names.indexOf(name)] ?? '';
      else if (!name && !IN_AWK.test(text.slice(Math.max(0, at - 200), at))) value = words[index ?? number - first];
      if (escape) return value === undefined && name ? whole : whole.slice(1);
      if (value === undefined) return whole;
      placed ||= !Object.hasOwn(variables, name);
      return isCommand ? quoted(name === 'ARGUMENTS' ? words : [value], text.slice(0, at)) : value;
    });

  let [text, prose] = ['', ''];
  let from = 0;
  for (const { 0: whole, 1: fenced, 2: inline, index } of template.matchAll(INLINE)) {
    const before = fill(template.slice(from, index), false);
    text += before + (await expansion.run(fill(fenced?.trim() ?? inline ?? '', true)));
    prose += before;
    from = index + whole.length;
  }
  const rest = fill(template.slice(from), false) + (placed || !args ? '' : `\n\nARGUMENTS: ${args}`);
  return { text: (text + rest).trim(), prose: prose + rest };
}
