import * as z from 'zod/mini';
import type { Usage } from '../../../protocol/wire';

const amount = z.number().check(z.nonnegative());

/** Dollars for a million tokens. */
const priceShape = z.strictObject({
  input: amount,
  output: amount,
  /** By default a tenth of `input`. */
  cacheRead: z.optional(amount),
  /** By default a quarter more than `input`. */
  cacheWrite: z.optional(amount),
  /** A call whose prompt has more than `tokens` costs `factor` times as much. */
  above: z.optional(z.strictObject({ tokens: amount, factor: amount })),
});

type Price = z.infer<typeof priceShape>;

/** Null for a model whose price was given wrongly, and is therefore unknown. */
export type Prices = Record<string, Price | null>;

/** The `prices` of the person's settings files, highest priority first. */
export function pricesIn(settings: unknown[]): Prices {
  const given = settings
    .toReversed()
    .flatMap((each) => (typeof each === 'object' ? Object.entries(each ?? {}) : [['prices', each]]));
  return Object.fromEntries(given.map(([model, price]) => [model, priceShape.safeParse(price).data ?? null]));
}

/** List prices as of January 2027. No API reports them. */
const LIST_PRICES: Prices = {
  'claude-fable-5-2': { input: 8, output: 40, cacheRead: 0.2 },
  'claude-opus-5-6': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-opus-5-5': { input: 4, output: 20, cacheRead: 0.2 },
  'claude-sonnet-5-6': { input: 2, output: 10, cacheRead: 0.1 },
  'claude-haiku-5-5': { input: 0.1, output: 0.5, cacheRead: 0.01, above: { tokens: 100_000, factor: 5 } },
  'claude-opus-4-6': { input: 5, output: 25 },
  'claude-opus-4-5': { input: 5, output: 25 },
  'claude-sonnet-4-6': { input: 3, output: 15 },
  'claude-haiku-4-5': { input: 1, output: 5 },
};

/** What clouds and gateways put around a model's id: a region or vendor in front, a date or version behind. */
const AFFIXES = /^.*[./](?=claude-)|[-@]\d{8}|-v\d+(:\d+)?$/g;

export function priceOf(model: string, overrides: Prices): Price | undefined {
  const id = Object.hasOwn(overrides, model) ? model : model.replaceAll(AFFIXES, '').replace('.', '-');
  const known = Object.hasOwn(overrides, id) ? overrides : LIST_PRICES;
  return (Object.hasOwn(known, id) && known[id]) || undefined;
}

const DOLLARS_A_SEARCH = 0.01;

export function costOf(usage: Usage, price: Price): number {
  const { input, output, cacheRead = input / 10, cacheWrite = input * 1.25, above } = price;
  const read = usage.cache_read_input_tokens ?? 0;
  const written = usage.cache_creation_input_tokens ?? 0;
  const factor = above && usage.input_tokens + read + written > above.tokens ? above.factor : 1;
  const tokens = usage.input_tokens * input + read * cacheRead + written * cacheWrite + usage.output_tokens * output;
  return (factor * tokens) / 1e6 + (usage.server_tool_use?.web_search_requests ?? 0) * DOLLARS_A_SEARCH;
}
