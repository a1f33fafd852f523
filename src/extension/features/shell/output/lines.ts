import { StringDecoder } from 'node:string_decoder';
import { stripVTControlCharacters } from 'node:util';

/** Text is held back for the end of its line, or of its key block, up to this length. */
const LONGEST_HELD = 128 * 1024;
/** Longer than any secret that fits on a line. */
const MARGIN = 8 * 1024;

// oxlint-disable-next-line no-control-regex
const COLOUR = /(\u001B\[[\d;]*m)/;

export interface Piece {
  plain: string;
  /** With its colours, unless it held a secret, which they might split. */
  coloured: string;
}

/** Turns bytes into text without control codes and secrets. It hands on whole lines, so that no secret is split. */
export class MaskedLines {
  readonly #decoder = new StringDecoder('utf8');
  readonly #mask: (text: string) => string;
  #held = '';

  constructor(mask: (text: string) => string) {
    this.#mask = mask;
  }

  write(chunk: Buffer): Piece {
    const text = this.#held + this.#decoder.write(chunk);
    let cut = text.lastIndexOf('\n') + 1;
    const opened = text.lastIndexOf('-----BEGIN ', cut);
    if (opened >= 0 && !text.slice(opened, cut).includes('-----END ') && text.length - opened < LONGEST_HELD / 2) {
      cut = text.lastIndexOf('\n', opened) + 1;
    }
    if (text.length - cut > LONGEST_HELD) cut = this.#cutInsideLine(text);
    this.#held = text.slice(cut);
    return this.#piece(text.slice(0, cut));
  }

  end(): Piece {
    return this.#piece(this.#held + this.#decoder.end());
  }

  /** A place where masking the two sides gives the same as masking across it. */
  #cutInsideLine(text: string): number {
    let cut = text.length - MARGIN;
    for (; cut > text.length / 2; cut -= MARGIN - 1) {
      const [left, right] = [text.slice(cut - MARGIN, cut), text.slice(cut, cut + MARGIN)];
      if (this.#clean(left) + this.#clean(right) === this.#clean(left + right)) break;
    }
    return cut;
  }

  #piece(text: string): Piece {
    const plain = this.#clean(text);
    if (!COLOUR.test(text) || plain !== printable(text)) return { plain, coloured: plain };
    const parts = text.split(COLOUR).map((part, index) => (index % 2 ? part : printable(part)));
    return { plain, coloured: parts.join('') };
  }

  #clean(text: string): string {
    return text && this.#mask(printable(text));
  }
}

function printable(text: string): string {
  return stripVTControlCharacters(text).replaceAll('\0', '␀');
}
