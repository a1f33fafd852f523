import type { Feature } from '../core/feature';
import type { CommandPolicy } from '../core/policy';
import type { Host } from '../host';

export interface Undo {
  features: Feature[];
}

export function composeUndo(_host: Host, _policy: CommandPolicy): Undo {
  return { features: [] };
}
