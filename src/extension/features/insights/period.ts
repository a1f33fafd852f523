const MOST_DAYS = 36_500;

/** Null stands for all time. */
export function parseDays(text: string | undefined): number | null {
  if (text === undefined) return null;
  if (/^[1-9]\d*$/.test(text) && Number(text) <= MOST_DAYS) return Number(text);
  throw new Error(`Give the days as a whole number from 1 to ${MOST_DAYS}, not "${text}".`);
}

/** The local midnight with which that many days begin, today being one of them. */
export function startOfDays(days: number | null): number {
  const now = new Date();
  return days === null ? 0 : new Date(now.getFullYear(), now.getMonth(), now.getDate() - days + 1).getTime();
}
