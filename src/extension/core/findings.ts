import type { Finding } from '../../protocol/evidence';
import { type Fold, defineFact } from './log';
import { type Roots, shortPath } from './paths';

/** A review's findings, which replace those of the review before. */
export const found = defineFact<Finding[]>('findings');
/** Findings that the person has dismissed, or sent to be fixed. */
export const settled = defineFact<number[]>('findingsSettled');

export const openFindings: Fold<Finding[]> = {
  initial: () => [],
  reduce(open, entry) {
    const closed = settled.of(entry);
    return found.of(entry) ?? (closed ? open.filter(({ id }) => !closed.includes(id)) : open);
  },
};

export function describeFinding({ path, line, text }: Finding, roots: Roots): string {
  return `${shortPath(path, roots)}:${line}: ${text}`;
}
