import type { Feature } from '../core/feature';
import type { Host } from '../host';
import type { Safety } from './safety';
import type { Undo } from './undo';

export interface Proof {
  features: Feature[];
}

export function composeProof(_host: Host, _parts: { safety: Safety; undo: Undo }): Proof {
  return { features: [] };
}
