import * as z from 'zod/mini';
import type { Agent } from '../../core/agent';
import { askSmallModel } from '../../core/small-model';
import { clip } from '../../core/text/clip';
import system from './consolidate.md';
import { listIn } from './extract';
import { type Layer, MAX_NOTE_LENGTH, notesIn, write } from './notes';

const FEWEST_NOTES = 10;
const PAUSE_MS = 7 * 24 * 60 * 60 * 1000;
/** An empty file in the archive, whose date is that of the last time. */
const STAMP = 'last-tidied';

const Drop = z.object({ drop: z.string(), for: z.catch(z.string(), '') });
const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export async function isDue(layer: Layer): Promise<boolean> {
  if ((await notesIn(layer)).length < FEWEST_NOTES) return false;
  const last = (await layer.shelf.archived.list()).find(({ name }) => name === STAMP);
  return Date.now() - (last?.changedAt ?? 0) > PAUSE_MS;
}

/** Moves duplicate and stale notes to the archive, and returns their ids. The model writes no text here either. */
export async function consolidate(layer: Layer, agent: Agent, signal: AbortSignal): Promise<string[]> {
  const notes = (await notesIn(layer)).filter(({ problem }) => !problem);
  if (notes.length < 2) return [];
  const lines = notes.map(({ name, text, changedAt }) =>
    JSON.stringify([name, dayOf(changedAt), clip(text, MAX_NOTE_LENGTH)]),
  );
  const text = `Today is ${dayOf(Date.now())}.\n${lines.join('\n')}`;
  const question = { effort: 'low', maxTokens: 8000, system, text, optional: true } as const;
  const reply = await askSmallModel('memory', question, agent, signal);
  layer.shelf.archived.put(STAMP, '');

  // The person may have edited one while the model was reading.
  const unchanged = (await notesIn(layer)).filter((now) =>
    notes.some((was) => was.id === now.id && was.text === now.text),
  );
  const kept = new Map(unchanged.map((note) => [note.name, note]));
  return listIn(reply, Drop).flatMap(({ drop, for: heirName }) => {
    const [note, heir] = [kept.get(drop), kept.get(heirName)];
    if (!note || note === heir || (heirName && !heir)) return [];
    if (heir) {
      Object.assign(heir, { keywords: [...heir.keywords, ...note.keywords], always: heir.always || note.always });
      write(layer, heir, heir.name);
    }
    kept.delete(drop);
    return layer.shelf.archive(drop) ? note.id : [];
  });
}
