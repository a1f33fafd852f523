// Amounts in words, alike in the panel and on the command line.

/** Made on first use, since a process's first format takes some 20 ms. */
let compact: Intl.NumberFormat | undefined;

export const count = (amount: number, noun: string, plural = `${noun}s`) =>
  `${amount.toLocaleString('en')} ${amount === 1 ? noun : plural}`;

export const shortNumber = (amount: number) =>
  (compact ??= new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 }))
    .format(amount)
    .replace('K', 'k');

export const percent = (share: number) => `${Math.round(share * 100)}%`;

export function duration(ms: number): string {
  if (ms < 9950) return `${(Math.max(ms, 100) / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  if (seconds < 60) return `${seconds} s`;
  const minutes = Math.floor(seconds / 60);
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}
