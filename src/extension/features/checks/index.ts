import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import type { Asking } from '../../core/gate/own-call';
import { othersWork } from '../../core/others';
import { locate } from '../../core/paths';
import { type FileHistory, changeRecords } from '../../core/snapshots';
import type { Evidence } from '../../../protocol/evidence';
import { Catalog, type Sources } from './catalog';
import { type Check, keyOf } from './check';
import { checksCommand } from './command';
import { evidenceOf } from './evidence';
import { excerpt } from './failures';
import { Ledger, type Run, hasActed } from './ledger';
import { describeFaults, faultsOf, rounds, sentBack } from './repair';
import repair from './repair.md';
import { Runner, sharesWorkspace } from './runner';
import { TestWatch } from './test-files';

interface Collaborators extends Sources {
  history: () => FileHistory;
  workingFolder: (agent: Agent) => string;
}

export interface Checks extends Feature {
  evidence: (agent: Agent) => Evidence | undefined;
  /** Runs a command in the first root, unless it has passed on the same files in this task. `output` is in short form. */
  verify: (
    command: string,
    asking: Asking,
    agent: Agent,
    signal: AbortSignal,
  ) => Promise<Pick<Run, 'status' | 'summary' | 'output'>>;
}

/** Runs the project's own checks on the agent's work, sends failures back, and ends each turn with the evidence. */
export function checksFeature({ history, workingFolder, ...sources }: Collaborators): Checks {
  const catalog = new Catalog(sources);
  const runner = new Runner(catalog, workingFolder);
  const tests = new TestWatch(history);
  /** By task and check, so that agents who start editing together wait for one run. */
  const baselines = new Map<string, Promise<unknown>>();
  let tracked = true;
  /** How many change records there were after the lead's last step. */
  let changesSeen = 0;

  const read = (agent: Agent) => new Ledger(agent, tracked);
  const chosen = (paths: string[], agent: Agent) =>
    catalog.armed && agent.choices.mode !== 'plan'
      ? catalog.covering(paths, agent).filter(({ standing }) => standing !== 'found')
      : [];

  /** Waits until the log has what the last command changed. */
  async function settle(agent: Agent): Promise<Ledger> {
    tracked = await history()
      .exclusively([], async () => true)
      .catch(() => false);
    return read(agent);
  }

  async function runDue(checks: Check[], agent: Agent, signal: AbortSignal, always = false): Promise<Ledger> {
    let ledger = await settle(agent);
    for (const check of checks) {
      if (!always && !ledger.isDue(check)) continue;
      await runner.run(check, agent, signal);
      ledger = await settle(agent);
    }
    return ledger;
  }

  async function findFaults(agent: Agent, signal: AbortSignal) {
    const checks = chosen((await settle(agent)).pathsToCheck, agent);
    const ledger = await runDue(checks, agent, signal);
    await tests.study(ledger.work, agent.roots);
    return faultsOf(checks, ledger, agent);
  }

  const say = (heading: string, details: string) => [
    { type: 'text' as const, text: `<reins>${heading}</reins>\n${details}` },
  ];
  const evidence = (agent: Agent) => evidenceOf(read(agent), catalog, tests, agent);
  const isIdle = (agent: Agent) => !sources.named.length && !hasActed(agent);

  return {
    evidence,
    async verify(command, asking, agent, signal) {
      const check = { command, folder: agent.roots[0] };
      const ledger = await settle(agent);
      const known = ledger.current(check);
      if (known?.status !== 'passed' || known.id < ledger.start) await runner.run(check, agent, signal, asking);
      const run = (await settle(agent)).latest({ ...check, command: agent.mask(command) });
      return {
        status: run?.status ?? 'notRun',
        summary: run?.summary,
        output: run ? excerpt(run.output, run.failures, []) : '',
      };
    },
    commands: () => [checksCommand({ catalog, read, run: (...args) => runDue(...args, true) })],

    /** Before a task's first edit, learns what fails already. */
    async admitCall(call, agent, signal) {
      const { file_path, notebook_path = file_path } = Object(call.input);
      const isEdit = typeof notebook_path === 'string' && agent.tool(call.name)?.edits?.(call.input);
      if (!isEdit || !sharesWorkspace(agent) || !catalog.armed || !catalog.options.baseline) return call;
      const ledger = await settle(agent);
      if (ledger.work.length) return call;
      for (const check of chosen([locate(notebook_path, agent.roots[0]).path], agent)) {
        if (check.standing === 'named' || ledger.current(check)) continue;
        const key = `${ledger.start}\n${keyOf(check)}`;
        if (!baselines.has(key))
          baselines.set(
            key,
            runDue([check], agent, signal).catch(() => baselines.delete(key)),
          );
        await baselines.get(key);
      }
      return call;
    },
    afterRun: (outcome, action, agent, signal) => (signal.aborted ? outcome : runner.observe(outcome, action, agent)),

    async afterStep({ stop }, agent, signal) {
      if (agent.parent || stop !== 'tool_use' || isIdle(agent) || othersWork(agent)) return;
      if (!catalog.armed || catalog.options.when !== 'change') return;
      await settle(agent);
      const changes = () => agent.conversation.log.all.fold(changeRecords).length;
      if (changes() === changesSeen) return;
      const since = agent.conversation.log.all.entries.at(-1)?.id ?? 0;
      const faults = (await findFaults(agent, signal)).filter(({ run }) => run.id > since);
      changesSeen = changes();
      if (!faults.length) return;
      const content = say('Checks ran after your change.', describeFaults(faults, agent));
      agent.post({ from: 'reins', content, quiet: true });
    },

    async beforeStop(agent, signal) {
      if (agent.parent || isIdle(agent) || othersWork(agent)) return;
      catalog.reportProblems(agent);
      const faults = await findFaults(agent, signal);
      const past = agent.fold(rounds);
      // An agent that has heard of a failure and changed nothing has had its say.
      const isNews = faults.some(({ run }) => !past.flat().includes(run.id));
      if (!isNews || past.length >= catalog.options.rounds) return;
      const heading = `${repair.trim()} This is round ${past.length + 1} of ${catalog.options.rounds}.`;
      const facts = sentBack.with(faults.map(({ run }) => run.id));
      agent.post({ from: 'reins', content: say(heading, describeFaults(faults, agent)), facts });
    },

    recap: (agent) => (agent.parent || isIdle(agent) || othersWork(agent) ? {} : { evidence: evidence(agent) }),
  };
}
