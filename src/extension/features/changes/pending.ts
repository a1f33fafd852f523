// What is left to review of one file, replayed from the log's change records.
import type { Fold } from '../../core/log';
import {
  type ChangeRecord,
  type Content,
  type Delta,
  type FileHistory,
  UNSEEN,
  type Version,
  asFile,
  blobOf,
  changeFact,
  isUncopied,
  modeOf,
} from '../../core/snapshots';
import { type Line, edit, hunksOf, presentOf, settleTurns, weaveOf } from './weave';

export interface Pending {
  /** The file before the agent first changed it. The lines say how the baseline has moved on since. */
  base: Content;
  tip: Content;
  lines: Line[];
  /** For changes that no line shows. */
  turns: number[];
}

interface Step extends Pick<ChangeRecord, 'by' | 'message'> {
  id: number;
  delta?: Delta;
  review?: string | null;
}

export interface Steps {
  /** Only for files that the agent has changed unreviewed. */
  byPath: Map<string, Step[]>;
  takenBack: Set<number>;
}

/** Others' changes need no step: each shows as a gap between one step's `after` and the next one's `before`. */
export const steps: Fold<Steps> = {
  initial: () => ({ byPath: new Map(), takenBack: new Set() }),
  reduce(state, entry) {
    const record = changeFact.of(entry);
    if (!record) return state;
    const { by, message, deltas, reviews } = record;
    const add = (path: string, more: Partial<Step>) =>
      state.byPath.get(path)?.push({ id: entry.id, by, message, ...more });
    if (by === 'takeBack' && record.entry) state.takenBack.add(record.entry);
    for (const [path, review] of Object.entries(reviews ?? {})) add(path, { review });
    for (const { path, before, after } of by === 'agent' || by === 'restore' ? deltas : []) {
      if (before === UNSEEN || asFile(before) === asFile(after)) continue;
      if (by === 'agent' && !state.byPath.has(path)) state.byPath.set(path, []);
      add(path, { delta: { path, before: asFile(before), after: asFile(after) } });
    }
    return state;
  },
};

export const isOpaque = ({ version, text }: Content): boolean => version !== null && text === undefined;
export const isBinary = ({ base, tip }: Pending): boolean => isOpaque(base) || isOpaque(tip);

/** The review once someone else has made the file `now`. What they changed is theirs, and is not shown or undone. */
export function afterOthers(pending: Pending, now: Content): Pending | undefined {
  const { base, tip } = pending;
  if (now.version === tip.version) return pending;
  if (now.text === undefined || tip.text === undefined || isOpaque(base)) return undefined;
  const lines = now.text === tip.text ? pending.lines : edit(pending.lines, now.text);
  if (!hunksOf(lines).length) return undefined;
  const modes = [base, tip, now].map(({ version }) => modeOf(version) ?? '');
  const theirMode = modes.every((mode) => /^\d+$/.test(mode)) && modes[1] !== modes[2];
  const version = theirMode ? `${modes[2]}:${blobOf(base.version)}` : base.version;
  return { ...pending, base: { ...base, version }, tip: now, lines };
}

/** A tip whose text is known and whose bytes are not, yet. */
export function withLines(pending: Pending, lines: Line[]): Pending {
  const text = presentOf(lines);
  return { ...pending, lines, tip: text === (pending.tip.text ?? '') ? pending.tip : { version: 'buffer:', text } };
}

interface Stored extends Pick<Pending, 'lines' | 'turns'> {
  base: Version;
  tip: Version;
}

export function storedForm({ base, tip, lines, turns }: Pending): string {
  return JSON.stringify({ base: base.version, tip: tip.version, lines, turns } satisfies Stored);
}

export async function replay(
  history: FileHistory,
  path: string,
  from: Pending | undefined,
  some: Step[],
): Promise<Pending | undefined> {
  // A Keep or Undo says all that was left, so nothing before it matters.
  const start = Math.max(
    0,
    some.findLastIndex(({ review }) => review !== undefined),
  );
  let pending = from;
  const read = (version: Version) =>
    pending && version === pending.tip.version ? pending.tip : history.content(path, version);
  for (const { by, message = 0, delta, review } of some.slice(start)) {
    if (!delta) {
      pending = review ? await load(history, path, review) : undefined;
    } else if (isUncopied(delta.before) || isUncopied(delta.after)) {
      pending = undefined;
    } else if (by === 'agent') {
      const [before, tip] = await Promise.all([read(delta.before), read(delta.after)]);
      const { base, lines, turns } = (pending && afterOthers(pending, before)) ?? {
        base: before,
        lines: weaveOf(before.text ?? ''),
        turns: [],
      };
      pending = { base, tip, lines: edit(lines, tip.text ?? '', message), turns: [...new Set([...turns, message])] };
    } else if (pending) {
      pending = afterOthers(pending, await read(delta.before));
      pending &&= afterRestore(pending, message, await read(delta.after));
    }
  }
  return pending;
}

/** The changes of earlier turns are still to be reviewed. */
function afterRestore(pending: Pending, message: number, now: Content): Pending | undefined {
  const turns = pending.turns.filter((turn) => turn < message);
  if (!turns.length) return undefined;
  const lines = settleTurns(pending.lines, (turn) => turn >= message, 'undo');
  if (presentOf(lines) === (now.text ?? '')) return { ...pending, lines, turns, tip: now };
  return afterOthers({ ...withLines(pending, lines), turns }, now);
}

async function load(history: FileHistory, path: string, blob: string): Promise<Pending> {
  const { base, tip, lines, turns } = JSON.parse(await history.load(path, blob)) as Stored;
  const text = tip === null ? undefined : presentOf(lines);
  return { base: await history.content(path, base), tip: { version: tip, text }, lines, turns };
}
