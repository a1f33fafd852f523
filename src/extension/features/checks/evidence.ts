import { type CheckResult, type Evidence, holdsNow } from '../../../protocol/evidence';
import type { Agent } from '../../core/agent';
import { isInside, shortPath } from '../../core/paths';
import type { Catalog } from './catalog';
import { type Check, type Runnable, keyOf, kindOf } from './check';
import { isNamed } from './failures';
import type { Ledger, Run } from './ledger';
import type { TestWatch } from './test-files';

export function resultOf(check: Runnable & { required?: boolean }, ledger: Ledger, agent: Agent): CheckResult {
  const { roots, conversation } = agent;
  const latest = ledger.latest(check);
  // An earlier task's run on other files says nothing of this one.
  const run = latest && (latest.id > ledger.start || ledger.current(check)) ? latest : undefined;
  // A check reads the disk, so it has not seen an edit that is still in an editor's buffer.
  const buffers = conversation.files.unsaved();
  const unseen = run ? [...ledger.changedSince(run), ...ledger.paths.filter((path) => buffers.has(path))] : [];
  return {
    command: run?.command ?? agent.mask(check.command),
    folder: shortPath(check.folder, roots),
    status: run?.status ?? 'notRun',
    summary: run?.summary,
    changedSince: [...new Set(unseen)].map((path) => shortPath(path, roots)),
    failures: run ? ledger.failuresOf(run).filter(({ name }) => isNamed(name)) : [],
    required: check.required ?? false,
  };
}

/** Runs of other commands than the project's checks, such as of one test, unless a later run outdates them. */
function otherRuns(runs: Run[], checks: Check[], ledger: Ledger): Run[] {
  const expected = new Set(checks.map(keyOf));
  const latest = [...new Map(runs.map((run) => [keyOf(run), run])).values()];
  const current = new Set(latest.filter((run) => ledger.current(run)));
  const outdates = (later: Run, run: Run) =>
    later.id > run.id &&
    kindOf(later.command) === kindOf(run.command) &&
    isInside(run.folder, later.folder) &&
    (!current.has(run) || (expected.has(keyOf(later)) && later.status === 'passed'));
  return latest.filter((run) => !expected.has(keyOf(run)) && ![...current].some((later) => outdates(later, run)));
}

/** Undefined for a task that changed nothing and checked nothing. */
export function evidenceOf(ledger: Ledger, catalog: Catalog, tests: TestWatch, agent: Agent): Evidence | undefined {
  const { paths, work } = ledger;
  const runs = ledger.runs.filter(({ id }) => id > ledger.start);
  const wasRun = new Set(runs.map(keyOf));
  const checks = paths.length
    ? catalog.covering(paths, agent)
    : catalog
        .covering(
          runs.map(({ folder }) => `${folder}/-`),
          agent,
        )
        .filter((check) => check.standing === 'named' || wasRun.has(keyOf(check)));
  const rows = [...checks, ...otherRuns(runs, checks, ledger)].map((check) => ({
    folder: check.folder,
    result: resultOf(check, ledger, agent),
  }));
  if (!rows.length && !paths.length) return undefined;

  const holding = rows.filter(({ result }) => holdsNow(result));
  const isWhole =
    holding.length === rows.length && paths.every((path) => holding.some(({ folder }) => isInside(path, folder)));
  const fails = holding.some(({ result }) => result.status === 'failed');
  const found = checks.filter(({ standing, command }) => standing === 'found' && catalog.isUndecided(command));
  return {
    verdict: fails ? 'failed' : !holding.length ? 'unverified' : isWhole ? 'passed' : 'partial',
    checks: rows.map(({ result }) => result),
    tests: tests.flags(work, agent.roots),
    unconfirmed: paths.length ? [...new Set(found.map(({ command }) => command))] : [],
  };
}
