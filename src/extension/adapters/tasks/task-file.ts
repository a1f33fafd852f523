import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import * as z from 'zod/mini';
import { errorCode, messageOf } from '../../core/errors';
import type { Damaged, Task } from '../../core/tasks';
import { replaceFile } from '../disk/replace-file';
import { jsonObjectIn } from '../settings/json-object';
import { isAlive, ownProcess } from '../store/lock';

const VERSION = 1;

const shape = () =>
  z.looseObject({
    subject: z.string(),
    description: z.prefault(z.string(), ''),
    status: z.enum(['pending', 'in_progress', 'completed']),
    owner: z.optional(z.string()),
    blockedBy: z.prefault(z.array(z.int()), []),
    claim: z.optional(z.object({ name: z.string(), conversation: z.string(), agent: z.string() })),
    declinedBy: z.optional(z.array(z.string())),
    holder: z.optional(z.object({ process: z.string(), since: z.number() })),
  });
let schema: ReturnType<typeof shape> | undefined;

export interface TaskFile {
  task: Task | Damaged;
  /** The process behind its claim. */
  holder?: { process: string; since: number };
}

export function readTask(path: string, id: number): TaskFile | undefined {
  try {
    const read = jsonObjectIn(readFileSync(path), basename(path));
    if (read.problem) throw new Error(read.problem);
    const { version, ...json } = read.json;
    if (Number(version) > VERSION) throw new Error('A later release of Reins wrote it.');
    const parsed = z.safeParse((schema ??= shape()), json);
    if (!parsed.success)
      throw new Error(parsed.error.issues.map((it) => `${it.path.join('.')}: ${it.message}`).join('; '));
    const { holder, claim, ...task } = parsed.data;
    if (task.status !== 'in_progress') return { task: { ...task, id } };
    return claim && holder ? { task: { ...task, id, claim }, holder } : { task: { ...task, id, status: 'pending' } };
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    return { task: { id, status: 'damaged', path, problem: messageOf(error) } };
  }
}

/** `earlier` is the file as it was, so that an edit leaves a claim with its process. */
export function writeTask(path: string, { id: _, ...task }: Task, earlier: TaskFile | undefined): void {
  const holder = task.claim && (earlier?.holder ?? { process: ownProcess(), since: Date.now() });
  replaceFile(path, Buffer.from(`${JSON.stringify({ version: VERSION, ...task, holder }, null, 2)}\n`));
}

export function withoutDeadClaim(file: TaskFile): TaskFile {
  const { task, holder } = file;
  if (!holder || task.status === 'damaged' || isAlive(holder.process, holder.since)) return file;
  return { task: { ...task, status: 'pending', claim: undefined } };
}
