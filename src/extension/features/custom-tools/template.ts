import { messageOf } from '../../core/errors';
import { bashWord, powerShellWord } from '../../core/text/shell-words';

const PLACEHOLDER = /\{([a-z_]\w*)\}/gi;

export type Value = string | number | boolean | (string | number)[] | undefined;

/** The words of a command that is written as one line. Throws unless it is one program with plain arguments. */
export async function wordsIn(line: string): Promise<string[]> {
  const { parse } = await import('unbash');
  const refusal = 'Its command must be one program and its arguments. Put pipes, variables and the like in a script.';
  const script = parse(line);
  if (script.errors?.length) throw new Error(`Its command cannot be read: ${messageOf(script.errors[0]?.message)}.`);
  const [statement, other] = script.commands;
  const command = statement?.command;
  if (other || statement?.background || command?.type !== 'Command' || !command.name) throw new Error(refusal);
  if (command.prefix.length || command.redirects.length) throw new Error(refusal);
  const words = [command.name, ...command.args];
  if (words.some(({ text }) => /[$`*?]|^~/.test(text.replaceAll(/'[^']*'|\\./g, '')))) throw new Error(refusal);
  return words.map((word) => (word.type === 'Word' ? word.value : word.text));
}

export function placeholdersIn(word: string): string[] {
  return [...word.matchAll(PLACEHOLDER)].map(([, name = '']) => name);
}

/** A word that names an absent argument is left out, and one that names a list is repeated for each item. */
export function filled(words: string[], values: Map<string, Value>, mayBeOption: (name: string) => boolean): string[] {
  return words.flatMap((word) => {
    const used = placeholdersIn(word).filter((name) => values.has(name));
    if (used.some((name) => values.get(name) === undefined)) return [];
    const [flag = ''] = used;
    if (word === `{${flag}}` && typeof values.get(flag) === 'boolean') return values.get(flag) ? `--${flag}` : [];
    const list = used.find((name) => Array.isArray(values.get(name)));
    return (list ? [values.get(list)].flat() : [undefined]).map((item) => {
      const result = word.replaceAll(PLACEHOLDER, (whole, name: string) =>
        values.has(name) ? String(name === list ? item : values.get(name)) : whole,
      );
      if (result.startsWith('-') && !word.startsWith('-') && !used.every(mayBeOption)) {
        throw new Error(`${used.join(', ')} must not begin with "-", which would make it an option.`);
      }
      return result;
    });
  });
}

/** A line from which the shell gives the program exactly these words. */
export function commandLine(words: string[], shell: 'bash' | 'powershell'): string {
  if (shell === 'bash') {
    const isPlain = (word: string, index: number) => (index ? /^[\w./:=@%+,-]+$/ : /^[\w./-]+$/).test(word);
    return words.map((word, at) => (isPlain(word, at) ? word : bashWord(word))).join(' ');
  }
  // PowerShell hands these to a program, or to a .cmd file, in a form that is parsed again.
  if (words.some((word) => /["&|<>^%\r\n]|\s.*\\$/.test(word))) {
    throw new Error('With PowerShell, an argument cannot hold " & | < > ^ % or a line break.');
  }
  return `& ${words.map(powerShellWord).join(' ')}`;
}
