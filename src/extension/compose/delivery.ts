import type { Deliver } from '../core/delivery';
import type { Feature } from '../core/feature';
import { deliveryFeature } from '../features/delivery';
import { patchCommand } from '../features/delivery/patch-command';

/** Changes that were made elsewhere, such as a patch file's. */
export interface Deliveries {
  features: Feature[];
  deliver: Deliver;
}

const patches = () => import('../adapters/patches/patches.lazy');

export function composeDelivery(): Deliveries {
  const { feature, deliver } = deliveryFeature(async (delivery) => (await patches()).workOf(delivery));
  const command = patchCommand(async (path, roots) => (await patches()).openPatch(path, roots), deliver);
  return { features: [feature, { commands: () => [command] }], deliver };
}
