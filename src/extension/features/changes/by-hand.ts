import type { Agent } from '../../core/agent';
import { type Fold, defineFact } from '../../core/log';
import { listPaths } from '../../core/path-list';
import { type FileHistory, type Version, asFile, blobOf, changeFact } from '../../core/snapshots';

/** Each costs a look at the disk before every request. */
const MAX_FOLLOWED = 100;

const noticedFact = defineFact<string[]>('changedByHand');

/** The files that Reins wrote last, as it left them, until the model has heard that they changed. */
const leftAs: Fold<Map<string, Version>> = {
  initial: () => new Map(),
  reduce(state, entry) {
    for (const path of noticedFact.of(entry) ?? []) state.delete(path);
    const record = changeFact.of(entry);
    for (const { path, after } of record && record.by !== 'outside' ? record.deltas.slice(-MAX_FOLLOWED) : []) {
      state.delete(path);
      if (blobOf(asFile(after))) state.set(path, after);
      if (state.size > MAX_FOLLOWED) state.delete(state.keys().next().value as string);
    }
    return state;
  },
};

export async function tellChangesByHand(agent: Agent, history: FileHistory): Promise<void> {
  const changed: string[] = [];
  for (const [path, version] of agent.fold(leftAs)) {
    const present = history.present(path);
    if (present === version) continue;
    const both = Promise.all([history.content(path, version), history.content(path, present)]);
    const [then, now] = await both.catch(() => []);
    if (then?.text === undefined || then.text !== now?.text) changed.push(path);
  }
  if (!changed.length) return;
  const text = `Changed by the user or another program since you changed them: ${listPaths(changed, agent)}. Keep those changes.`;
  agent.tell(text, { facts: noticedFact.with(changed) });
}
