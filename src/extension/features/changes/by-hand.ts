import type { Agent } from '../../core/agent';
import { type Fold, defineFact } from '../../core/log';
import { listPaths } from '../../core/path-list';
import { recentlySeen } from '../../core/seen';
import { type FileHistory, type Version, asFile, blobOf, changeFact, modeOf } from '../../core/snapshots';

/** Each costs a look at the disk before every request. */
const MAX_FOLLOWED = 30;

/** A file as Reins left it, and as it was last found. */
interface Gap {
  left: Version;
  found: Version;
}

/** By path, the version that was said to have changed. */
const noticedFact = defineFact<Record<string, Version>>('changedByHand');

/** The files that Reins wrote last, until the model has heard that they changed. `earlier`: before that write. */
const followed: Fold<Map<string, Gap & { earlier?: Gap }>> = {
  initial: () => new Map(),
  reduce(state, entry) {
    for (const [path, left] of Object.entries(noticedFact.of(entry) ?? {})) {
      const file = state.get(path);
      if (file?.left === left) state.delete(path);
      else if (file) file.earlier = undefined;
    }
    const { by, deltas = [] } = changeFact.of(entry) ?? {};
    for (const { path, after } of by === 'outside' ? deltas : deltas.slice(-MAX_FOLLOWED)) {
      const file = state.get(path);
      if (by === 'outside') {
        if (file) file.found = asFile(after);
        continue;
      }
      const earlier = file && file.left !== file.found ? { left: file.left, found: file.found } : file?.earlier;
      state.delete(path);
      if (blobOf(after)) state.set(path, { left: after, found: after, earlier });
      if (state.size > MAX_FOLLOWED) state.delete(state.keys().next().value as string);
    }
    return state;
  },
};

export async function tellChangesByHand(agent: Agent, history: FileHistory): Promise<void> {
  const changed: Record<string, Version> = {};
  // The model hears of these anyway, as files that it has read.
  const read = new Map(recentlySeen(agent, MAX_FOLLOWED));
  // Gathered at once, since a scan may end during the reads.
  const gaps = [...agent.fold(followed)].flatMap(([path, { left, found, earlier }]) => {
    if (read.has(path)) return [];
    const present = history.present(path);
    const latest = { left, found: history.commandRuns && modeOf(present) !== 'buffer' ? found : present };
    return [earlier, latest].flatMap((gap) => (gap && gap.left !== gap.found ? { path, ...gap } : []));
  });
  for (const { path, left, found } of gaps) {
    const [then, now] = await Promise.all([history.content(path, left), history.content(path, found)]).catch(() => []);
    if (then?.text === undefined || then.text !== now?.text) changed[path] = left;
  }
  const paths = Object.keys(changed);
  if (!paths.length) return;
  const text = `Changed by the user or another program since you changed them: ${listPaths(paths, agent)}. Keep those changes.`;
  agent.tell(text, { facts: noticedFact.with(changed) });
}
