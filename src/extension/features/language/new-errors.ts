import { setTimeout as sleep } from 'node:timers/promises';
import type { Agent } from '../../core/agent';
import type { Check, LanguageServices, Problem } from '../../core/language';
import { shortPath } from '../../core/paths';
import { clip } from '../../core/text/clip';

const MAX_REPORTED = 20;
const MAX_MESSAGE_LENGTH = 400;
/** How long after its planning an edit waits for a server that is starting. */
const BASELINE_PATIENCE_MS = 1500;
/** A server that reads a large file would take the processor from the review that is opening. */
const REVIEW_HEAD_START_MS = 1000;

/** The errors before a group of edits that were planned together. */
class Baseline {
  readonly paths: string[] = [];
  /** Set only if the servers answered before anything was written. */
  check?: Check;
  late = false;
  readonly #take: () => Promise<void>;
  #ready: Promise<unknown> | undefined;

  constructor(language: LanguageServices, starting: () => void) {
    this.#take = async () => {
      starting();
      const check = await language.check(this.paths);
      if (check.settled && !this.late) this.check = check;
    };
    setTimeout(() => void this.ready(), REVIEW_HEAD_START_MS).unref();
  }

  /** Asks the servers now, if that has not begun. */
  ready(): Promise<unknown> {
    const patience = () => sleep(BASELINE_PATIENCE_MS, undefined, { ref: false });
    return (this.#ready ??= Promise.race([this.#take().catch(() => undefined), patience()]));
  }
}

/** Compares the errors before and after an agent's edits. */
export class NewErrors {
  readonly #language: LanguageServices;
  readonly #baselines = new Map<string, Baseline>();
  #gathering: Baseline | undefined;
  /** The files that each agent has written since its last report, in order. */
  readonly #written = new WeakMap<Agent, Map<string, Baseline | undefined>>();

  constructor(language: LanguageServices) {
    this.#language = language;
  }

  /** Runs while the person reviews, so that Accept does not wait for it. */
  planned(path: string): void {
    this.#gathering ??= new Baseline(this.#language, () => (this.#gathering = undefined));
    this.#gathering.paths.push(path);
    this.#baselines.set(path, this.#gathering);
  }

  async beforeWrite(path: string): Promise<void> {
    const baseline = this.#baselines.get(path);
    await baseline?.ready();
    if (baseline) baseline.late = true;
  }

  wrote(path: string, agent: Agent): void {
    const written = this.#written.get(agent) ?? new Map<string, Baseline | undefined>();
    if (!written.has(path)) written.set(path, this.#baselines.get(path));
    this.#written.set(agent, written);
    this.#baselines.delete(path);
  }

  /** What the agent's edits since its last report have broken, if anything. */
  async report(agent: Agent): Promise<string | undefined> {
    const written = this.#written.get(agent);
    if (!written) return undefined;
    this.#written.delete(agent);
    const now = await this.#language.check([...written.keys()]);
    const before = [...written.values()].map((baseline) => baseline?.check);
    const comparable = before.every((check) => check !== undefined);
    const errors = comparable ? beyond(now, before) : now.errors.filter(({ path }) => written.has(path));
    const lines = errors
      .filter(({ path }) => agent.exposure(path) === 'open')
      .map(
        ({ path, line, message }) =>
          `${shortPath(path, agent.roots)}:${line} ${clip(agent.mask(message), MAX_MESSAGE_LENGTH)}`,
      );
    const parts = lines.slice(0, MAX_REPORTED);
    if (lines.length > MAX_REPORTED) parts.push(`[and ${lines.length - MAX_REPORTED} more]`);
    if (lines.length) parts.unshift(comparable ? 'New errors:' : 'Errors, some of which may be older than this edit:');
    if (!now.settled) parts.push('The language server had not finished checking this edit.');
    return parts.join('\n') || undefined;
  }
}

/** An edit moves lines, so errors are told apart by message, and counted. Each file goes by its earliest check. */
function beyond(now: Check, before: Check[]): Problem[] {
  const known = new Map([...new Set(before)].map((check) => [check, byFile(check)]));
  return [...byFile(now)].flatMap(([file, errors]) => {
    const baseline =
      before.find(({ asked }) => asked.includes(file)) ?? (now.asked.includes(file) ? undefined : before[0]);
    if (!baseline) return [];
    const earlier = known.get(baseline)?.get(file) ?? [];
    // Those that stayed on their line go first, so that of two alike the new one is reported.
    const moved = errors.filter(
      (error) => !take(earlier, ({ line, message }) => line === error.line && message === error.message),
    );
    return moved.filter((error) => !take(earlier, ({ message }) => message === error.message));
  });
}

function byFile({ errors }: Check): Map<string, Problem[]> {
  const files = new Map<string, Problem[]>(errors.map(({ path }) => [path, []]));
  for (const error of errors) files.get(error.path)?.push(error);
  return files;
}

function take(errors: Problem[], matches: (error: Problem) => boolean): boolean {
  const index = errors.findIndex(matches);
  return index >= 0 && errors.splice(index, 1).length > 0;
}
