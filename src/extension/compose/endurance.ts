import type { ContextBreakdown, ContextMeter, Costs, Spending } from '../../protocol/usage';
import { openSettings } from '../adapters/settings';
import { type History, openHistory } from '../adapters/store/history';
import { projectFolder } from '../adapters/store/project';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import { budgetFeature } from '../features/budget';
import { compactionFeature } from '../features/compaction';
import { holdsInstructions } from '../features/instructions';
import { recoveryFeature } from '../features/recovery';
import { stopsFeature } from '../features/stops';
import type { Host } from '../host';
import { freeCheckpoints } from './undo';

/** What lets a conversation run long: retries, compaction, costs and caps. */
export interface Endurance {
  features: Feature[];
  /** Ends the wait before a retry. */
  retryNow(): void;
  costs(): Costs;
  /** What one agent's calls have cost. Null when a price is not known. */
  usdOf: (agent: string) => number | null;
  spentSinceOpened(): Spending;
  meter(): Promise<ContextMeter>;
  breakdown(): Promise<ContextBreakdown>;
  /** Runs as a turn of its own, or before the next step of the turn that is running. */
  compact(focus?: string): void;
  /** The last compaction's summary, as the person left it. */
  summary(): string | undefined;
  correctSummary(text: string): void;
}

export function composeEndurance(host: Host, instructions: Feature): Endurance {
  let lead: Agent;
  // With no roots these are the person's own files: a repository must not be able to price a model at nothing.
  const settings = openSettings({ home: host.home, userHome: host.userHome, roots: [] });
  const personal = (key: string) =>
    settings
      .files()
      .map(({ json, problem }) => (problem ? undefined : json[key]))
      .filter((value) => value !== undefined);
  const budget = budgetFeature({ caps: () => host.caps, prices: () => personal('prices') });
  const recovery = recoveryFeature(() =>
    personal('fallbackModel')
      .flat()
      .find((model) => typeof model === 'string'),
  );
  const compaction = compactionFeature({
    persist: recovery.persist,
    whole: [instructions],
    labelOf: (text) => (holdsInstructions(text) ? 'Instruction files' : undefined),
  });
  return {
    // A request that is sent again after a compaction passes the caps again. One that is only retried does not.
    features: [{ opened: (agent) => void (lead = agent) }, compaction, instructions, budget, stopsFeature(), recovery],
    retryNow: recovery.retryNow,
    costs: () => budget.costs(lead),
    usdOf: (id) => budget.usdOf(id, lead),
    spentSinceOpened: () => budget.spentSinceOpened(lead),
    meter: () => compaction.meter(lead),
    breakdown: () => compaction.breakdown(lead),
    compact: (focus = '') => compaction.compact(lead, focus),
    summary: () => compaction.summary(lead),
    correctSummary: (text) => compaction.correctSummary(lead, text),
  };
}

export function historyOf({ home, roots }: Pick<Host, 'home' | 'roots'>): History {
  return openHistory(projectFolder(home, roots[0]), (id) => freeCheckpoints(home, id));
}
