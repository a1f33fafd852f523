import { createHash } from 'node:crypto';
import type { ChangedFile } from '../../../protocol/undo';
import type { Log } from '../../core/log';
import { type FileHistory, type Version, modeOf } from '../../core/snapshots';
import type { Hunk } from '../../core/text/hunks';
import { lineCounts } from '../../core/text/preview';
import { type Pending, afterOthers, isBinary, replay, steps } from './pending';
import { baselineOf, hunksOf, turnsOf } from './weave';

export interface FileReview extends ChangedFile {
  /** Changes whenever anything else here does. */
  revision: string;
  /** The present without the unreviewed changes. Both are null for a missing file, and for a binary one. */
  baseline: string | null;
  present: string | null;
  /** From `baseline` to `present`. None when only the mode or the encoding changed, or an empty file came or went. */
  hunks: Hunk[];
}

export interface Reviewed {
  pending: Pending;
  review: FileReview;
}

interface Replayed {
  count: number;
  takenBack: number;
  pending: Promise<Pending | undefined>;
  /** With the file as it was last found. */
  latest?: { present: Version; reviewed: Promise<Reviewed | undefined> };
}

/** Works out reviews when they are asked for, from where each last stopped. A run that nobody watches pays nothing. */
export class Reviews {
  readonly #log: Log;
  readonly #history: FileHistory;
  readonly #replayed = new Map<string, Replayed>();

  constructor(log: Log, history: FileHistory) {
    this.#log = log;
    this.#history = history;
  }

  /** Every file that may have something to review. */
  get paths(): string[] {
    return [...this.#log.all.fold(steps).byPath.keys()].toSorted();
  }

  async of(path: string): Promise<Reviewed | undefined> {
    const replayed = this.#replay(path);
    try {
      const pending = await replayed?.pending;
      if (!replayed || !pending) return undefined;
      const present = this.#history.present(path);
      if (replayed.latest?.present !== present)
        replayed.latest = { present, reviewed: this.#review(path, pending, present) };
      return await replayed.latest.reviewed;
    } catch (error) {
      this.#replayed.delete(path);
      throw error;
    }
  }

  #replay(path: string): Replayed | undefined {
    const { byPath, takenBack } = this.#log.all.fold(steps);
    const all = byPath.get(path);
    if (!all) return undefined;
    let last = this.#replayed.get(path);
    if (last?.takenBack !== takenBack.size) last = undefined;
    if (last?.count === all.length) return last;
    const fresh = all.slice(last?.count).filter(({ id }) => !takenBack.has(id));
    const pending = Promise.resolve(last?.pending).then((from) => replay(this.#history, path, from, fresh));
    const replayed = { count: all.length, takenBack: takenBack.size, pending };
    this.#replayed.set(path, replayed);
    return replayed;
  }

  async #review(path: string, logged: Pending, present: Version): Promise<Reviewed | undefined> {
    const pending =
      present === logged.tip.version ? logged : afterOthers(logged, await this.#history.content(path, present));
    const review = pending && reviewOf(path, pending);
    return review && { pending, review };
  }
}

function reviewOf(path: string, pending: Pending): FileReview | undefined {
  const { base, tip, lines } = pending;
  const binary = isBinary(pending);
  const hunks = binary ? [] : hunksOf(lines);
  const baseline = baselineOf(lines);
  const isComparable =
    baseline === (base.text ?? '') && [base, tip].every(({ version }) => modeOf(version) !== 'buffer');
  if (!hunks.length && !(base.version !== tip.version && (binary || isComparable))) return undefined;
  const created = base.version === null && !baseline;
  return {
    path,
    status: tip.version === null ? 'deleted' : created ? 'created' : 'changed',
    ...lineCounts(hunks),
    binary,
    turns: hunks.length ? turnsOf(lines) : pending.turns,
    revision: createHash('sha1')
      .update(JSON.stringify([base.version, tip.text ?? tip.version, hunks]))
      .digest('hex'),
    baseline: binary || created ? null : baseline,
    present: binary ? null : (tip.text ?? null),
    hunks,
  };
}
