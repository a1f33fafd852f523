import { stripVTControlCharacters } from 'node:util';
import { type Budget, Digest } from './digest';
import { MaskedLines, type Piece } from './lines';
import { SideFile } from './side-file';

/** Up to `whole` characters reach the model as they are. */
const STYLES = {
  /** Builds and tests, where most lines say nothing. */
  noisy: { whole: 6000, folds: true, budget: { start: 1200, failures: 6000, context: 2000, end: 2400, line: 600 } },
  /** Commands that are run to see their output, such as `git diff`. */
  wanted: { whole: 30_000, folds: false, budget: { start: 16_000, failures: 0, context: 0, end: 4000, line: 4000 } },
} satisfies Record<string, { whole: number; folds: boolean; budget: Budget }>;

const LIVE_INTERVAL_MS = 50;
const LIVE_LENGTH = 4000;
const LONGEST_COLOURED = 10_000;
/** How far back a terminal tab starts, and a wait for a text looks. */
const LONGEST_RECENT = 200_000;

export interface CaptureOptions {
  style: keyof typeof STYLES;
  /** Made only when something is left out of a result. */
  file: string;
  mask(text: string): string;
  live?: (text: string) => void;
}

/** Takes in a command's output and gives the model what it needs of it. */
export class Capture {
  readonly #options: CaptureOptions;
  readonly #lines: MaskedLines;
  readonly #file: SideFile;
  #unread = '';
  #digest: Digest | undefined;
  #linesRead = 0;
  /** What has not gone to the file, for as long as there is no need for one. */
  #unsaved: string | undefined = '';
  /** At least the last `LONGEST_RECENT` characters: of all output, and of what has not been taken. */
  #coloured = '';
  #untaken = '';
  readonly #listeners = new Set<(piece: Piece) => void>();
  #showLive: CaptureOptions['live'];
  #hasColours = false;
  #live = '';
  #liveTimer: NodeJS.Timeout | undefined;

  constructor(options: CaptureOptions) {
    this.#options = options;
    this.#showLive = options.live;
    this.#lines = new MaskedLines((text) => options.mask(text));
    this.#file = new SideFile(options.file);
  }

  write(chunk: Buffer): void {
    this.#add(this.#lines.write(chunk));
  }

  close(): void {
    this.#add(this.#lines.end());
    clearTimeout(this.#liveTimer);
    this.#file.close();
  }

  /** The end of the output for the person, if it has colours. */
  get coloured(): string | undefined {
    return this.#hasColours ? endOf(this.#coloured, LONGEST_COLOURED).trimEnd() : undefined;
  }

  /** The end of the output so far, with its colours. */
  get recent(): string {
    return this.#coloured;
  }

  get untaken(): string {
    return this.#untaken;
  }

  lastLines(most: number): string {
    const lines = stripVTControlCharacters(endOf(this.#coloured, LONGEST_COLOURED)).trimEnd().split('\n');
    return lines.slice(-most).join('\n');
  }

  /** Hears whole lines, masked. Returns the function that stops listening. */
  listen(listener: (piece: Piece) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Returns the function that stops showing it. */
  showLive(show: (text: string) => void): () => void {
    this.#showLive = show;
    return () => void (this.#showLive = undefined);
  }

  /** What has come since the last time. */
  take(): string {
    const digest = this.#digest?.finish();
    const unread = this.#unread;
    this.#digest = undefined;
    this.#unread = '';
    this.#untaken = '';
    this.#linesRead = digest?.lines ?? this.#linesRead + unread.split('\n').length - 1;
    if (digest) return `${digest.text}\n[${this.#file.pointer}]`;
    return (STYLES[this.#options.style].folds ? unread.replaceAll(/^[^\n]*\r(?=[^\r\n])/gm, '') : unread).trimEnd();
  }

  #add({ plain: text, coloured }: Piece): void {
    if (!text) return;
    const { whole, folds, budget } = STYLES[this.#options.style];
    this.#show(coloured);
    this.#hasColours ||= coloured !== text;
    this.#coloured = bounded(this.#coloured + coloured);
    this.#untaken = bounded(this.#untaken + text);
    for (const listener of this.#listeners) listener({ plain: text, coloured });
    if (this.#unsaved === undefined) this.#file.write(text);
    else if ((this.#unsaved += text).length > whole) {
      this.#file.write(this.#unsaved);
      this.#unsaved = undefined;
    }
    if (this.#digest) this.#digest.write(text);
    else if ((this.#unread += text).length > whole) {
      this.#digest = new Digest(budget, folds, this.#linesRead);
      this.#digest.write(this.#unread);
      this.#unread = '';
    }
  }

  /** A flood is shown as samples, since nobody could read more. */
  #show(text: string): void {
    if (!this.#showLive) return;
    this.#live = bounded(this.#live + text);
    this.#liveTimer ??= setTimeout(() => {
      this.#showLive?.(endOf(this.#live, LIVE_LENGTH));
      this.#live = '';
      this.#liveTimer = undefined;
    }, LIVE_INTERVAL_MS);
  }
}

/** Cut only now and then, so that a flood is not copied for each chunk. */
const bounded = (text: string) => (text.length > 2 * LONGEST_RECENT ? endOf(text, LONGEST_RECENT) : text);

function endOf(text: string, length: number): string {
  return text.length > length ? `…\n${text.slice(-length).replace(/^.*\n(?=.)/, '')}` : text;
}
