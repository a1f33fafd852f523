import { parseArgs } from 'node:util';
import { type Mechanism, mechanismsIn } from '../extension/compose/mechanisms';
import { MODES, type Mode } from '../protocol/approvals';

export const OUTPUT_FORMATS = ['text', 'json', 'stream-json'] as const;

export interface Options {
  prompt: string;
  /** A conversation's id, or `true` for the latest. */
  resume: string | boolean;
  fork: boolean;
  worktree?: string;
  /** The file that takes the changes, in place of the checkout. */
  patch?: string;
  /** A JSON Schema for the final reply, or the name of its file. */
  schema?: string;
  e2b: boolean;
  model?: string;
  mode?: Mode;
  allow: string[];
  deny: string[];
  format: (typeof OUTPUT_FORMATS)[number];
  /** A program sends messages and answers on stdin. */
  driven: boolean;
  maxTurns?: number;
  maxBudgetUsd?: number;
  trust: boolean;
  memory: boolean;
  without: Mechanism[];
  proof: { checks: string[]; protect: string[] };
  systemPrompt: { override?: string; append?: string };
  help: boolean;
  version: boolean;
}

/** Throws a message for the person on any flag that it does not understand. */
export function parseOptions(args: string[]): Options {
  const text = { type: 'string' } as const;
  const list = { type: 'string', multiple: true } as const;
  const { values, positionals } = parseArgs({
    args,
    allowPositionals: true,
    options: {
      print: { type: 'boolean', short: 'p' },
      continue: { type: 'boolean', short: 'c' },
      resume: { ...text, short: 'r' },
      fork: { type: 'boolean' },
      worktree: { ...text, short: 'w' },
      patch: text,
      'json-schema': text,
      e2b: { type: 'boolean' },
      model: text,
      'permission-mode': text,
      allowedTools: list,
      disallowedTools: list,
      'output-format': text,
      'input-format': text,
      'max-turns': text,
      'max-budget-usd': text,
      trust: { type: 'boolean' },
      memory: { type: 'boolean' },
      without: list,
      check: list,
      protect: list,
      'system-prompt': text,
      'append-system-prompt': text,
      help: { type: 'boolean', short: 'h' },
      version: { type: 'boolean', short: 'v' },
    },
  });
  // A second word is more often a rule that lost its comma than part of the prompt, and a lost deny rule is unsafe.
  if (positionals.length > 1) {
    throw new Error(
      `Unexpected argument "${positionals[1]}". Put the prompt in quotes, and separate tools with commas.`,
    );
  }
  const without = mechanismsIn(values.without);
  if (values.check && without.includes('checks')) throw new Error('--check cannot be used --without checks.');
  if (values.fork && !values.resume && !values.continue) throw new Error('--fork needs --continue or --resume.');
  for (const flag of ['patch', 'json-schema'] as const)
    if (values[flag]?.trim() === '') throw new Error(`--${flag} needs a value.`);
  if (values.patch === '-') throw new Error('--patch takes the name of a file.');
  if (values.patch && values.worktree !== undefined) throw new Error('Choose --patch or --worktree, not both.');
  const driven = oneOf('--input-format', values['input-format'], ['text', 'stream-json']) === 'stream-json';
  if (driven && (values['output-format'] ??= 'stream-json') !== 'stream-json')
    throw new Error('--input-format stream-json needs the same --output-format.');
  return {
    driven,
    prompt: positionals[0] ?? '',
    resume: values.resume ?? values.continue ?? false,
    fork: values.fork ?? false,
    worktree: values.worktree,
    patch: values.patch,
    schema: values['json-schema'],
    e2b: values.e2b ?? false,
    model: values.model,
    mode: oneOf('--permission-mode', values['permission-mode']?.replace(/^manual$/, 'default'), MODES),
    allow: rulesIn(values.allowedTools),
    deny: rulesIn(values.disallowedTools),
    format: oneOf('--output-format', values['output-format'], OUTPUT_FORMATS) ?? 'text',
    maxTurns: positive('--max-turns', values['max-turns']),
    maxBudgetUsd: positive('--max-budget-usd', values['max-budget-usd']),
    trust: values.trust ?? false,
    memory: values.memory ?? false,
    without,
    proof: { checks: values.check ?? [], protect: values.protect ?? [] },
    systemPrompt: { override: values['system-prompt'], append: values['append-system-prompt'] },
    help: values.help ?? false,
    version: values.version ?? false,
  };
}

function oneOf<T extends string>(flag: string, value: string | undefined, allowed: readonly T[]): T | undefined {
  const found = allowed.find((each) => each === value);
  if (value !== undefined && !found) throw new Error(`${flag} takes one of ${allowed.join(', ')}, not "${value}".`);
  return found;
}

function positive(flag: string, value: string | undefined): number | undefined {
  if (value === undefined) return undefined;
  if (!(Number(value) > 0)) throw new Error(`${flag} takes a number above 0, not "${value}".`);
  return Number(value);
}

/** Commas and spaces separate rules, except inside a rule's parentheses. */
function rulesIn(lists: string[] = []): string[] {
  return lists.flatMap((each) => each.match(/[^\s,(]+(?:\(.*?\)(?=\s*,|\s+[A-Zm]\w*(?:[(\s,]|$)|\s*$)|\(.*)?/gs) ?? []);
}
