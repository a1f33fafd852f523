/** For 95% confidence. */
const Z = 1.959_964;

export const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
export const mean = (values: number[]) => sum(values) / values.length;

/**
 * The mean of each task's share of passes, with Wilson's interval. Its sample size is the number of tasks, because
 * repeats of one task mostly agree and say nothing of other tasks. A share varies no more than a single try does.
 */
export function solveRate(shares: number[]): { rate: number; low: number; high: number } {
  const [rate, n] = [mean(shares), shares.length];
  const centre = rate + Z ** 2 / (2 * n);
  const spread = Z * Math.sqrt((rate * (1 - rate)) / n + Z ** 2 / (4 * n ** 2));
  const bound = (side: number) => Math.min(1, Math.max(0, (centre + side * spread) / (1 + Z ** 2 / n)));
  return { rate, low: bound(-1), high: bound(1) };
}

/** The exact sign test: how often chance alone would split the tasks at least this unevenly. */
export function signTest(better: number, worse: number): number {
  const n = better + worse;
  // In logarithms, since 2 ** -n is zero from about a thousand tasks on.
  let [logChance, tail] = [-n * Math.LN2, 0];
  for (let k = 0; k <= Math.min(better, worse); k++) {
    tail += Math.exp(logChance);
    logChance += Math.log((n - k) / (k + 1));
  }
  return Math.min(1, 2 * tail);
}
