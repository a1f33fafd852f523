/** Splits what a person typed at spaces. Quotes hold words together, and a backslash is itself, as in a Windows path. */
export function wordsOf(text: string): string[] {
  const words = text.match(/(?:"[^"]*"|(?<![^\s=])'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replaceAll(/"([^"]*)"|(?<![^=])'([^']*)'/g, '$1$2'));
}

/** The first word of a command's arguments, and the rest as it was typed. */
export function firstWord(text: string): [word: string, rest: string] {
  const [, word = '', rest = ''] = /^(\S*)\s*(.*)$/s.exec(text.trim()) ?? [];
  return [word, rest];
}
