import type { Verdicts } from '../../core/gate/draft';
import type { Hunk } from '../../core/text/hunks';

/** One file's changes, as the inline review shows them. It is replaced, never changed. */
export interface Reviewable {
  /** Stays the same while the file is under this review. */
  key: string;
  /** A proposal is accepted or rejected before it is written; changes are kept or undone afterwards. */
  kind: 'proposal' | 'changes';
  path: string;
  title: string;
  before: string;
  hunks: Hunk[];
  verdicts: Verdicts;
  /** Without `hunk`, for the whole file. */
  decide(yes: boolean, hunk?: number): Promise<void>;
}
