import type { Feature } from '../core/feature';
import { stopsFeature } from '../features/stops';
import type { Host } from '../host';

export interface Endurance {
  features: Feature[];
}

export function composeEndurance(_host: Host): Endurance {
  return { features: [stopsFeature()] };
}
