import type { Agent } from '../../core/agent';
import { shortPath } from '../../core/paths';
import { clip, count } from '../../core/text/clip';
import type { Outcome } from '../../core/tool';

const MAX_LINE_LENGTH = 400;
const MAX_LENGTH = 30_000;

/** Collects ripgrep's lines by file, within limits and within the read policy. */
export class Hits {
  readonly #byFile = new Map<string, string[]>();
  readonly #withheld = new Set<string>();
  readonly #agent: Agent;
  readonly #mode: 'content' | 'files_with_matches' | 'count';
  #linesLeft: number;
  #roomLeft = MAX_LENGTH;
  full = false;

  constructor(agent: Agent, mode: 'content' | 'files_with_matches' | 'count', limit: number) {
    this.#agent = agent;
    this.#mode = mode;
    this.#linesLeft = limit;
  }

  /** `searched` is the path that the call was approved for. Returns whether there is room for more. */
  add(file: string, line: string, searched: string): boolean {
    let lines = this.#byFile.get(file);
    if (!lines && (this.#withheld.has(file) || !this.#mayShow(file, searched))) {
      this.#withheld.add(file);
      return true;
    }
    this.full = this.#linesLeft-- <= 0 || this.#roomLeft <= 0;
    if (this.full) return false;
    if (!lines) this.#byFile.set(file, (lines = []));
    const shown = this.#shown(line.replace(/\r$/, ''));
    this.#roomLeft -= shown.length + (lines.length ? 0 : file.length);
    lines.push(shown);
    return true;
  }

  outcome(): Outcome {
    const files = [...this.#byFile].toSorted(([a], [b]) => (a < b ? -1 : 1));
    const parts = files.map(([file, lines]) => {
      const name = shortPath(file, this.#agent.roots);
      if (this.#mode === 'files_with_matches') return name;
      return [name, ...lines].join(this.#mode === 'count' ? ':' : '\n');
    });
    if (!parts.length) parts.push('No matches.');
    if (this.full)
      parts.push(`[There are more. Narrow the search${this.#roomLeft > 0 ? ', or raise head_limit' : ''}.]`);
    return {
      content: parts.join('\n'),
      view: { summary: count(files.length, 'file') + (this.full ? ' and more' : '') },
    };
  }

  /** Of a long line, the part around its first match. It is masked whole, or a cut could leave half a secret. */
  #shown(line: string): string {
    const [lead = '', number = '', column = '1'] = /^(\d+:)(\d+):/.exec(line) ?? [];
    const text = line.slice(lead.length);
    const masked = this.#agent.mask(text);
    if (masked.length <= MAX_LINE_LENGTH) return number + masked;
    const matchAt = Buffer.from(text).toString('utf8', 0, Number(column) - 1).length;
    const start = (masked === text ? matchAt : this.#agent.mask(text.slice(0, matchAt)).length) - MAX_LINE_LENGTH / 4;
    const rest = start > 0 ? `…${masked.slice(start).replace(/^[\uDC00-\uDFFF]/, '')}` : masked;
    return number + clip(rest, MAX_LINE_LENGTH);
  }

  /** Approving a folder covers the files that would ask for the same reason, and no secret or denied one. */
  #mayShow(file: string, searched: string): boolean {
    return file === searched || this.#agent.exposure(file) !== 'guarded';
  }
}
