import type { Costs } from '../../protocol/usage';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import { budgetFeature } from '../features/budget';
import { recoveryFeature } from '../features/recovery';
import { stopsFeature } from '../features/stops';
import type { Host } from '../host';

export interface Endurance {
  features: Feature[];
  /** Ends the wait before a retry. */
  retryNow(): void;
  costs(): Costs;
}

export function composeEndurance(host: Host): Endurance {
  let lead: Agent;
  const budget = budgetFeature({ caps: () => host.caps, prices: () => ({}) });
  const recovery = recoveryFeature(() => undefined);
  return {
    features: [{ opened: (agent) => void (lead = agent) }, budget, stopsFeature(), recovery],
    retryNow: () => recovery.retryNow(),
    costs: () => budget.costs(lead),
  };
}
