import { DirectShell } from '../adapters/shell/direct-shell';
import { commandEnvironment } from '../adapters/shell/environment';
import { findShell } from '../adapters/shell/find-shell';
import type { Feature } from '../core/feature';
import type { CommandPolicy } from '../core/policy';
import { shellFeature } from '../features/shell';
import type { Host } from '../host';

export interface Commands {
  features: Feature[];
}

export function composeCommands(host: Host, policy: CommandPolicy): Commands {
  const program = findShell(process.env);
  const environment = async () => commandEnvironment(await host.environment(), host.credentials());
  return { features: [shellFeature(policy, program.kind, new DirectShell(program, environment))] };
}
