// Which failures go back to the agent, and in what words.
import type { Agent } from '../../core/agent';
import { type Fold, defineFact } from '../../core/log';
import { shortPath } from '../../core/paths';
import { requestsSince } from '../../core/requests';
import { clip } from '../../core/text/clip';
import { untrusted } from '../../core/untrusted';
import { type Check, type Kind, kindOf } from './check';
import { excerpt, isNamed, shortName } from './failures';
import type { Ledger, Run } from './ledger';

const MAX_CHECKS_SHOWN = 5;

/** The runs whose failures a round sent back. */
export const sentBack = defineFact<number[]>('repairRound');

/** The rounds since the person last spoke. */
export const rounds: Fold<number[][]> = {
  initial: () => [],
  reduce(all, entry) {
    const runs = sentBack.of(entry);
    return runs ? [...all, runs] : entry.type === 'input' && entry.input.from === 'person' ? [] : all;
  },
};

const SUBJECTS: Record<Kind, string> = {
  lint: 'lint\\w*|warnings',
  types: 'type[- ]?(?:errors?|check\\w*)|tsc|mypy',
  test: 'tests?|specs?|suite|pytest',
};

/** Whether a request reads like "fix the failing tests" or "CI is red". */
function asksToFix(request: string, kind: Kind): boolean {
  const subject = `\\b(?:${SUBJECTS[kind]}|checks|ci|build)\\b`;
  const ways = [
    `\\b(?:fix|repair)(?: (?:the|all|my|our|these|those|this|any|remaining|unit|\\d+))* ${subject}`,
    `\\b(?:failing|failed|broken|red)(?: \\w+)? ${subject}`,
    `${subject}(?: \\w+){0,2} (?:pass\\w*|green|fail\\w*|broken|red)\\b`,
  ];
  return new RegExp(ways.join('|'), 'i').test(request);
}

function mentions(request: string, failure: string): boolean {
  const file = /[\w.-]+\.[a-z]{1,4}(?=::|: | >|$)/.exec(failure)?.[0];
  const isTestFile = file && /test|spec/i.test(file);
  return [shortName(failure), isTestFile ? file : ''].some((name) => name.length > 5 && request.includes(name));
}

export interface Fault {
  run: Run;
  /** New failures, and the old ones that the task is about. */
  wanted: string[];
  /** No run on the earlier files tells which of them are new. */
  unsure: boolean;
}

export function faultsOf(checks: Check[], ledger: Ledger, agent: Agent): Fault[] {
  const request = requestsSince(agent, ledger.start).join('\n');
  return checks.flatMap((check) => {
    const run = ledger.current(check);
    if (run?.status !== 'failed') return [];
    const failures = ledger.failuresOf(run);
    const named = new Set(run.failures.filter((name) => mentions(request, name)));
    const all = check.standing === 'named' || (!named.size && asksToFix(request, kindOf(check.command) ?? 'test'));
    const wanted = failures.filter(({ name, old }) => !old || all || named.has(name)).map(({ name }) => name);
    return wanted.length ? { run, wanted, unsure: !all && failures.some(({ old }) => old === undefined) } : [];
  });
}

export function describeFaults(faults: Fault[], { roots }: Agent): string {
  const parts = faults.slice(0, MAX_CHECKS_SHOWN).map(({ run, wanted, unsure }) => {
    const ours = new Set(wanted);
    const others = run.failures.filter((name) => !ours.has(name));
    const heading = [
      `It failed (${run.summary})${run.folder === roots[0] ? '' : ` in ${shortPath(run.folder, roots)}`}.`,
      others.length > 0 && `Left out: ${others.length} that failed before your work.`,
      unsure && 'Some may have failed before your work.',
    ];
    const names = clip(wanted.filter(isNamed).join('\n'), 1000);
    const output = run.seen ? '' : excerpt(run.output, wanted, others);
    return untrusted(run.command, [heading.filter(Boolean).join(' '), names, output].filter(Boolean).join('\n\n'));
  });
  const more = faults.length - parts.length;
  return [...parts, ...(more ? [`${more} more checks failed.`] : [])].join('\n');
}
