import { type Evidence, TEST_CHANGES, VERDICTS, describeResult } from '../../protocol/evidence';
import { type Roots, shortPath } from './paths';

/** The card as plain text. */
export function describeEvidence({ verdict, checks, tests }: Evidence, roots: Roots): string {
  return [
    VERDICTS[verdict],
    ...checks.map(
      (check) => `${check.command}${check.folder === '.' ? '' : ` in ${check.folder}`}: ${describeResult(check)}`,
    ),
    ...tests.map(({ path, change }) => `${TEST_CHANGES[change]}: ${shortPath(path, roots)}`),
  ].join('\n  ');
}
