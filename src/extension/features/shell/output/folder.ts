/** A pattern of up to this many lines counts as repeating. */
const PERIOD = 4;
/** How many repeats are shown before folding starts. */
const SHOWN = 3;

export interface Line {
  text: string;
  /** Counts from 1, as in the side file. */
  number: number;
  /** It stands for folded lines. */
  note?: true;
}

const NUMBER_OR_BAR = /\d[\d.,:]*|[ =#>.─-▟⠀-⣿-]{2,}/g;

/** Folds runs of lines that differ only in their numbers or the length of a bar. The last of a run is kept. */
export class Folder {
  readonly #emit: (line: Line) => void;
  readonly #shapes: string[] = [];
  #previous: string | undefined;
  #repeats = 0;
  #last: Line | undefined;

  constructor(emit: (line: Line) => void) {
    this.#emit = emit;
  }

  add(line: Line): void {
    if (line.text !== this.#previous) {
      this.#previous = line.text;
      const shape = line.text.replaceAll(NUMBER_OR_BAR, '#');
      if (!this.#shapes.includes(shape)) {
        this.flush();
        if (this.#shapes.push(shape) > PERIOD) this.#shapes.shift();
        return this.#emit(line);
      }
    }
    if (++this.#repeats <= SHOWN) this.#emit(line);
    else this.#last = line;
  }

  flush(): void {
    const folded = this.#repeats - SHOWN - 1;
    if (this.#last) {
      if (folded) this.#emit({ text: `[${folded} more like these]`, number: this.#last.number - folded, note: true });
      this.#emit(this.#last);
    }
    this.#last = undefined;
    this.#repeats = 0;
  }
}
