import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '../../../core/errors';

const MEGABYTE = 1024 * 1024;
const START = 16 * MEGABYTE;
const END = MEGABYTE;

/** A command's whole output, or past the bound its start and its end. A full disk costs only this file. */
export class SideFile {
  readonly path: string;
  #descriptor: number | undefined;
  #written = 0;
  #end: string[] = [];
  #endLength = 0;
  #dropped = 0;
  #problem: string | undefined;

  constructor(path: string) {
    this.path = path;
  }

  write(text: string): void {
    if (this.#written < START) {
      this.#written += text.length;
      return this.#append(text);
    }
    this.#end.push(text);
    this.#endLength += text.length;
    if (this.#endLength < 2 * END) return;
    this.#end = [this.#end.join('').slice(-END)];
    this.#dropped += this.#endLength - END;
    this.#endLength = END;
  }

  close(): void {
    if (this.#dropped) this.#append(`\n[${this.#dropped} characters were not kept]\n`);
    if (this.#end.length) this.#append(this.#end.splice(0).join(''));
    if (this.#descriptor !== undefined) closeSync(this.#descriptor);
  }

  /** Tells the model where to find what was left out. */
  get pointer(): string {
    if (this.#problem) return `The whole output could not be saved: ${this.#problem}`;
    return `${this.#dropped ? 'Start and end of the output' : 'Whole output'}: ${this.path}`;
  }

  #append(text: string): void {
    if (this.#problem) return;
    try {
      if (this.#descriptor === undefined) mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
      writeFileSync((this.#descriptor ??= openSync(this.path, 'w', 0o600)), text);
    } catch (error) {
      this.#problem = messageOf(error);
    }
  }
}
