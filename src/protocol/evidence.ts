// What the log shows of a turn's work, whatever the model says of it.

export interface CheckResult {
  command: string;
  /** Where it runs, from the first root. */
  folder: string;
  /** Of its latest run. */
  status: 'passed' | 'failed' | 'notRun';
  /** "exit 1", "timed out after 300 s", or why it did not run. */
  summary?: string;
  /** Files that changed after it ran. With any, its result says nothing of the files as they are. */
  changedSince: string[];
  /** `old`: it failed before the work too. Absent where no earlier run can tell. */
  failures: { name: string; old?: boolean }[];
  /** A headless run fails unless it passes. */
  required: boolean;
}

export interface TestFlag {
  path: string;
  change: 'edited' | 'deleted' | 'skipped' | 'configured';
  detail?: string;
}

export interface Evidence {
  /** `partial`: what ran passed, but it leaves a check or a changed file out. */
  verdict: 'passed' | 'partial' | 'failed' | 'unverified';
  checks: CheckResult[];
  tests: TestFlag[];
  /** Commands that Reins found, and would run by itself once the person confirms them. */
  unconfirmed: string[];
}

/** A fault that a reviewer found. */
export interface Finding {
  /** Counted through the conversation. */
  id: number;
  path: string;
  line: number;
  text: string;
}

export const VERDICTS: Record<Evidence['verdict'], string> = {
  passed: 'Checks passed',
  partial: 'Partly verified',
  failed: 'Checks failed',
  unverified: 'Not verified',
};

export const TEST_CHANGES: Record<TestFlag['change'], string> = {
  edited: 'Test edited',
  deleted: 'Test deleted',
  skipped: 'Test skipped',
  configured: 'Test setup changed',
};

export function holdsNow({ status, changedSince }: CheckResult): boolean {
  return status !== 'notRun' && !changedSince.length;
}

/** A check's result and the state of the files that it saw, in words. */
export function describeResult({ status, summary, changedSince: { length } }: CheckResult): string {
  const why = summary ? ` (${summary})` : '';
  if (status === 'notRun') return `not run${why}`;
  return `${status}${why} ${length ? `before ${length === 1 ? 'a file' : `${length} files`} changed` : 'on the final files'}`;
}
