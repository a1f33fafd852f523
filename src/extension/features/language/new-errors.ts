import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../core/agent';
import type { LanguageServices, Problem } from '../../core/language';
import { shortPath } from '../../core/paths';
import { clip } from '../../core/text/clip';

const MAX_REPORTED = 20;
const MAX_MESSAGE_LENGTH = 400;
/** How long after its planning an edit waits for a server that is starting. */
const BASELINE_PATIENCE_MS = 1500;

interface Baseline {
  ready: Promise<unknown>;
  /** Set only if the servers answered before the file was written. */
  errors?: Problem[];
  written: boolean;
}

/** Compares the errors before and after an edit. */
export class NewErrors {
  readonly #language: LanguageServices;
  readonly #baselines = new Map<string, Baseline>();
  /** What this step's earlier edits have reported. */
  readonly #reported = new Set<string>();

  constructor(language: LanguageServices) {
    this.#language = language;
  }

  /** Runs while the person reviews, so that Accept does not wait for it. */
  begin(path: string): void {
    if (this.#baselines.has(path)) return;
    const asked = this.#language.errors(path).then(
      ({ errors, settled }) => {
        if (settled && !baseline.written) baseline.errors = errors;
      },
      () => undefined,
    );
    const baseline: Baseline = {
      ready: Promise.race([asked, sleep(BASELINE_PATIENCE_MS, undefined, { ref: false })]),
      written: false,
    };
    this.#baselines.set(path, baseline);
  }

  async beforeWrite(): Promise<void> {
    const baselines = [...this.#baselines.values()];
    await Promise.all(baselines.map(({ ready }) => ready));
    for (const baseline of baselines) baseline.written = true;
  }

  /** What to add to the edit's result, if anything. */
  async after(paths: string[], agent: Agent): Promise<string | undefined> {
    const before = paths.map((path) => this.#baselines.get(path)?.errors);
    const answers = await Promise.all(paths.map((path) => this.#language.errors(path)));
    for (const path of paths) this.#baselines.delete(path);
    const comparable = before.every(Boolean);
    const fresh = answers
      .flatMap(({ errors }, index) => {
        const earlier = before[index];
        return earlier ? beyond(errors, earlier) : errors.filter(({ path }) => path === paths[index]);
      })
      .filter(({ path }) => agent.exposure(path) === 'open')
      .map(({ path, line, message }) => `${shortPath(path, agent.roots)}:${line} ${clip(message, MAX_MESSAGE_LENGTH)}`)
      .filter((text) => !this.#reported.has(text) && this.#reported.add(text));
    const parts = fresh.slice(0, MAX_REPORTED);
    if (fresh.length > MAX_REPORTED) parts.push(`[and ${fresh.length - MAX_REPORTED} more]`);
    if (fresh.length)
      parts.unshift(comparable ? 'New errors:' : 'Errors in the file, some of which may be older than this edit:');
    if (answers.some(({ settled }) => !settled)) parts.push('The language server had not finished checking this edit.');
    return parts.join('\n') || undefined;
  }

  endStep(): void {
    this.#baselines.clear();
    this.#reported.clear();
    this.#language.release();
  }
}

/** An edit moves lines, so errors are told apart by file and message, and counted. */
function beyond(errors: Problem[], earlier: Problem[]): Problem[] {
  const keyOf = ({ path, message }: Problem) => `${path}\n${message}`;
  const known = new Map<string, number>();
  for (const error of earlier) known.set(keyOf(error), (known.get(keyOf(error)) ?? 0) + 1);
  return errors.filter((error) => {
    const left = known.get(keyOf(error)) ?? 0;
    known.set(keyOf(error), left - 1);
    return left <= 0;
  });
}
