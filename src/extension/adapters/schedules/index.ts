import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import * as z from 'zod/mini';
import { messageOf } from '../../core/errors';
import type { Schedule, ScheduleStore } from '../../core/schedules';
import { replaceFile } from '../disk/replace-file';
import { jsonObjectIn } from '../settings/json-object';
import { whileLocked } from '../store/while-locked';
import { scheduleFiles } from './folder';

const stored = z.looseObject({
  version: z.literal(1),
  id: z.string(),
  conversation: z.string(),
  prompt: z.string(),
  cron: z.optional(z.string()),
  next: z.number(),
  cap: z.number(),
  paused: z.optional(z.string()),
  spent: z.object({ day: z.string(), today: z.number(), total: z.number() }),
  last: z.optional(
    z.object({ entry: z.number(), at: z.number(), usd: z.number(), outcome: z.string(), reply: z.string() }),
  ),
});

function load(file: string): Schedule {
  const { json, problem } = jsonObjectIn(readFileSync(file), basename(file));
  if (problem) throw new Error(problem);
  const { data, error } = stored.safeParse(json);
  if (!data) throw new Error(error.issues.map(({ path, message }) => `${path.join('.')}: ${message}.`).join(' '));
  return { ...data, id: basename(file, '.json') };
}

/** A project's durable schedules, one file for each. */
export function openSchedules(folder: string): ScheduleStore {
  const fileOf = (id: string) => join(folder, `${basename(id)}.json`);
  const save = (schedule: Schedule) => replaceFile(fileOf(schedule.id), Buffer.from(JSON.stringify(schedule)));

  return {
    read() {
      const problems: string[] = [];
      const schedules = scheduleFiles(folder).flatMap((name) => {
        const file = join(folder, name);
        try {
          return load(file);
        } catch (error) {
          if (existsSync(file))
            problems.push(`${file} is damaged, or from a newer Reins, so it does not fire. ${messageOf(error)}`);
          return [];
        }
      });
      return { schedules, problems };
    },
    add(schedule) {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
      save(schedule);
    },
    async update(id, change) {
      if (!existsSync(fileOf(id))) return;
      await whileLocked(join(folder, 'lock'), async () => {
        if (!existsSync(fileOf(id))) return;
        const changed = change(load(fileOf(id)));
        if (changed) save(changed);
        else rmSync(fileOf(id));
      });
    },
  };
}
