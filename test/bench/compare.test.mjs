import { describe, expect, test } from 'vitest';
import { chartOf } from '../../bench/compare/chart.mjs';
import { flatten, price, PromptCache } from '../../bench/compare/prompt-cache.mjs';
import { summarize, tableOf } from '../../bench/compare/summary.mjs';
import { checkTargets } from '../../bench/compare/targets.mjs';

describe('the simulated cache', () => {
  const MARK = { cache_control: { type: 'ephemeral' } };
  const block = (letter, tokens, extra) => ({ type: 'text', text: letter.repeat(tokens * 4), ...extra });
  const request = (content, extra) => flatten({ model: 'm', messages: [{ role: 'user', content }], ...extra });
  const filler = Array.from({ length: 25 }, () => block('b', 1));

  test.each([
    ['a moved breakpoint', request([block('a', 2000), block('b', 100, MARK), block('c', 7)]), [7, 100, 2000]],
    ['a mark on the request', request([block('a', 2000), block('b', 100)], MARK), [0, 100, 2000]],
    ['a changed prefix', request([block('z', 2000, MARK)]), [0, 2000, 0]],
    ['another model', request([block('a', 2000, MARK)], { model: 'other' }), [0, 2000, 0]],
    ['no breakpoint', request([block('a', 2000)]), [2000, 0, 0]],
    ['too short a prefix', request([block('a', 500, MARK)]), [500, 0, 0]],
    ['an entry over 20 blocks back', request([block('a', 2000), ...filler, block('c', 1, MARK)]), [0, 2026, 0]],
  ])('splits %s into uncached, written and read tokens', (_, next, tokens) => {
    const cache = new PromptCache();
    cache.charge(request([block('a', 2000, MARK)]));
    expect(Object.values(cache.charge(next))).toEqual(tokens);
  });

  test('prices writes and reads', () => {
    expect(price({ input_tokens: 100, cache_creation_input_tokens: 100, cache_read_input_tokens: 100 })).toBe(235);
  });
});

describe('a saved run', () => {
  const bills = { reins: [100, 300, 110, null], floor: [50], claude: [400], pi: [200], cline: [null] };
  const sessions = Object.entries(bills).flatMap(([harness, each]) =>
    each.map((bill) => ({ harness, scenario: 'bugfix', metrics: bill && { bill, wallMs: 1 } })),
  );
  const installed = Object.fromEntries(Object.keys(bills).map((name) => [name, { version: '1', installedMb: 1 }]));
  const run = { installed, summary: summarize(sessions) };

  test('leaves void sessions out of the medians', () => {
    expect(tableOf(run)).toContain(
      '| **bugfix** valid runs | 3 | 1 | 1 | 1 | 0 |\n| bill | 110 | 50 | 400 | 200 | void |',
    );
  });

  test('is held against the best peer, which the floor is not, and meets nothing that it did not measure', () => {
    const { allMet, text } = checkTargets(run);
    expect(text).toContain('met   bugfix bill: 0.55 x best peer, pi');
    expect(text).toContain('SHORT reads p50Ms: not measured');
    expect(text).toMatch(/\n1 of 13 targets met$/);
    expect(allMet).toBe(false);
  });

  test('is drawn with bars that are in proportion', () => {
    const widths = [...chartOf(run).matchAll(/<rect width="(\d+)"/g)].map(([, width]) => Number(width));
    expect(widths).toEqual([22, 48, 88, 175]);
  });
});
