import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { mechanismsIn } from '../../extension/compose/mechanisms';

const text = { type: 'string' } as const;
const list = { type: 'string', multiple: true } as const;
const FLAGS = {
  name: text,
  model: text,
  without: list,
  home: text,
  'system-prompt': text,
  'append-system-prompt': text,
  repeats: text,
  'max-turns': text,
  'max-budget-usd': text,
  jobs: text,
  only: list,
  timeout: text,
  html: text,
  json: { type: 'boolean' },
  help: { type: 'boolean', short: 'h' },
} as const;

/** Each verb's fewest and most arguments, and its flags. */
const VERBS: Record<string, [number, number, string[]]> = {
  run: [0, 1, Object.keys(FLAGS)],
  resume: [1, 1, ['max-budget-usd', 'jobs', 'html', 'json']],
  report: [1, 2, ['html', 'json']],
  verify: [0, 1, ['jobs', 'only', 'timeout']],
};

export type EvalOptions = NonNullable<ReturnType<typeof parseEvalOptions>>;

/** Undefined when help is wanted. */
export function parseEvalOptions(args: string[]) {
  const { values, positionals } = parseArgs({ args, allowPositionals: true, options: FLAGS });
  const [verb, ...names] = positionals;
  if (values.help || verb === undefined) return undefined;
  const [fewest = 0, most = -1, flags = []] = Object.hasOwn(VERBS, verb) ? (VERBS[verb] ?? []) : [];
  if (names.length < fewest || names.length > most)
    throw new Error(`"reins eval ${positionals.join(' ')}" is not understood. See reins eval --help.`);
  const stray = Object.keys(values).find((flag) => !flags.includes(flag));
  if (stray) throw new Error(`"reins eval ${verb}" takes no --${stray}.`);
  if (values.name !== undefined && !/^\w[\w.-]{0,99}$/.test(values.name))
    throw new Error('--name takes letters, digits, "_", "." and "-".');

  function number(flag: 'repeats' | 'max-turns' | 'max-budget-usd' | 'jobs' | 'timeout', limit: number, whole = true) {
    if (values[flag] === undefined) return undefined;
    const value = Number(values[flag]);
    if (value > 0 && value <= limit && (!whole || Number.isInteger(value))) return value;
    throw new Error(
      `--${flag} takes a ${whole ? 'whole ' : ''}number above 0 and up to ${limit}, not "${values[flag]}".`,
    );
  }
  return {
    verb,
    names,
    name: values.name,
    model: values.model,
    home: values.home && resolve(values.home),
    without: mechanismsIn(values.without),
    systemPrompt: { override: values['system-prompt'], append: values['append-system-prompt'] },
    repeats: number('repeats', 1000) ?? 1,
    maxTurns: number('max-turns', 100_000),
    budget: number('max-budget-usd', 1_000_000, false),
    jobs: number('jobs', 256),
    only: values.only?.flatMap((each) => each.match(/[^\s,]+/g) ?? ['']),
    seconds: number('timeout', 604_800, false) ?? 900,
    html: values.html,
    json: values.json ?? false,
  };
}
