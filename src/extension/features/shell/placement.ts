import type { Agent } from '../../core/agent';
import type { CommandReading } from '../../core/policy';
import { resolve } from 'node:path';
import { gitDeparture } from './git-departure';
import { type Departure, departureOf, gitCommand } from './leaving';
import type { Services, Workspace } from './workspace';

export interface Placement {
  sandboxed: boolean;
  /** Why it leaves a sandbox that is on. */
  departure?: Departure;
}

export interface Candidate {
  command: string;
  cwd: string;
  reading: CommandReading;
  /** A reason to leave that does not lie in the command's words. */
  wish?: Departure;
}

/** Decides, before anything runs, whether a command goes inside the sandbox or outside. */
export async function place(
  candidate: Candidate,
  agent: Agent,
  workspace: Workspace,
  services: Services,
): Promise<Placement> {
  const { required, mayLeave, enabled } = services.policy.confinement(agent);
  const { on, detail } = await workspace.state({ enabled });
  if (!on && enabled && required) throw new Error(`${detail} The settings forbid commands without it.`);
  if (!on) return { sandboxed: false };
  if (services.isRemote()) {
    // Nothing in a command's words brings it to this computer: `sudo` or `docker` is meant for the machine.
    if (!candidate.wish) return { sandboxed: true };
    const reason = `${candidate.wish.reason} That is on this computer, not on the remote machine.`;
    if (!mayLeave) throw new Error(`${reason} The settings forbid running outside the sandbox.`);
    return { sandboxed: false, departure: { ...candidate.wish, reason } };
  }
  // `excludedCommands` is the person's own list, so it holds even where nothing else may leave.
  if (services.policy.excluded(candidate.command))
    return { sandboxed: false, departure: { reason: 'It is in sandbox.excludedCommands.' } };
  const departure = candidate.wish ?? (await neededDeparture(candidate, workspace, services));
  if (departure && !mayLeave) throw new Error(`${departure.reason} The settings forbid running outside the sandbox.`);
  return { sandboxed: !departure, departure };
}

async function neededDeparture(
  { cwd, reading }: Candidate,
  { sandbox }: Workspace,
  services: Services,
): Promise<Departure | undefined> {
  const commands = reading.commands ?? [];
  const [known] = commands.flatMap((words) => departureOf(words) ?? []);
  if (known || reading.readOnly) return known;
  let folder = cwd;
  for (const words of commands) {
    if (words[0] === 'cd' && words[1]) folder = resolve(folder, words[1]);
    const git = gitCommand(words);
    const departure = git && (await gitDeparture(git, folder, sandbox, services.trusted()));
    if (departure) return departure;
  }
  return undefined;
}
