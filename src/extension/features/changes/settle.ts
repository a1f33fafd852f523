import type { ChangeScope } from '../../../protocol/undo';
import type { Content } from '../../core/snapshots';
import { type Pending, isOpaque, withLines } from './pending';
import type { Reviewed } from './reviews';
import { type Verdict, baselineOf, hunksOf, isBuiltOn, settleHunks, settleTurns } from './weave';

export const STALE = 'Its changes are no longer as they were shown. Look at them again.';

export interface Settlement {
  /** What is left to review. */
  left?: Pending;
  /** What an Undo makes of the file. */
  to: Content;
}

/** Undefined when the scope covers nothing in this file. Throws the reason for a refusal. */
export function settle({ pending, review }: Reviewed, scope: ChangeScope, verdict: Verdict): Settlement | undefined {
  if ('revision' in scope && scope.revision !== undefined && scope.revision !== review.revision) throw new Error(STALE);
  let lines;
  if (scope.kind === 'hunks') {
    if (!scope.hunks.every((index) => review.hunks[index])) throw new Error(STALE);
    if (!scope.hunks.length) return undefined;
    lines = settleHunks(pending.lines, new Set(scope.hunks), verdict);
  } else if (scope.kind === 'turn') {
    if (!review.turns.includes(scope.message)) return undefined;
    if (review.turns.length > 1) {
      if (!review.hunks.length) throw new Error('Other turns changed it too, and it can only be settled as a whole.');
      if (verdict === 'undo' && isBuiltOn(pending.lines, scope.message)) {
        throw new Error('A later turn changed the same lines. Undo that one first.');
      }
      lines = settleTurns(pending.lines, (turn) => turn === scope.message, verdict);
    }
  }
  if (!lines) return { to: baselineContent(pending) };
  if (!hunksOf(lines).length) return { to: baselineContent({ ...pending, lines }) };
  const left = withLines(pending, lines);
  return { left, to: { version: pending.tip.version ?? pending.base.version, text: left.tip.text ?? '' } };
}

/** The original bytes, unless the baseline has moved on. */
function baselineContent({ base, tip, lines }: Pending): Content {
  const text = baselineOf(lines);
  if (isOpaque(base) || text === (base.text ?? '')) return { version: base.version };
  return { version: base.version ?? tip.version, text };
}
