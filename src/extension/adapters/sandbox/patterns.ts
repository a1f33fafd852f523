import { basename, join } from 'node:path';
import picomatch from 'picomatch';

/** Paths and globs. One that names a folder covers all in it. */
export class Patterns {
  readonly literals: string[];
  readonly globs: string[];
  readonly #name: RegExp;
  readonly #path: (path: string) => boolean;

  constructor(literals: string[], patterns: string[]) {
    const trimmed = patterns.map((pattern) => pattern.replace(/(\/\*\*)+\/?$/, ''));
    this.globs = trimmed.filter((pattern) => picomatch.scan(pattern).isGlob);
    const plain = trimmed.filter((pattern) => !this.globs.includes(pattern));
    this.literals = [...new Set([...literals, ...plain, ...plain.map(unescaped)])];
    const names = this.globs.map((glob) =>
      /\/[^{]*}/.test(glob.slice(glob.lastIndexOf('/'))) ? '' : picomatch.makeRe(basename(glob), { dot: true }).source,
    );
    this.#name = new RegExp(names.join('|') || '$.');
    this.#path = picomatch(this.globs, { dot: true });
  }

  /** The name alone rules out nearly every file, at a fraction of the cost. */
  matches(folder: string, name: string): boolean {
    return this.#name.test(name) && this.#path(join(folder, name));
  }

  has(path: string): boolean {
    return this.literals.includes(path) || this.#path(path);
  }

  covers(path: string): boolean {
    return lineageOf(path).some((each) => this.has(each));
  }
}

export const unescaped = (pattern: string) => pattern.replaceAll(/\\(.)/g, '$1');
export const escaped = (path: string) => path.replaceAll(/[\\*?[\]{}()!+@|]/g, '\\$&');

/** A path, and each folder above it. */
export function lineageOf(path: string): string[] {
  const parts = path.split('/');
  return parts.map((_, index) => parts.slice(0, index + 1).join('/'));
}
