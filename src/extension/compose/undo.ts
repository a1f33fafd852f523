import type { Feature } from '../core/feature';
import type { CommandPolicy } from '../core/policy';
import type { Files } from '../core/ports';
import type { Host } from '../host';

export interface Undo {
  features: Feature[];
  /** The conversation writes through these, so that each edit is recorded exactly. */
  files: Files;
}

export function composeUndo(host: Host, _policy: CommandPolicy): Undo {
  return { features: [], files: host.files };
}
