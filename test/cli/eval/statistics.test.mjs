import { expect, test } from 'vitest';
import { signTest, solveRate } from '../../../src/cli/eval/statistics.ts';
import { compare, totalsOf } from '../../../src/cli/eval/summary.ts';

/** Each task's attempts are letters: pass, fail or error. */
function evaluation(tasks, { digest = 'd', tree = 't' } = {}) {
  const OUTCOMES = { p: 'pass', f: 'fail', e: 'error' };
  const attempts = tasks.flatMap((letters, id) =>
    [...letters].map((letter) => ({ task: `t${id}`, outcome: OUTCOMES[letter], tree, usd: 1, tokens: 1, seconds: 1 })),
  );
  const repeats = Math.max(...tasks.map(({ length }) => length));
  return { plan: { tasks: tasks.map((_, id) => ({ id: `t${id}`, digest })), repeats }, attempts, spent: 0 };
}

test.each([
  [0, 12, 0, 0.2425],
  [8, 10, 0.4902, 0.9433],
  [81, 263, 0.2553, 0.3662],
])("%i of %i has Wilson's interval", (passed, total, low, high) => {
  const shares = Array.from({ length: total }, (_, index) => Number(index < passed));
  expect(solveRate(shares)).toMatchObject({ low: expect.closeTo(low, 4), high: expect.closeTo(high, 4) });
});

test('repeats do not narrow the interval, and give their task no more weight', () => {
  const { solved } = totalsOf(evaluation(['p', 'f', 'e']));
  expect(solved.rate).toBe(1 / 3);
  expect(totalsOf(evaluation(['pppppppp', 'ffffffff', 'eeeeeeee'])).solved).toEqual(solved);
  expect(totalsOf(evaluation(['pppp', 'f', 'e', '']))).toMatchObject({ solved, notRun: 10, errors: 1 });
});

test('the sign test is exact', () => {
  expect(signTest(0, 0)).toBe(1);
  expect(signTest(6, 0)).toBeCloseTo(2 / 64, 12);
  expect(signTest(2, 8)).toBeCloseTo(112 / 1024, 12);
  expect(signTest(1000, 1010)).toBeGreaterThan(0.8);
});

test('a comparison pairs only the tasks that are the same in both', () => {
  const [a, b] = [evaluation([...'ffffffpp']), evaluation([...'ppppppp'])];
  expect(compare(a, b).conclusions).toEqual([
    'Of 7 tasks, B is better at 6 and worse at 0. Its solve rate differs by +86 points.',
    'B wins more tasks than chance explains (sign test, p = 0.031).',
    '1 task could not be compared.',
  ]);
  for (const change of [{ digest: 'other' }, { tree: 'other' }])
    expect(compare(evaluation(['f']), evaluation(['p'], change)).table[1].at(-1)).toBe('task changed');
});
