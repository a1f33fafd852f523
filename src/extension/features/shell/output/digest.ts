import { clip } from '../../../core/text/clip';
import { Folder, type Line } from './folder';
import { Places } from './places';

/** Characters for each part of a digest. */
export interface Budget {
  start: number;
  failures: number;
  /** What follows failures. It has its own room, so that it cannot crowd out a later one. */
  context: number;
  end: number;
  line: number;
}

const FAILURE =
  /(?:error|exception)\b|\b(?:fail(?:s|ed|ures?|ing)?|not ok|panic(?:ked)?|fatal|traceback|assert(?:ion)?|denied|ERR!|segmentation fault|timed out)\b|[✗✘✖×●]|^E {2,}/i;
/** A passing test may well have "error" in its name. */
const SUCCESS = /^\s*(?:ok\b|[✓✔√]|(?:--- )?PASS\b|=== RUN|# Subtest)|\bPASSED\b|\.\.\. ok$/;
/** A test runner's totals. */
const TOTAL =
  /^\W*(?:(?:tests?|suites|pass|fail|skipped|cancelled) \d+$|(?:tests?(?: files| suites| run| result)?|ran \d+ tests?)[: ].*\d|\d+ (?:passed|passing|failed|failing|examples|tests)\b)/i;
const MOST_TOTALS = 16;
/** What follows a failure usually says where and why. */
const LINES_AFTER_FAILURE = 6;
const HAS_WORDS = /\p{L}|^\s*[-+]\s*\d/u;
/** A shorter gap is not worth its line numbers. */
const LONG_GAP = 20;

/** The start and the end of long output, and the lines between them that report a failure, in bounded memory. */
export class Digest {
  readonly #budget: Budget;
  readonly #folder: Folder | undefined;
  readonly #places: Places;
  readonly #start: Line[] = [];
  readonly #middle: Line[] = [];
  readonly #totals: Line[] = [];
  readonly #end: Line[] = [];
  readonly #used = { start: 0, failures: 0, context: 0, end: 0 };
  #lines: number;
  #unfinished = '';
  #context = 0;
  #unshownFailures = 0;
  readonly #first: number;

  /** `linesBefore`: how many lines of the same output came before this part of it. */
  constructor(budget: Budget, folds: boolean, linesBefore = 0) {
    this.#budget = budget;
    this.#places = new Places(budget.failures);
    this.#lines = linesBefore;
    this.#first = linesBefore + 1;
    if (folds) this.#folder = new Folder((line) => this.#place(line));
  }

  write(text: string): void {
    const lines = (this.#unfinished + text).split('\n');
    const rest = lines.pop() ?? '';
    const { line: limit } = this.#budget;
    this.#unfinished = rest.length > 4 * limit ? rest.slice(0, 2 * limit) + rest.slice(-2 * limit) : rest;
    for (const line of lines) this.#add(line);
  }

  finish(): { text: string; lines: number } {
    const lines = this.#lines;
    if (this.#unfinished) this.#add(this.#unfinished);
    this.#folder?.flush();
    const shown: string[] = [];
    let next = this.#first;
    const middle = [...this.#middle, ...this.#totals].toSorted((a, b) => a.number - b.number);
    for (const { text, number, note } of [...this.#start, ...middle, ...this.#end]) {
      if (number > next) shown.push(number - next < LONG_GAP ? '…' : `[lines ${next}-${number - 1} left out]`);
      shown.push(text);
      next = note ? Infinity : number + 1;
    }
    shown.push(...this.#places.lines(shown));
    if (this.#unshownFailures) shown.push(`[${this.#unshownFailures} of the lines left out may report failures]`);
    return { text: shown.join('\n'), lines };
  }

  #add(whole: string): void {
    // A carriage return starts the line again, as progress bars do.
    const text = this.#folder ? whole.slice(whole.trimEnd().lastIndexOf('\r') + 1).trimEnd() : whole;
    const line = { text: shorten(text, this.#budget.line), number: ++this.#lines };
    if (this.#places.take(line.text)) return;
    if (this.#folder) this.#folder.add(line);
    else this.#place(line);
  }

  #place(line: Line): void {
    const size = line.text.length + 1;
    if (!this.#end.length && this.#used.start + size <= this.#budget.start) {
      this.#used.start += size;
      this.#isWorthKeeping(line);
      this.#start.push(line);
      return;
    }
    this.#end.push(line);
    this.#used.end += size;
    for (let oldest; this.#used.end > this.#budget.end && this.#end.length > 1 && (oldest = this.#end.shift());) {
      this.#used.end -= oldest.text.length + 1;
      this.#sift(oldest);
    }
  }

  #sift(line: Line): void {
    const kind = this.#isWorthKeeping(line);
    if (this.#budget.failures && TOTAL.test(line.text)) {
      // The last ones sum up the rest.
      if (this.#totals.push(line) > MOST_TOTALS) this.#totals.shift();
      return;
    }
    if (!kind) return;
    const size = line.text.length + 1;
    if (this.#used[kind] + size <= this.#budget[kind]) {
      this.#used[kind] += size;
      this.#middle.push(line);
    } else if (kind === 'failures') this.#unshownFailures++;
  }

  #isWorthKeeping({ text, note }: Line): 'failures' | 'context' | undefined {
    if (!this.#budget.failures || note) return undefined;
    if (SUCCESS.test(text)) this.#context = 0;
    else if (FAILURE.test(text)) {
      this.#context = LINES_AFTER_FAILURE;
      return 'failures';
    }
    return this.#context > 0 && HAS_WORDS.test(text) && this.#context-- ? 'context' : undefined;
  }
}

function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const end = Math.floor(limit / 4);
  return clip(text, limit - end, ' [line cut] ') + text.slice(-end).toWellFormed();
}
