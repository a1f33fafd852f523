// Which memories bear on a request. It goes by words, so it costs no call and no time.
import { clip } from '../../core/text/clip';
import { type Note, newestFirst } from './notes';

/** In characters. */
const ROOM = { always: 6000, relevant: 6000, note: 3000 };
const MOST_RELEVANT = 5;

const COMMON = new Set(
  `a about add after again all also always an and any are as at be been before but by can code could did do does don
  file files for from get had has have here how if in into is it its just let like make me more my need never new no not
  now of on one only or our out please project remember should so some than that the their them then there these they
  this to up us use used uses using want was we were what when where which who why will with would you your`.split(
    /\s+/,
  ),
);
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;

function termsOf(text: string): Set<string> {
  const words =
    text
      .replaceAll(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')
      .toLowerCase()
      .match(/[\p{L}\p{M}\p{N}]{2,}/gu) ?? [];
  return new Set(
    words.flatMap((word) => {
      if (UNSPACED.test(word)) return Array.from({ length: word.length - 1 }, (_, at) => word.slice(at, at + 2));
      return COMMON.has(word) ? [] : word.replace(/(?<=.{3})(ments?|ions?|ing|e[ds]?|s)$/, '').replace(/(.)\1$/, '$1');
    }),
  );
}

/** A word counts for more the fewer notes have it. */
function relevant(request: string, notes: Note[]): Note[] {
  const wanted = termsOf(clip(request, 20_000));
  const shared = notes.map(({ text, keywords }) =>
    [...termsOf(`${text} ${keywords.join(' ')}`)].filter((term) => wanted.has(term)),
  );
  const having = new Map<string, number>();
  for (const term of shared.flat()) having.set(term, (having.get(term) ?? 0) + 1);
  const weight = (term: string) => Math.log(1 + notes.length / (having.get(term) ?? 1));
  const scored = notes.map((note, at) => ({
    note,
    score: (shared[at] ?? []).reduce((sum, term) => sum + weight(term), 0),
  }));
  const best = Math.max(...scored.map(({ score }) => score));
  return scored
    .filter(({ score }) => score > 0 && score >= best / 3)
    .toSorted((a, b) => b.score - a.score)
    .slice(0, MOST_RELEVANT)
    .map(({ note }) => note);
}

export const textFor = ({ text }: Note) => clip(text, ROOM.note);

function within(room: number, notes: Note[]): Note[] {
  return notes.filter((note) => (room -= textFor(note).length) >= 0);
}

export function select(request: string, notes: Note[]): Note[] {
  const standing = within(ROOM.always, newestFirst(notes.filter(({ always }) => always)));
  const others = newestFirst(notes.filter((note) => !standing.includes(note)));
  return [...standing, ...within(ROOM.relevant, relevant(request, others))];
}
