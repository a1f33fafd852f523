import { createHash } from 'node:crypto';
import type { Facts } from '../../../protocol/entries';
import type { Agent } from '../../core/agent';
import { type Fold, defineFact } from '../../core/log';

/** Content hashes by path: the version of each file that the model last read or wrote. */
const seenFact = defineFact<Record<string, string>>('seen');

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

export function knowledgeOf(agent: Agent, path: string, text: string): 'unread' | 'stale' | 'current' {
  const hash = agent.fold(seenHashes).get(path);
  if (hash === undefined) return 'unread';
  return hash === hashOf(text) ? 'current' : 'stale';
}
