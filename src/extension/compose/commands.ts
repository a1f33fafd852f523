import type { Feature } from '../core/feature';
import type { CommandPolicy } from '../core/policy';
import type { Host } from '../host';

export interface Commands {
  features: Feature[];
}

export function composeCommands(_host: Host, _policy: CommandPolicy): Commands {
  return { features: [] };
}
