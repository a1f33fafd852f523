import type { ContextBreakdown, ContextMeter, Costs, Spending } from '../../protocol/usage';
import { type History, openHistory } from '../adapters/store/history';
import { projectFolder } from '../adapters/store/project';
import type { Agent } from '../core/agent';
import type { Feature } from '../core/feature';
import { personalValues } from '../core/personal';
import type { Settings } from '../core/settings';
import { budgetFeature } from '../features/budget';
import { type Compaction, compactionFeature } from '../features/compaction';
import { holdsInstructions } from '../features/instructions';
import { recoveryFeature } from '../features/recovery';
import { stopsFeature } from '../features/stops';
import type { Host } from '../host';
import { optional } from './mechanisms';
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
  startAfresh: Compaction['startAfresh'];
  /** The last compaction's summary, as the person left it. */
  summary(): string | undefined;
  correctSummary(text: string): void;
}

export function composeEndurance(host: Host, settings: Settings, instructions: Feature): Endurance {
  let lead: Agent;
  const personal = (key: string) => personalValues(settings, key);
  const budget = budgetFeature({ caps: () => host.caps, prices: () => personal('prices') });
  const recovery = recoveryFeature(() =>
    personal('fallbackModel')
      .flat()
      .find((model) => typeof model === 'string'),
  );
  const compaction = compactionFeature({
    persist: host.without?.includes('retries') ? (send, agent) => send(agent.choices.model) : recovery.persist,
    whole: [instructions],
    labelOf: (text) => (holdsInstructions(text) ? 'Instruction files' : undefined),
  });
  return {
    // A request that is sent again after a compaction passes the caps again. One that is only retried does not.
    features: [
      { opened: (agent) => void (lead = agent) },
      ...optional(host, 'compaction', compaction),
      instructions,
      budget,
      stopsFeature(),
      ...optional(host, 'retries', recovery),
    ],
    retryNow: recovery.retryNow,
    costs: () => budget.costs(lead),
    usdOf: (id) => budget.usdOf(id, lead),
    spentSinceOpened: () => budget.spentSinceOpened(lead),
    meter: () => compaction.meter(lead),
    breakdown: () => compaction.breakdown(lead),
    compact: (focus = '') => compaction.compact(lead, focus),
    startAfresh: compaction.startAfresh,
    summary: () => compaction.summary(lead),
    correctSummary: (text) => compaction.correctSummary(lead, text),
  };
}

export function historyOf({ home, roots }: Pick<Host, 'home' | 'roots'>): History {
  return openHistory(projectFolder(home, roots[0]), (id) => freeCheckpoints(home, id));
}
