// The secrets that Reins has come across. One that leaves its file is still hidden, since it may still work.
import { readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { stampOf } from '../../core/glance';
import { isSecretFile } from '../../core/protected';
import { valueMasker } from './masks';
import { type Replacement, secretsInFile } from './values';

const MAX_FOLDERS = 200;
const MAX_FILES = 500;
const MAX_VALUES = 5000;
const SKIPPED = /^(\..*|node_modules|site-packages|venv|vendor|target|dist|build)$/;

type Origin = 'person' | 'settings' | 'files';

export class KnownSecrets {
  readonly #counts: Record<Origin, number> = { person: 0, settings: 0, files: 0 };
  readonly #replacements = new Map<string, string>();
  /** Each file's size and time when it was last read. */
  readonly #stamps = new Map<string, string>();
  readonly #readText: (path: string) => string;
  #masker: ((text: string) => string) | undefined;

  constructor(readText: (path: string) => string) {
    this.#readText = readText;
  }

  mask(text: string): string {
    return (this.#masker ??= valueMasker(this.#replacements))(text);
  }

  /** Each origin has a limit of its own, so that a project's files cannot crowd out the person's keys. */
  add(origin: Origin, replacements: Replacement[]): void {
    for (const [value, mask] of replacements) {
      if (this.#replacements.has(value) || ++this.#counts[origin] > MAX_VALUES) continue;
      this.#replacements.set(value, mask);
      this.#masker = undefined;
    }
  }

  /** Reads the file now, and again whenever `refresh` finds it changed. */
  learn(path: string): void {
    if (!this.#stamps.has(path) && this.#stamps.size >= MAX_FILES) return;
    const stamp = stampOf(path);
    if (this.#stamps.get(path) === stamp) return;
    this.#stamps.set(path, stamp);
    if (stamp)
      this.add('files', secretsInFile(this.#readText(path), this.#readText(join(dirname(path), '.env.example'))));
  }

  refresh(): void {
    for (const path of this.#stamps.keys()) this.learn(path);
  }

  /** Looks in the folders nearest to the top. A file further down is learnt when a call names it. */
  survey(root: string): void {
    for (const name of ['.env', '.env.local']) this.learn(join(root, name));
    const folders = [root];
    for (const folder of folders) {
      try {
        for (const entry of readdirSync(folder, { withFileTypes: true })) {
          const path = join(folder, entry.name);
          if (!entry.isDirectory()) {
            if (isSecretFile(entry.name)) this.learn(path);
          } else if (folders.length < MAX_FOLDERS && !SKIPPED.test(entry.name)) folders.push(path);
        }
      } catch {
        // What Reins cannot list, its commands cannot either.
      }
    }
  }
}
