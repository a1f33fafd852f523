import { messageOf } from '../../core/errors';
import type { Clock, Schedule } from '../../core/schedules';

const UNITS_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const CRON_FORM = 'Give five fields, minute hour day month weekday, such as "0 9 * * 1-5".';

/** The first time after now that an expression names. */
export async function cronTimes(cron: string, { timeZone }: Clock): Promise<(now: number) => number | undefined> {
  const { Cron } = await import('croner');
  try {
    // Croner would take text with a colon for a date.
    if (cron.includes(':')) throw new Error('It has a colon.');
    const times = new Cron(cron, { mode: '5-part', timezone: timeZone });
    // In the hour that daylight saving repeats, croner can name the first pass, which is over.
    return (now) =>
      times
        .nextRuns(61, new Date(now))
        .find((time) => time.getTime() > now)
        ?.getTime();
  } catch (error) {
    const cause = messageOf(error).replace(/^Cron\w+: /, '');
    throw new Error(`${JSON.stringify(cron)} is no cron expression (${cause}). ${CRON_FORM}`, { cause: error });
  }
}

/** `when` is a cron expression, a delay such as `20m`, or a local date and time. */
export async function timing(when: string, clock: Clock): Promise<Pick<Schedule, 'cron' | 'next'>> {
  const now = clock.now();
  const [, amount, unit = ''] = /^(\d{1,6}(?:\.\d+)?)([smhd])$/.exec(when) ?? [];
  if (amount) return { next: now + Math.round(Number(amount) * (UNITS_MS[unit] ?? 0)) };
  if (/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d/.test(when)) return { next: await dateOf(when, clock) };
  const next = (await cronTimes(when, clock))(now);
  if (next === undefined) throw new Error(`${JSON.stringify(when)} names no time that will come.`);
  return { cron: when, next };
}

async function dateOf(when: string, clock: Clock): Promise<number> {
  const { Cron } = await import('croner');
  const [day, now] = [when.slice(0, 10), clock.now()];
  // A date such as 30 February would be taken for one in March.
  if (Number.isNaN(Date.parse(when)) || new Date(day).toJSON()?.slice(0, 10) !== day)
    throw new Error(`${JSON.stringify(when)} is no date and time. Write it as 2030-01-31T09:00.`);
  const next = new Cron(when.replace(' ', 'T'), { timezone: clock.timeZone }).nextRun(new Date(now));
  if (!next) throw new Error(`${when} is in the past: it is ${shown(now, clock)} now.`);
  return next.getTime();
}

/** As `2030-01-31 09:00`, which is how the Swedish locale writes it. */
export function shown(time: number, { timeZone }: Clock): string {
  return new Date(time).toLocaleString('sv', { timeZone }).slice(0, 16);
}

export const dayOf = (clock: Clock): string => shown(clock.now(), clock).slice(0, 10);
