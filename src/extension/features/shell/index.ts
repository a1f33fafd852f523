import type { PageItem } from '../../../protocol/pages';
import type { Agent } from '../../core/agent';
import type { Feature } from '../../core/feature';
import { defineFact } from '../../core/log';
import type { Terminal } from '../../core/ports';
import { bashTool } from './bash';
import { type ShowOutput, jobCommands, jobItems, stopJob } from './job-controls';
import { jobTool } from './job-tool';
import { Jobs } from './jobs';
import sandboxNote from './sandbox.md';
import type { SandboxState } from './sandbox-status';
import { shellNote } from './windows';
import type { Services } from './workspace';
import { Workspaces } from './workspaces';

/** Long enough for the request to have gone out, and far shorter than any model takes to answer. */
const WARM_UP_DELAY_MS = 150;

/** Why there is no sandbox, as last told. */
const told = defineFact<string>('noSandbox');

export interface ShellFeature extends Feature {
  /** Tries the sandbox afresh. */
  probe(agent: Agent): Promise<SandboxState>;
  release(agent: Agent): Promise<void>;
  jobs: { busy(): boolean; items(): PageItem[]; stopAll(): Promise<unknown> };
}

export function shellFeature(
  services: Services,
  { terminal, showOutput }: { terminal?: Terminal; showOutput?: ShowOutput },
  endAll: () => Promise<void>,
): ShellFeature {
  const jobs = new Jobs();
  const deferred = [jobTool(jobs)];
  const needTyping = new Set<string>();
  const workspaces = new Workspaces(services);
  const isWanted = (agent: Agent) => services.policy.confinement(agent).enabled;

  return {
    tools: [bashTool({ services, jobs, terminal, needTyping, workspaces })],
    deferred: () => deferred,
    commands: () => jobCommands(jobs, showOutput),
    jobs: {
      busy: () => jobs.busy,
      items: () => jobItems(jobs, showOutput !== undefined),
      stopAll: () => Promise.all(jobs.all.map(stopJob)),
    },
    probe: (agent) => workspaces.of(agent).state({ again: true }),
    async release(agent) {
      await jobs.release(agent);
      await workspaces.release(agent);
    },
    prompt(agent) {
      if (services.isRemote()) return undefined;
      if (process.platform === 'win32') return shellNote(services.shell.kind);
      return isWanted(agent) && !services.sandboxes.missing(agent) ? sandboxNote : undefined;
    },
    beforeStep(agent) {
      workspaces.vouch(agent);
      workspaces.inspect();
    },
    async aroundModel(next, agent) {
      if (workspaces.has(agent) || !agent.offers('Bash')) return next();
      const timer = setTimeout(
        () =>
          void workspaces
            .of(agent)
            .state()
            .catch(() => undefined),
        WARM_UP_DELAY_MS,
      );
      return next().finally(() => clearTimeout(timer));
    },
    judge({ call, effects }, agent) {
      const [effect] = effects;
      // The settings are about to be read. Search hits, which have no id, are too many to inspect for.
      if (call.id) workspaces.inspect();
      if (effect?.kind !== 'exec') return undefined;
      const { state } = services.status;
      if (state && !state.on && isWanted(agent) && agent.fold(told.latest) !== state.detail) {
        agent.record({ type: 'notice', notice: { level: 'warning', text: state.detail } }, told.with(state.detail));
        agent.tell('There is no sandbox here, so commands run with all of the user’s rights.');
      }
      return needTyping.has(effect.command)
        ? { verdict: 'ask', by: 'default', reason: 'It needs you to type.' }
        : undefined;
    },
    beforeRun({ effects }, agent) {
      const written = effects.flatMap((effect) => (effect.kind === 'write' ? [effect.path] : []));
      if (written.length) workspaces.excuse(agent, written);
    },
    afterRun(outcome, _action, agent) {
      workspaces.vouch(agent);
      return outcome;
    },
    restate(agent) {
      const text = jobs.listing(agent);
      return text ? [{ type: 'text', text }] : [];
    },
    busy: () => jobs.busy,
    async dispose() {
      await workspaces.dispose();
      await endAll();
    },
  };
}
