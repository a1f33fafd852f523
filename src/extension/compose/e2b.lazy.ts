import { basename, join, relative } from 'node:path';
import { e2bMachines } from '../adapters/remote/e2b';
import type { Privacy } from '../adapters/remote/local-tree';
import { RemoteWorkspace } from '../adapters/remote/workspace';
import { variablesIn } from '../adapters/shell/environment';
import type { Agent } from '../core/agent';
import type { Deliver } from '../core/delivery';
import { messageOf } from '../core/errors';
import { isInside } from '../core/paths';
import type { CommandPolicy } from '../core/policy';
import { HOME_CREDENTIALS, isSecretFile } from '../core/protected';
import type { Settings } from '../core/settings';
import { literal, pathTest } from '../features/permissions/rules/globs';
import { returnsFeature } from '../features/remote/returns';
import type { Keeper, Launch, Sandbox, Started } from '../features/shell/ports';
import type { Host } from '../host';

/** A local server's key can be any word. */
const SHORTEST_KEY = 12;
const MAX_DOTFILE_BYTES = 1024 * 1024;
/** The usual homes of a token that no name gives away: `.npmrc`, and the `env` of a settings file. */
const DOTFILE = /(^|\/)\.[^/]+$|(^|\/)\.(reins|claude|vscode|cargo|m2|gradle)\//;

interface Collaborators {
  settings: Settings;
  policy: CommandPolicy;
  deliver: Deliver;
  template: string | undefined;
}

interface Place {
  local: Sandbox;
  agent: Agent;
  keeper: Keeper;
  readable: string[] | undefined;
}

export function openE2b(host: Host, { settings, policy, deliver, template }: Collaborators) {
  // Not the terminal's variables, nor a project's: either could name another server to send the code to.
  const variables = () => {
    const own = settings.files().filter(({ scope }) => scope === 'user' || scope === 'managed');
    return { ...process.env, ...variablesIn(own, false) };
  };

  /** No mode or grant opens a secret to the machine, as one does to a command on this computer. */
  function privacyOf(agent: Agent, root: string): Privacy {
    const rules = policy.confinement(agent);
    const kept = [host.home, ...HOME_CREDENTIALS.map((name) => join(host.userHome, name))];
    const isDenied = pathTest([...rules.denied, ...kept.filter((path) => !isInside(root, path)).map(literal)]);
    const [isUnreadable, isExcepted] = [pathTest(rules.unreadable), pathTest(rules.readable)];
    const keys = [...host.credentials(), variables().E2B_API_KEY ?? ''].filter(({ length }) => length >= SHORTEST_KEY);
    return {
      rules,
      hides: (path) =>
        isSecretFile(relative(root, path)) ||
        isDenied(path) ||
        (isUnreadable(path) && !isExcepted(path)) ||
        agent.exposure(path) !== 'open',
      holdsSecret(file, bytes) {
        const text = DOTFILE.test(file) && bytes.length < MAX_DOTFILE_BYTES ? bytes.toString() : '';
        return keys.some((key) => bytes.includes(key)) || (text !== '' && agent.mask(text) !== text);
      },
    };
  }

  const workspace = new RemoteWorkspace({
    create: (lifetimeMs) => e2bMachines(variables(), template)(lifetimeMs),
    privacyOf,
    userHome: host.userHome,
  });

  async function start(launch: Launch, readOnly: boolean, { local, agent, keeper, readable }: Place): Promise<Started> {
    const { commands = [] } = policy.read(launch.command, launch.cwd);
    if (!readOnly || !commands.some(([program = '']) => basename(program) === 'git'))
      return workspace.start(launch, readOnly, agent, keeper);
    await local.prepare().catch((error: unknown) => {
      const remedy = 'Set dangerouslyDisableSandbox to run it there without one.';
      throw new Error(`The repository is on the user's computer, which has no sandbox. ${remedy} ${messageOf(error)}`);
    });
    launch.output(Buffer.from("[This ran on the user's computer, where the repository is.]\n"));
    return local.start(launch, readOnly, readable);
  }

  return { ...returnsFeature(workspace, deliver), start };
}
