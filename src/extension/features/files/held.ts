import { structuredPatch } from 'diff';
import type { Facts } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import { type Fold, defineFact } from '../../core/log';
import { toLf } from '../../core/text/line-ends';
import { clearedCalls } from '../../core/transcript';
import { hashOf } from './seen';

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

  /** `shorter` is the answer to give in place of `text`, if there is one. */
  compare(agent: Agent, key: string, text: string, whole: boolean): { facts: Facts; shorter?: string } {
    const hash = hashOf(text);
    const known = agent.fold(held).get(key);
    const earlier = whole && known ? this.#texts.get(known) : undefined;
    if (whole) this.#remember(hash, text);
    const facts = heldFact.with({ [key]: hash });
    if (known === hash) return { facts, shorter: 'Unchanged since you last read it.' };
    return { facts, shorter: earlier && difference(earlier, text) };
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

function difference(before: string, after: string): string | undefined {
  const patch = structuredPatch('', '', toLf(before), toLf(after), '', '', { context: 2, maxEditLength: 200 });
  const hunks = patch?.hunks.map(({ newStart, lines }) => [`@@ line ${newStart}`, ...lines].join('\n')).join('\n');
  return hunks && hunks.length < after.length * MAX_DIFF_SHARE ? `As you last read it, except:\n${hunks}` : undefined;
}
