import { structuredPatch } from 'diff';
import type { Agent } from '../../core/agent';
import { type Fold, defineFact } from '../../core/log';
import { hashOf, lastSeen } from '../../core/seen';
import type { Outcome } from '../../core/tool';
import { toLf } from '../../core/text/line-ends';
import { clearedCalls } from '../../core/transcript';
import type { Quote } from './quote';

const MAX_REMEMBERED_LENGTH = 4_000_000;
/** A larger difference is harder to use than the file itself. */
const MAX_DIFF_SHARE = 1 / 3;

/** Content hashes by path and range: what the model can still see of its earlier reads. */
const heldFact = defineFact<Record<string, string>>('held');

const held: Fold<Map<string, string>> = {
  initial: () => new Map(),
  reduce(state, entry) {
    if (entry.type === 'compaction' || clearedCalls.of(entry)) state.clear();
    for (const [key, hash] of Object.entries(heldFact.of(entry) ?? {})) state.set(key, hash);
    return state;
  },
};

/** Spares the model a second copy of what it has in front of it. */
export class Rereads {
  /** Recent whole files by hash. One that is not here is sent whole again. */
  readonly #texts = new Map<string, string>();
  #length = 0;

  shorten({ shown, ...outcome }: Quote, path: string, agent: Agent): Outcome {
    if (!shown) return outcome;
    const { text, range, version } = shown;
    const key = range ? `${path}:${range}` : path;
    const hash = hashOf(text);
    const known = agent.fold(held).get(key);
    const earlier = !range && known ? this.#texts.get(known) : undefined;
    if (!range) this.#remember(hash, text);
    const facts = { ...outcome.facts, ...heldFact.with({ [key]: hash }) };
    const shorter = known === hash ? unchanged(version, path, agent) : earlier && difference(earlier, text);
    return {
      ...outcome,
      facts,
      content: shorter && shorter.length < outcome.content.length ? shorter : outcome.content,
    };
  }

  #remember(hash: string, text: string): void {
    if (!this.#texts.delete(hash)) this.#length += text.length;
    this.#texts.set(hash, text);
    for (const [oldest, { length }] of this.#texts) {
      if (this.#length <= MAX_REMEMBERED_LENGTH) break;
      this.#texts.delete(oldest);
      this.#length -= length;
    }
  }
}

/** A model that has edited the file since must not take this to mean that its edit still stands. */
function unchanged(version: string, path: string, agent: Agent): string {
  return version === lastSeen(agent, path)
    ? 'Unchanged since you last read it.'
    : 'These lines are exactly as when you last read them: no later edit is in them.';
}

function difference(before: string, after: string): string | undefined {
  const patch = structuredPatch('', '', toLf(before), toLf(after), '', '', { context: 2, maxEditLength: 200 });
  const hunks = patch?.hunks.map(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines].join('\n')).join('\n');
  return hunks && hunks.length < after.length * MAX_DIFF_SHARE ? `As you last read it, except:\n${hunks}` : undefined;
}
