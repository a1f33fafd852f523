// What the log says of checks and of the files that they saw.
import type { CheckResult } from '../../../protocol/evidence';
import { textsIn } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import { LEAD } from '../../core/conversation';
import { type Fold, defineFact } from '../../core/log';
import { isByAgent, netChanges } from '../../core/net-changes';
import { isInside } from '../../core/paths';
import { type ChangeRecord, type Delta, changeFact, changeRecords } from '../../core/snapshots';
import { isOwnCall } from '../../core/gate/own-call';
import { type Runnable, keyOf } from './check';

export interface Ran extends Runnable, Pick<CheckResult, 'status' | 'summary'> {
  failures: string[];
}

export interface Run extends Ran {
  /** The entries of its start and of its result. */
  started: number;
  id: number;
  output: string;
  /** The lead's model made the call, so it has the output. */
  seen: boolean;
}

export const ran = defineFact<Ran[]>('checks');

interface Tally {
  runs: Run[];
  /** The entry at which each call with a side effect started. */
  starts: Map<string, number>;
  /** The end of the last task: a turn that the lead's model finished, with no other agent still at work. */
  settled: number;
  /** The latest entry that tells of a side effect. */
  acted: number;
  /** The latest entry that tells of an agent's change, and the end of the last task that had one. */
  changed: number;
  delivered: number;
  replied: boolean;
  working: Set<string>;
}

const tally: Fold<Tally> = {
  initial: () => ({
    runs: [],
    starts: new Map(),
    settled: 0,
    acted: 0,
    changed: 0,
    delivered: 0,
    replied: false,
    working: new Set(),
  }),
  reduce(state, entry) {
    const { id, agent } = entry;
    const change = changeFact.of(entry);
    if (entry.type === 'started') state.starts.set(entry.call, id);
    if (change && isByAgent(change)) state.changed = id;
    if (entry.type === 'started' || ran.of(entry) || state.changed === id) state.acted = id;
    if (entry.type === 'input') state.working.add(agent);
    if (entry.type === 'reply' && agent === LEAD) state.replied = true;
    if (entry.type === 'end') state.working.delete(agent);
    if (entry.type === 'end' && agent === LEAD) {
      if (entry.outcome === 'done' && state.replied && !state.working.size) state.settled = id;
      if (state.settled === id && state.changed > state.delivered) state.delivered = id;
      state.replied = false;
    }
    for (const each of ran.of(entry) ?? []) {
      const { call = '', content = [] } = entry.type === 'result' ? entry : {};
      const output = textsIn(content).join('\n');
      const seen = agent === LEAD && !isOwnCall(call);
      state.runs.push({ ...each, id, started: state.starts.get(call) ?? id, output, seen });
    }
    return state;
  },
};

/** The end of the last task that changed files. A turn that only asks or answers does not move it. */
export const lastDelivery = ({ conversation }: Agent): number => conversation.log.all.fold(tally).delivered;

/** Whether the task has had any side effect. */
export function hasActed({ conversation }: Agent): boolean {
  const { acted, settled } = conversation.log.all.fold(tally);
  return acted > settled;
}

/** A reading of the log as it is now. A task that was stopped, or killed, goes on in the next turn. */
export class Ledger {
  readonly start: number;
  readonly runs: Run[];
  /** The files that the task has left different. */
  readonly work: Delta[];
  readonly #records: ChangeRecord[];
  readonly #firstChange: number;
  readonly #lastEffect: number;

  /** Where changes are not `tracked`, every side effect may have changed anything. */
  constructor(agent: Agent, tracked: boolean) {
    const { all } = agent.conversation.log;
    const { runs, starts, settled } = all.fold(tally);
    const checking = new Set(runs.map(({ started }) => started));
    const unknown = (asOf: number): ChangeRecord => ({
      by: 'agent',
      asOf,
      deltas: [{ path: agent.roots[0], before: '?before', after: `?after:${asOf}` }],
    });
    this.start = settled;
    this.runs = runs;
    const effects = [...starts.values()].filter((id) => !checking.has(id));
    this.#lastEffect = effects.at(-1) ?? 0;
    this.#records = tracked ? withoutByproducts(all.fold(changeRecords), checking, agent) : effects.map(unknown);
    const recent = this.#records.filter(({ asOf }) => asOf > settled);
    this.work = netChanges(recent, isByAgent);
    this.#firstChange = recent.find((each) => isByAgent(each) && netChanges([each]).length)?.asOf ?? Infinity;
  }

  get paths(): string[] {
    return this.work.map(({ path }) => path);
  }

  /** A repair may put a file back as it was, which leaves no work but a failure to clear. */
  get pathsToCheck(): string[] {
    const failed = this.runs.filter(({ id, status }) => id > this.start && status === 'failed');
    return [...new Set([...this.paths, ...failed.flatMap((run) => this.changedSince(run))])];
  }

  latest(check: Runnable, before = Infinity): Run | undefined {
    const key = keyOf(check);
    return this.runs.findLast((run) => run.started < before && run.folder === check.folder && keyOf(run) === key);
  }

  changedSince({ started }: Run, until = Infinity): string[] {
    return netChanges(this.#records.filter(({ asOf }) => asOf > started && asOf < until)).map(({ path }) => path);
  }

  /** Its run on the files as they are. */
  current(check: Runnable): Run | undefined {
    return this.#runAt(check, Infinity);
  }

  /** A failure may also be cured in ways that leave no trace here, such as by installing a package. */
  isDue(check: Runnable): boolean {
    const run = this.current(check);
    return !run || (run.status === 'failed' && run.id < Math.max(this.start, this.#lastEffect));
  }

  /** Its run on the files as the task found them. */
  baseline(check: Runnable): Run | undefined {
    return this.#runAt(check, this.#firstChange);
  }

  /** A run's failures, and for each whether it is older than the task. */
  failuresOf(run: Run): CheckResult['failures'] {
    const baseline = this.work.length ? this.baseline(run) : undefined;
    const before = baseline && new Set(baseline.failures);
    return run.failures.map((name) => ({ name, old: before?.has(name) }));
  }

  #runAt(check: Runnable, moment: number): Run | undefined {
    const run = this.latest(check, moment);
    return run && run.status !== 'notRun' && !this.changedSince(run, moment).length ? run : undefined;
  }
}

/** Leaves out what lies outside the workspace, and what a check created, such as a report, for as long as only checks write it. */
function withoutByproducts(records: ChangeRecord[], checking: Set<number>, { roots }: Agent): ChangeRecord[] {
  const created = new Set<string>();
  return records.map((record) => {
    const byCheck = record.by === 'agent' && checking.has(record.asOf);
    const deltas = record.deltas.filter(({ path, before }) => {
      if (byCheck && before === null) created.add(path);
      return !(byCheck && created.has(path)) && roots.some((root) => isInside(path, root));
    });
    return { ...record, deltas };
  });
}
