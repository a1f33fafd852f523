/** `file(1,2): message` or `file:1:2: message`, as compilers write an error. */
const DIAGNOSTIC = /^(\S+?(?:\(\d+(?:,\d+)?\)|:\d+(?::\d+)?))(?::| -) ((?:fatal )?error\b.*)$/i;

/** Gathers the places at which a compiler repeats one message, in a bounded number of characters. */
export class Places {
  readonly #byMessage = new Map<string, { first: string; more: string[] }>();
  #room: number;

  constructor(room: number) {
    this.#room = room;
  }

  /** Whether the line is taken care of. The first with each message is not. */
  take(text: string): boolean {
    const [, place, message] = (this.#room > 0 && DIAGNOSTIC.exec(text)) || [];
    if (!place || !message) return false;
    const known = this.#byMessage.get(message);
    this.#room -= place.length + 1;
    if (known) known.more.push(place);
    else this.#byMessage.set(message, { first: text, more: [] });
    return known !== undefined;
  }

  /** `shown` holds the lines that the reader has already. */
  lines(shown: string[]): string[] {
    return [...this.#byMessage.values()].flatMap(({ first, more }) => {
      if (!more.length) return [];
      const list = `[The same as at ${DIAGNOSTIC.exec(first)?.[1]} is at: ${more.join(' ')}]`;
      return shown.includes(first) ? list : [first, list];
    });
  }
}
