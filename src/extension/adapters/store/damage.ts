import * as z from 'zod/mini';
import type { Entry, EntryOf } from '../../../protocol/entries';

const blocks = z.array(
  z.custom((block) => {
    const { type, text } = Object(block);
    return typeof (type === 'text' ? text : type) === 'string';
  }),
);
const usage = z.object({ input_tokens: z.number(), output_tokens: z.number() });
const input = z.object({ input: z.object({ content: blocks }) });

/** The fields that reading a record depends on. Damage can leave valid JSON, and a later release may add types. */
const SHAPES = new Map<string, z.ZodMiniType>([
  ['prefix', z.object({ system: z.string(), tools: z.array(z.unknown()) })],
  ['choices', z.object({ choices: z.object({}) })],
  ['queued', input],
  ['input', input],
  ['reply', z.object({ reply: z.object({ model: z.string(), content: blocks, usage }) })],
  ['call', z.object({ call: z.object({ id: z.string(), name: z.string() }) })],
  ['aside', z.object({ model: z.string(), usage })],
  ['proposal', z.object({ proposal: z.object({ calls: z.array(z.string()), request: z.object({}) }) })],
  ['answer', z.object({ answer: z.object({}) })],
  ['result', z.object({ call: z.string(), content: blocks })],
  ['notice', z.object({ notice: z.object({ text: z.string() }) })],
  ['compaction', z.object({ summary: z.string(), content: blocks })],
]);

export function isEntry(record: unknown): record is Entry {
  const { id, agent, type } = Object(record) as Partial<Entry>;
  if (!Number.isInteger(id) || typeof agent !== 'string' || typeof type !== 'string') return false;
  return SHAPES.get(type)?.safeParse(record).success ?? true;
}

/**
 * Drops repeated records, and counts the ids that are skipped. A lost `input` is rebuilt from its `queued` entry, which
 * would otherwise be delivered a second time as a new message.
 */
export function mend(stored: Entry[]): { entries: Entry[]; missing: number } {
  const byId = new Map(stored.map((entry) => [entry.id, entry]));
  const entries = [...byId.values()].toSorted((a, b) => a.id - b.id);
  const missing = (entries.at(-1)?.id ?? 0) - entries.length;
  if (missing <= 0) return { entries, missing: 0 };

  const settled = new Set(entries.flatMap((entry) => ('queued' in entry ? [entry.queued] : [])));
  const lastReplies = new Map(entries.flatMap(({ type, agent, id }) => (type === 'reply' ? [[agent, id]] : [])));
  const undelivered: EntryOf<'queued'>[] = [];
  const mended: Entry[] = [];
  for (const entry of entries) {
    const parent = mended.at(-1)?.id ?? 0;
    const [lost] = undelivered;
    if (lost && parent + 1 < entry.id && parent < (lastReplies.get(lost.agent) ?? 0) && precedesReply(entry)) {
      const { facts, ...delivered } = lost.input;
      const own = mended.findLast(({ agent }) => agent === lost.agent)?.id ?? null;
      mended.push({
        id: parent + 1,
        parent: own,
        agent: lost.agent,
        at: lost.at,
        type: 'input',
        queued: lost.id,
        input: delivered,
        facts,
      });
      undelivered.shift();
    }
    if (entry.type === 'queued' && !settled.has(entry.id)) undelivered.push(entry);
    mended.push(entry);
  }
  return { entries: mended, missing };
}

/** Input is delivered just before the model is called, and so never among a reply's calls and their results. */
function precedesReply({ type }: Entry): boolean {
  return type !== 'result' && type !== 'started' && type !== 'answer';
}
