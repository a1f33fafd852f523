import fuzzysort from 'fuzzysort';

const CANDIDATES_A_PASS = 300;

const escaped = (text: string) =>
  text.replaceAll(/[^\p{L}\p{N}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);

/**
 * Fuzzy search over paths with forward slashes. Scoring them all would take 190 MB and up to a second for 200,000, so
 * they stay one string, from which a few scans pick the ones worth scoring.
 */
export class PathIndex {
  readonly #text: string;

  /** Folders are found too, with a slash at the end. */
  constructor(files: string[]) {
    const folders = new Set<string>();
    for (const file of files) {
      for (let end = file.lastIndexOf('/'); end > 0; end = file.lastIndexOf('/', end - 1)) {
        const folder = file.slice(0, end + 1);
        if (folders.has(folder)) break;
        folders.add(folder);
      }
    }
    // Shallow paths first, so that they are the ones kept when a scan finds too many.
    const byLength: string[][] = [];
    for (const path of [files, [...folders]].flat()) (byLength[path.length] ??= []).push(path);
    this.#text = `\n${byLength.flat().join('\n')}\n`;
  }

  search(query: string, limit: number): string[] {
    const letters = Array.from(query.replaceAll(/\s/g, ''), escaped);
    if (!letters.length) return this.#text.split('\n', limit + 1).filter(Boolean);
    const whole = letters.join('');
    const candidates = new Set([...this.#lines(`[/\\n]${whole}`), ...this.#lines(whole)]);
    if (candidates.size < CANDIDATES_A_PASS) {
      for (const line of this.#lines(`\\n${letters.map((each) => `[^${each}\\n]*${each}`).join('')}`))
        candidates.add(line);
    }
    const keys = [(path: string) => /[^/]*\/?$/.exec(path)?.[0] ?? path, (path: string) => path];
    const best = fuzzysort.go(query, [...candidates], { keys, limit, threshold: 0 }).map(({ obj }) => obj);
    fuzzysort.cleanup();
    return best;
  }

  #lines(source: string): string[] {
    const text = this.#text;
    const pattern = new RegExp(source, 'giu');
    const lines: string[] = [];
    while (lines.length < CANDIDATES_A_PASS && pattern.test(text)) {
      const end = text.indexOf('\n', pattern.lastIndex);
      lines.push(text.slice(text.lastIndexOf('\n', end - 1) + 1, end));
      pattern.lastIndex = end;
    }
    return lines;
  }
}
