import { join } from 'node:path';
import { findTools } from '../adapters/sandbox/requirements';
import { Sandbox } from '../adapters/sandbox/sandbox';
import { Custodian } from '../adapters/shell/custodian';
import { DirectShell } from '../adapters/shell/direct-shell';
import { commandEnvironment, variablesIn } from '../adapters/shell/environment';
import { findShell } from '../adapters/shell/find-shell';
import { runDirect } from '../adapters/shell/run-direct';
import { projectFolder } from '../adapters/store/project';
import type { Agent } from '../core/agent';
import type { RunDirect } from '../core/direct';
import { messageOf } from '../core/errors';
import type { Feature } from '../core/feature';
import type { CommandPolicy } from '../core/policy';
import type { Settings } from '../core/settings';
import { type ShellFeature, shellFeature } from '../features/shell';
import type { Sandboxes } from '../features/shell/ports';
import { type SandboxState, SandboxStatus } from '../features/shell/sandbox-status';
import type { Host } from '../host';
import type { Remote } from './remote';

export interface Commands {
  features: Feature[];
  direct: RunDirect;
  /** Adds variables to every later command of this conversation. */
  export(variables: Record<string, string>): void;
  /** Ends the jobs of an agent that has finished for good, and its sandbox if no other agent has its roots. */
  release(agent: Agent): Promise<void>;
  jobs: ShellFeature['jobs'];
  sandbox: {
    /** Null until a sandbox has been tried. */
    readonly state: SandboxState | null;
    /** Tries to start one now, also after an earlier failure. */
    probe(): Promise<SandboxState>;
    /** Returns a function that stops the listening. */
    onChange(listener: (state: SandboxState) => void): () => void;
  };
}

export function composeCommands(host: Host, policy: CommandPolicy, settings: Settings, remote: Remote): Commands {
  const { home: store, userHome, dist } = host;
  const program = findShell(process.env);
  const custodian = new Custodian(store);
  const exported: Record<string, string> = {};
  const environment = async () =>
    commandEnvironment(
      { ...(await host.environment()), ...variablesIn(settings.files(), host.trusted()), ...exported },
      host.credentials(),
    );
  const direct = new DirectShell(program, environment, custodian);
  const shell = { kind: program.kind, environment, start: direct.start.bind(direct) };
  const cache = join(projectFolder(store, host.roots[0]), 'cache');
  const sandboxes: Sandboxes = {
    missing({ roots }) {
      try {
        return void findTools(dist, roots);
      } catch (error) {
        return messageOf(error);
      }
    },
    open(agent, keeper) {
      const { roots, conversation } = agent;
      const places = { roots, userHome, store, dist, cache };
      const { outputs } = conversation.store;
      const local = new Sandbox({ ...places, outputs, bash: program.path, custodian, environment }, keeper);
      return remote.around(local, agent, keeper);
    },
  };
  const status = new SandboxStatus();
  const services = { policy, shell, sandboxes, status, userHome, isRemote: remote.isOn, trusted: () => host.trusted() };
  const feature = shellFeature(services, host, () => custodian.dispose());
  let lead: Agent;
  return {
    features: [{ ...feature, opened: (agent) => void (lead = agent) }],
    direct: (command) => runDirect(direct, command),
    export: (variables) => void Object.assign(exported, variables),
    release: (agent) => feature.release(agent),
    jobs: feature.jobs,
    sandbox: {
      get state() {
        return status.state;
      },
      probe: () => feature.probe(lead),
      onChange: (listener) => status.onChange(listener),
    },
  };
}
