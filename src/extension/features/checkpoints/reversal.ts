import type { Refusal } from '../../../protocol/undo';
import { messageOf } from '../../core/errors';
import {
  type ChangeRecord,
  type Content,
  type Delta,
  type Target,
  UNSEEN,
  asFile,
  isUncopied,
  modeOf,
} from '../../core/snapshots';
import { merge } from '../../core/text/hunks';
import type { History } from './file-history';

export interface Reversal {
  targets: Target[];
  refused: Refusal[];
  /** Files that someone else has changed too. */
  yours: string[];
  /** The deltas that it reverses, for their folders. */
  deltas: Delta[];
}

type Step = Delta & { ours: boolean };

const CONFLICT = 'It has since been changed in the same place, so it was left alone.';
const NO_COPY: Record<string, string> = {
  '?ignored': 'It is ignored',
  '?large': 'It is too large',
  '?limit': 'The workspace is past the size that checkpoints cover',
};

/** How to take back what Reins did in these records. With `overwrite`, what others did is taken back too. */
export async function planReversal(history: History, records: ChangeRecord[], overwrite: boolean): Promise<Reversal> {
  const byPath = new Map<string, Step[]>();
  const reversal: Reversal = { targets: [], refused: [], yours: [], deltas: [] };
  for (const { by, deltas } of records) {
    for (const delta of deltas) {
      if (delta.before === UNSEEN) continue;
      const step = {
        path: delta.path,
        before: asFile(delta.before),
        after: asFile(delta.after),
        ours: by !== 'outside',
      };
      if (step.ours || overwrite) reversal.deltas.push(delta);
      if (step.before === step.after) continue;
      if (!byPath.has(step.path)) byPath.set(step.path, []);
      byPath.get(step.path)?.push(step);
    }
  }
  for (const path of [...byPath.keys()].toSorted()) {
    const steps = byPath.get(path) ?? [];
    const from = history.present(path);
    const ours = steps.filter((step) => step.ours);
    const hasCopy = !isUncopied(from) && !isUncopied(steps[0]?.before ?? null);
    if (hasCopy && from !== steps[0]?.before && (ours.length < steps.length || ours.at(-1)?.after !== from)) {
      reversal.yours.push(path);
    }
    const reversed = overwrite && (hasCopy || ours.length) ? steps : ours;
    try {
      const target = reversed.length ? await planFile(history, path, reversed, overwrite) : undefined;
      if (target) reversal.targets.push(target);
    } catch (error) {
      reversal.refused.push({ path, reason: messageOf(error) });
    }
  }
  return reversal;
}

async function planFile(
  history: History,
  path: string,
  steps: Step[],
  overwrite: boolean,
): Promise<Target | undefined> {
  const original = steps[0]?.before ?? null;
  const present = history.present(path);
  const target = async (from: Content): Promise<Target | undefined> => {
    if (from.version === original) return undefined;
    const lacking = [original, from.version].find(isUncopied);
    if (lacking) throw new Error(`${NO_COPY[modeOf(lacking) ?? ''] ?? 'It is unreadable'}, so there is no copy of it.`);
    let to: Content = overwrite ? { version: original } : from;
    if (!overwrite) for (const step of steps.toReversed()) to = await reverse(history, step, to);
    if (to.text === undefined && to.version === from.version) return undefined;
    if (to.text !== undefined || [from, to].some(({ version }) => modeOf(version) === 'buffer')) {
      const [now, then] = await Promise.all([withText(history, path, from), withText(history, path, to)]);
      if (now.text !== undefined && now.text === then.text) return undefined;
      if (then.text === undefined && modeOf(from.version) === 'buffer') {
        throw new Error('It has unsaved changes. Save or revert them first.');
      }
    }
    return { path, from: from.version, to };
  };
  const planned = await target({ version: present });
  const onDisk = history.onDisk(path);
  // A command may have written beneath an unsaved buffer, which never had the change.
  const isBeneath = !planned && onDisk !== present && steps.every(({ after }) => modeOf(after) !== 'buffer');
  return isBeneath ? target({ version: onDisk }) : planned;
}

/** `current` without one step. Whatever else has happened to other lines stays. */
async function reverse(history: History, { path, before, after }: Step, current: Content): Promise<Content> {
  if (current.text === undefined && (current.version === after || current.version === before))
    return { version: before };
  const [base, mine, theirs] = await Promise.all([
    history.content(path, after),
    withText(history, path, current),
    history.content(path, before),
  ]);
  if (base.text === undefined || mine.text === undefined) throw new Error(CONFLICT);
  const modeWasChanged = modeOf(before) !== modeOf(after) && modeOf(after) === modeOf(current.version);
  if (theirs.text === undefined && mine.text === base.text) return { version: before };
  const text = theirs.text === undefined ? undefined : merge(base.text, mine.text, theirs.text);
  if (text === undefined) throw new Error(CONFLICT);
  if (text === theirs.text && modeOf(after) === modeOf(current.version)) return { version: before };
  return { version: modeWasChanged ? before : current.version, text };
}

function withText(history: History, path: string, content: Content): Promise<Content> | Content {
  return content.text === undefined ? history.content(path, content.version) : content;
}
