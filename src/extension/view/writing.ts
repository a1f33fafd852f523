import { parse } from 'partial-json';
import type { ToolRow } from '../../protocol/panel';
import { subjectOf } from '../core/subject';
import { clip } from '../core/text/clip';

const LINES = 12;
const MAX_LINE_LENGTH = 300;

const lastLines = (text: unknown) =>
  typeof text === 'string' && text
    ? text
        .slice(-LINES * MAX_LINE_LENGTH)
        .toWellFormed()
        .split(/\r?\n/)
        .slice(-LINES)
        .map((line) => clip(line, MAX_LINE_LENGTH))
    : [];

/** The input of a call that is still streaming. */
export class Writing {
  #json = '';
  #parseAt = 0;

  /** What to show now, or undefined if too little is new. Parsing at growing steps keeps the total cost linear. */
  add(text: string): Pick<ToolRow, 'subject' | 'file' | 'writing'> | undefined {
    this.#json += text;
    if (this.#json.length < this.#parseAt) return undefined;
    this.#parseAt = this.#json.length * 1.02 + 12;
    let input: Record<string, unknown>;
    try {
      input = Object(parse(this.#json));
    } catch {
      return undefined;
    }
    const edit = Object(Array.isArray(input.edits) ? input.edits.at(-1) : input);
    const removed = lastLines(edit.old_string);
    const added = lastLines(edit.new_string ?? edit.content ?? edit.new_source);
    return { ...subjectOf({ input }), ...(removed.length + added.length > 0 && { writing: { removed, added } }) };
  }
}
