import type { Changes } from '../../view/review-layout';

/** One file's changes, as the inline review shows them. It is replaced, never changed. */
export interface Reviewable extends Changes {
  /** Stays the same while the file is under this review. It starts with the conversation's id and a colon. */
  key: string;
  path: string;
  /** Without `hunk`, for the whole file. */
  decide(yes: boolean, hunk?: number): Promise<void>;
}
