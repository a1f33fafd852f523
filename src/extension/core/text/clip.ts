/** At most `limit` characters and a mark, never cut inside a surrogate pair. */
export function clip(text: string, limit: number, mark = '…'): string {
  if (text.length <= limit) return text;
  const splitsPair = (text.codePointAt(limit - 1) ?? 0) > 0xffff;
  return text.slice(0, splitsPair ? limit - 1 : limit) + mark;
}

/** "1 line", "2 lines". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${amount} ${amount === 1 ? noun : plural}`;
}
