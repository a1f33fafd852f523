import { createHash } from 'node:crypto';
import type { Facts } from '../../protocol/entries';
import type { Agent } from './agent';
import { type Fold, defineFact } from './log';
import type { Change, EditPlan } from './tool';

/** Content hashes by path: the version of each file that the model last read or wrote. */
export const seenFact = defineFact<Record<string, string>>('seen');

const seenHashes: Fold<Map<string, string>> = {
  initial: () => new Map(),
  reduce(state, entry) {
    for (const [path, hash] of Object.entries(seenFact.of(entry) ?? {})) {
      state.delete(path);
      state.set(path, hash);
    }
    return state;
  },
};

export function hashOf(text: string): string {
  return createHash('sha1').update(text).digest('base64url');
}

export function markSeen(texts: Iterable<[path: string, text: string]>): Facts {
  return seenFact.with(Object.fromEntries([...texts].map(([path, text]) => [path, hashOf(text)])));
}

/** Paths and hashes, the latest first. */
export function recentlySeen(agent: Agent, limit: number): [path: string, hash: string][] {
  return [...agent.fold(seenHashes)].slice(-limit).toReversed();
}

export function lastSeen(agent: Agent, path: string): string | undefined {
  return agent.fold(seenHashes).get(path);
}

export function knowledgeOf(agent: Agent, path: string, text: string): 'unread' | 'stale' | 'current' {
  const hash = lastSeen(agent, path);
  if (hash === undefined) return 'unread';
  return hash === hashOf(text) ? 'current' : 'stale';
}

/** An edit shows nothing of changes that others made, so only a file that the model knew counts as seen after it. */
export function keepingSeen(changes: Change[], agent: Agent): Pick<EditPlan, 'changes' | 'facts'> {
  const known = new Set<string>();
  return {
    changes: changes.map((change) => ({
      path: change.path,
      apply(current, saved) {
        if (!saved || knowledgeOf(agent, change.path, saved) === 'current') known.add(change.path);
        return change.apply(current, saved);
      },
    })),
    facts: (written) => markSeen([...written].filter(([path]) => known.has(path))),
  };
}
