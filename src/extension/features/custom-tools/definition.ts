import * as z from 'zod/mini';
import { type Found, textOf } from '../../core/documents';
import { toolName } from './registered';
import { type Value, placeholdersIn, wordsIn } from './template';

const TYPES = ['string', 'number', 'integer', 'boolean', 'list'] as const;
const SHELLS = /(^|\/)((ba|z|da|k|fi)?sh|node|python[\d.]*|perl|ruby|pwsh|powershell|cmd)(\.exe)?$/i;

const scalar = z.union([z.string(), z.number(), z.boolean()]);
const argument = z.strictObject({
  type: z._default(z.enum(TYPES), 'string'),
  description: z.optional(z.string()),
  required: z.optional(z.boolean()),
  default: z.optional(z.union([scalar, z.array(z.string())])),
  enum: z.optional(z.array(scalar).check(z.minLength(1))),
});

type Argument = z.infer<typeof argument>;

export interface CustomTool {
  name: string;
  description: string;
  words: string[];
  input: z.ZodMiniType<Record<string, Value>>;
  /** Arguments whose values the author chose, or that are numbers. */
  bounded: Set<string>;
  names: string[];
  timeout: number | undefined;
}

function schemaOf(name: string, { type, description, required = true, default: fallback, enum: values }: Argument) {
  const text = values ? z.enum(values.map(String)) : z.string();
  const plain = { string: text, list: z.array(text), number: z.number(), integer: z.int(), boolean: z.boolean() }[type];
  const typed: z.ZodMiniType<Value> = values && /number|integer/.test(type) ? z.literal(values) : plain;
  const described = description ? typed.check(z.describe(description)) : typed;
  if (fallback === undefined) return required && type !== 'boolean' ? described : z.optional(described);
  const value = type === 'string' ? String(fallback) : fallback;
  if (!typed.safeParse(value).success) throw new Error(`The default of "${name}" is not of its type.`);
  return z._default(described, value);
}

function checked<T>(shape: z.ZodMiniType<T>, value: unknown, what: string): T {
  const result = shape.safeParse(value);
  if (result.success) return result.data;
  const [issue] = result.error.issues;
  throw new Error(`${[what, ...(issue?.path ?? [])].join(' ')}: ${issue?.message}.`);
}

/** Throws a sentence that says what is wrong with the file. */
export async function customToolIn(file: Found): Promise<CustomTool> {
  if (file.problem) throw new Error(file.problem);
  const name = checked(toolName, textOf(file, 'name') ?? file.name.split('/').at(-1), 'Its name');
  const description = [textOf(file, 'description'), file.body].filter(Boolean).join('\n');
  if (!description) throw new Error('It needs a description.');
  const { command, arguments: declared } = file.fields;
  if (!command) throw new Error('It needs a "command" in its front matter.');
  const words = await wordsIn(checked(z.string(), command, 'Its command'));
  const entries = Object.entries(checked(z.record(z.string(), z.unknown()), declared || {}, 'Its arguments'));
  const parsed = entries.map(([key, value]): [string, Argument] => [
    key,
    checked(argument, typeof value === 'string' ? { type: value } : (value ?? {}), `Its argument ${key}`),
  ]);
  const names = parsed.map(([key]) => key);
  const bounded = new Set(parsed.filter(([, each]) => each.enum || !/string|list/.test(each.type)).map(([key]) => key));
  const used = words.flatMap(placeholdersIn);
  const unused = names.find((key) => !used.includes(key));
  if (unused) throw new Error(`Its command does not use {${unused}}.`);
  const unknown = words.find(
    (word) => /^(-[\w-]*=)?\{\w+\}$/.test(word) && !names.includes(placeholdersIn(word)[0] ?? ''),
  );
  if (unknown) throw new Error(`Its command has ${unknown}, which is not among its arguments.`);
  const isFree = (word = '') => placeholdersIn(word).some((key) => names.includes(key) && !bounded.has(key));
  const isCode = (at: number) =>
    /^(-\w*[cep]|--eval|-command|\/c)$/i.test(words[at - 1] ?? '') && SHELLS.test(words[at - 2] ?? '');
  if (words.some((word, at) => isFree(word) && (!at || isCode(at)))) {
    throw new Error('An argument would be run as code. Pass it to a script instead.');
  }
  const timeout = textOf(file, 'timeout');
  if (timeout && !(Number(timeout) >= 1000))
    throw new Error('Its timeout must be a number of milliseconds, from 1000.');
  const input = z.strictObject(Object.fromEntries(parsed.map(([key, each]) => [key, schemaOf(key, each)])));
  return { name, description, words, input, bounded, names, timeout: timeout ? Number(timeout) : undefined };
}
