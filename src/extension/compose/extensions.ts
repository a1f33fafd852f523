import type { Feature } from '../core/feature';
import { toolSearchFeature } from '../features/tool-search';
import type { Host } from '../host';
import type { Commands } from './commands';
import type { Safety } from './safety';

export interface Extensions {
  features: Feature[];
}

export function composeExtensions(_host: Host, _parts: { safety: Safety; commands: Commands }): Extensions {
  return { features: [toolSearchFeature()] };
}
