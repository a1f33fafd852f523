// Only the person's own sentences are ever saved. The model picks and labels them, and writes none, so nothing that it
// has read in a file, a page or a result can become a memory.
import * as z from 'zod/mini';
import type { Entry } from '../../../protocol/entries';
import { type Reply, textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import type { ModelRequest } from '../../core/model';
import { scheduled } from '../../core/schedules';
import { clip } from '../../core/text/clip';
import task from './extract.md';
import { type Draft, MAX_NOTE_LENGTH, type Note } from './notes';
import { select } from './select';

const MOST_PER_TURN = 5;
const MAX_WORDS_LENGTH = 8000;

const CLAUSE = String.raw`(?:^|[.!?:;,\n-]\s*|\b(?:we|i|you|should|must|please|and|but)\s+)`;
const LASTING = new RegExp(
  [
    String.raw`\b(?:remember|keep in mind|don['’]?t forget|from now on|going forward|in (?:the )?future|next time|every time you|whenever you)\b`,
    String.raw`\b(?:i|we)(?:['’]d| would)? (?:prefer|rather|hate|dislike|(?:do not|don['’]?t) (?:like|use))\b`,
    String.raw`\b(?:we (?:only )?use|we['’]ve (?:moved|switched)|our (?:convention|policy|rule|team)|i told you|that['’]?s wrong|fyi|for the record)\b`,
    String.raw`${CLAUSE}(?:always|never|don['’]?t ever|stop \w+ing)\b`,
    String.raw`^(?:no|nope|actually|wrong)[,.!] .{15}`,
    String.raw`\b(?:merk dir|ab jetzt|recuerda|de ahora en adelante|souviens-toi|désormais|lembre-se|ricorda)`,
    'запомни|记住|記住|以后|覚えて|今後|기억해|앞으로',
  ].join('|'),
  'im',
);

const SECRET =
  /\[secret hidden|\b(?:pass(?:word|phrase|wd)|secret|token|api[ _-]?key|pin)\b[^.\n]{0,40}?(?:\bis\b|[=:])\s*(?!(?:in|at|on|not|kept|stored|set|read)\b)\S/i;

export const holdsSecret = (text: string, agent: Agent) => agent.mask(text) !== text || SECRET.test(text);

/** What the person typed since the last turn ended. Attachments, expanded commands and schedules are not their words. */
export function wordsOfTurn(entries: Entry[], endId: number): string {
  const began = entries.findLastIndex(({ type, id }) => type === 'end' && id < endId);
  const said = entries.slice(began + 1).flatMap((entry) => {
    if (entry.type === 'input' && entry.input.from === 'person' && !scheduled.of(entry))
      return entry.input.shown?.text.replace(/^\/\S+/, '') ?? [];
    return (
      (entry.type === 'answer' && entry.by === 'person' && entry.answer.kind === 'reject' && entry.answer.note) || []
    );
  });
  // Fenced and quoted text is someone else's.
  return clip(
    said
      .join('\n')
      .replaceAll(/```.*?(```|$)/gs, '')
      .replaceAll(/^>.*/gm, ''),
    MAX_WORDS_LENGTH,
    '',
  ).trim();
}

export const mayTeach = (words: string) => LASTING.test(words);

/** The whole sentences that a quote lies in, so that none loses its "never". */
function sentencesAround(quote: string, words: string): string | undefined {
  const start = quote.trim().length < 4 ? -1 : words.indexOf(quote.trim());
  if (start < 0) return undefined;
  const end = start + quote.trim().length;
  const breaks = [0, ...[...words.matchAll(/[.!?]\s+|[。！？\n]/g)].map(({ index, 0: mark }) => index + mark.length)];
  return words
    .slice(
      breaks.findLast((at) => at <= start),
      breaks.find((at) => at >= end),
    )
    .trim();
}

const strings = z.catch(z.array(z.string()), []);
const Choice = z.object({
  quote: z.string(),
  scope: z.catch(z.enum(['project', 'personal']), 'project'),
  always: z.catch(z.boolean(), false),
  keywords: strings,
  replaces: strings,
});

/** The items of the JSON list in a reply that have this shape. */
export function listIn<T>({ content }: Reply, shape: z.ZodMiniType<T>): T[] {
  const text = textsIn(content).join('');
  const items: unknown[] = JSON.parse(/\[.*\]/s.exec(text)?.[0] ?? '[]');
  return items.flatMap((item) => z.safeParse(shape, item).data ?? []);
}

export interface Lesson extends Draft {
  scope: 'project' | 'personal';
  replaces: string[];
}

/** Asks at the end of `request`, the conversation as it was sent, so that the cache pays for nearly all of it. */
export async function extract(
  words: string,
  notes: Note[],
  request: ModelRequest,
  agent: Agent,
  signal: AbortSignal,
): Promise<Lesson[]> {
  const related = select(words, notes);
  const saved = related.map(({ id, text }) => `${id}: ${clip(text, 300)}`).join('\n');
  const text = agent.mask(`<reins>${task.trim()}</reins>\n<words>\n${words}\n</words>\n<saved>\n${saved}\n</saved>`);
  const messages = [...request.messages, { role: 'user' as const, content: [{ type: 'text' as const, text }] }];
  const reply = await agent.aside('memory', { ...request, messages, maxTokens: 4000 }, signal, { optional: true });
  return listIn(reply, Choice)
    .slice(0, MOST_PER_TURN)
    .flatMap(({ quote, replaces, keywords, ...labels }) => {
      const own = sentencesAround(quote, words);
      if (!own || own.length > MAX_NOTE_LENGTH || holdsSecret(own, agent)) return [];
      return {
        ...labels,
        text: own,
        keywords: keywords.filter((word) => !holdsSecret(word, agent)),
        replaces: replaces.filter((id) => related.some((note) => note.id === id)),
      };
    });
}
