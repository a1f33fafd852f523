// Which checks there are, from the command line, the settings and the project's manifests.
import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { isInside, locate } from '../../core/paths';
import { type Settings, type SettingsFile, valueAt } from '../../core/settings';
import { type Check, keyOf } from './check';
import { type ReadText, discover } from './discover';

const text = z.string().check(z.trim(), z.minLength(1));
const entry = z.strictObject({
  command: text,
  folder: z.optional(z.string()),
  required: z.optional(z.boolean()),
  timeout: z.optional(z.number().check(z.positive(), z.lte(600))),
});
const schema = z.partial(
  z.strictObject({
    enabled: z.boolean(),
    when: z.enum(['finish', 'change']),
    rounds: z.int().check(z.gte(0), z.lte(20)),
    baseline: z.boolean(),
    commands: z.array(
      z.pipe(
        z.transform((given) => (typeof given === 'string' ? { command: given } : given)),
        entry,
      ),
    ),
    confirmed: z.record(z.string(), z.boolean()),
  }),
);

const DEFAULTS = { enabled: true, when: 'finish', rounds: 3, baseline: true };

export interface Sources {
  settings: Settings;
  trusted: () => boolean;
  /** From the command line. */
  named: string[];
  read: ReadText;
}

export class Catalog {
  readonly #sources: Sources;
  readonly #told = new Set<string>();

  constructor(sources: Sources) {
    this.#sources = sources;
  }

  /** Highest priority first. A project that is not trusted has no say. */
  #files() {
    const { settings, trusted } = this.#sources;
    const hasSay = ({ scope, problem, json }: SettingsFile) =>
      json.checks !== undefined && !problem && (trusted() || (scope !== 'project' && scope !== 'local'));
    return settings
      .files()
      .filter(hasSay)
      .map((file) => ({ ...file, ...z.safeParse(schema, file.json.checks) }));
  }

  get options(): typeof DEFAULTS {
    return Object.assign(
      {},
      DEFAULTS,
      ...this.#files()
        .toReversed()
        .map(({ data }) => data),
    );
  }

  /** Whether any check could run by itself. It looks at no manifest. */
  get armed(): boolean {
    const chosen = this.#files().some(({ data }) => data?.commands?.length || data?.confirmed);
    return this.#sources.named.length > 0 || (chosen && this.options.enabled);
  }

  /** Whether the checks come from the manifests, and so need confirming. */
  get discovers(): boolean {
    return !this.#files().some(({ data }) => data?.commands);
  }

  /** Tells the person, once, of settings that are ignored. */
  reportProblems(agent: Agent): void {
    for (const { path, error } of this.#files()) {
      const problem = error && `"checks" in ${path} is ignored.\n${z.prettifyError(error)}`;
      if (!problem || this.#told.has(problem)) continue;
      this.#told.add(problem);
      agent.notify({ level: 'warning', text: problem });
    }
  }

  /** The checks that cover these paths, and those of the command line. */
  covering(paths: string[], { roots }: Agent): Check[] {
    const { named, read } = this.#sources;
    const files = this.#files();
    const { enabled } = this.options;
    const file = files.find(({ data }) => data?.commands);
    const saved = files.find(({ scope }) => scope === 'saved')?.data;
    const base = file && roots.includes(file.anchor) ? file.anchor : roots[0];
    const configured = file?.data?.commands
      ?.map(({ command, folder = '.', required = true, timeout }) => ({
        command,
        folder: locate(folder, base).path,
        timeoutMs: timeout && timeout * 1000,
        required,
      }))
      .filter(({ folder }) => paths.some((path) => isInside(path, folder)));
    const found = configured ?? discover(paths, roots, read);
    const checks: Check[] = [
      ...found.map((check): Check => {
        const isConfirmed = enabled && (configured || valueAt(saved, ['confirmed', check.command]) === true);
        return isConfirmed
          ? { required: true, ...check, standing: 'confirmed' }
          : { ...check, required: false, standing: 'found' };
      }),
      ...named.map((command): Check => ({ command, folder: roots[0], required: true, standing: 'named' })),
    ];
    return [...new Map(checks.map((check) => [keyOf(check), check])).values()];
  }

  /** Whether the person has yet to say yes or no to a command. */
  isUndecided(command: string): boolean {
    return (
      this.options.enabled && this.#files().every(({ data }) => valueAt(data, ['confirmed', command]) === undefined)
    );
  }

  decide(commands: string[], confirmed: boolean): void {
    for (const command of commands) this.#sources.settings.save(['checks', 'confirmed', command], confirmed);
    if (confirmed && !this.options.enabled) this.enable(true);
  }

  enable(on: boolean): void {
    this.#sources.settings.save(['checks', 'enabled'], on);
  }
}
