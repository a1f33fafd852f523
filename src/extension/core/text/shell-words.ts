/** One word to Bash, whatever it holds. */
export function bashWord(word: string): string {
  return `'${word.replaceAll("'", String.raw`'\''`)}'`;
}

/** One word to PowerShell, for which curly quotes are quotes too. */
export function powerShellWord(word: string): string {
  return `'${word.replaceAll(/['‘’‚‛]/g, '$&$&')}'`;
}
