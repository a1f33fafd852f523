import type { Message } from '../../../protocol/wire';
import type { Agent } from '../../core/agent';
import type { ModelRequest, ModelTraits } from '../../core/model';
import { clearedCalls } from '../../core/transcript';
import { sharesOf } from './limits';
import { size, sum } from './size';

const RECENT_RESULTS_KEPT = 10;

/** Clearing has the rest of the prompt cached anew, so it pays only when it removes at least half of a large one. */
export function clearIfItPays(agent: Agent, traits: ModelTraits): void {
  const { tokens, results, cleared } = agent.fold(size);
  if (!traits.clearsToolResults || tokens < sharesOf(traits.contextWindow).clearsAt) return;
  if (sum(results.slice(cleared, -RECENT_RESULTS_KEPT)) < tokens / 2) return;
  agent.record({ type: 'facts' }, clearedCalls.with(results.length - RECENT_RESULTS_KEPT));
}

/**
 * `keep` grows with each call, so that the same results are cleared each time and the cache holds. `sent`
 * is the part of the history that the request holds, if not all of it.
 */
export function clearing(agent: Agent, sent?: Message[]): Pick<ModelRequest, 'clearToolResults'> {
  const { results, cleared } = agent.fold(size);
  if (!cleared) return {};
  const calls = (sent?.flatMap(({ content }) => content.filter(({ type }) => type === 'tool_result')) ?? results)
    .length;
  return { clearToolResults: { trigger: 1, atLeast: 1, keep: Math.max(calls - cleared, 1) } };
}
