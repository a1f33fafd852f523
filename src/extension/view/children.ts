import type { Entry } from '../../protocol/entries';
import type { AgentProgress } from '../../protocol/panel';
import { type Child, children, retired } from '../core/children';
import type { Conversation } from '../core/conversation';
import { clip } from '../core/text/clip';
import { subjectOf } from '../core/subject';
import { realCall } from '../core/tool';

const MAX_STEP_LENGTH = 120;

/** Follows the lead's children, each as one line. What their own children do counts as theirs. */
export class ChildProgress {
  readonly #conversation: Conversation;
  readonly #usdOf: (agent: string) => number | null;
  readonly #seen = new Map<string, { step: string; calls: number; members: Set<string> }>();

  constructor(conversation: Conversation, usdOf: (agent: string) => number | null) {
    this.#conversation = conversation;
    this.#usdOf = usdOf;
  }

  /** The call whose row the entry changes, and how. */
  take(entry: Entry): { call: string; progress: AgentProgress } | undefined {
    const child = this.#topOf(entry.agent);
    if (!child?.call) return undefined;
    const seen = this.#seen.get(child.id) ?? { step: '', calls: 0, members: new Set() };
    this.#seen.set(child.id, seen);
    seen.members.add(entry.agent);
    if (entry.type === 'reply') {
      const calls = entry.reply.content.filter((block) => block.type === 'tool_use').map(realCall);
      const last = calls.at(-1);
      seen.calls += calls.length;
      seen.step = last ? clip(`${last.name} ${subjectOf(last).subject}`.replaceAll(/\s+/g, ' '), MAX_STEP_LENGTH) : '';
    } else if (entry.type !== 'input' && entry.type !== 'end' && !retired.of(entry)) return undefined;
    const costs = [...seen.members].map(this.#usdOf);
    const usd = costs.includes(null) ? null : costs.reduce((sum: number, each) => sum + (each ?? 0), 0);
    const outcome = entry.type === 'end' && entry.agent === child.id ? entry.outcome : 'working';
    const state = child.retired ? 'done' : outcome;
    const rest = child.retired ? 'Retired' : child.teammate && state === 'done' ? 'Idle' : '';
    const progress = {
      id: child.id,
      role: child.teammate?.name ?? child.role.name,
      state,
      step: state === 'working' ? seen.step : rest,
      calls: seen.calls,
      usd,
    } as const;
    return { call: child.call, progress };
  }

  #topOf(id: string): Child | undefined {
    const child = this.#conversation.log.all.fold(children).get(id);
    return child && (this.#topOf(child.parent) ?? child);
  }
}
