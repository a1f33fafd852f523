import { dirname } from 'node:path';
import type { ChangeScope, ChangedFile, Refusal, UndoReport } from '../../../protocol/undo';
import type { Agent } from '../../core/agent';
import { messageOf } from '../../core/errors';
import type { Feature } from '../../core/feature';
import { listPaths } from '../../core/path-list';
import { FOLDER, type FileHistory, type Target, changeFact, changeRecords } from '../../core/snapshots';
import { tellChangesByHand } from './by-hand';
import { changedInTurn } from './in-turn';
import { storedForm } from './pending';
import { type FileReview, Reviews } from './reviews';
import { STALE, settle } from './settle';
import type { Verdict } from './weave';

export type { FileReview };

const MAX_LINES_TOLD = 20;

/** `historyOf` may be called once the conversation has been opened. `shows` says which files are listed. */
export function changesFeature(historyOf: () => FileHistory, shows: (path: string) => boolean) {
  let agent: Agent;
  let reviews: Reviews;
  const listeners = new Set<() => void>();

  const feature: Feature = {
    opened(lead) {
      agent = lead;
      reviews = new Reviews(agent.conversation.log, historyOf());
      agent.conversation.log.listen({
        // Later, so that a listener cannot fail the write that it hears of.
        entry: (entry) => changeFact.of(entry) && listeners.forEach((listener) => queueMicrotask(listener)),
      });
    },
    // Change records are on the lead's branch, so a child could not tell its own writes from the person's.
    beforeStep: (each) => (each === agent ? tellChangesByHand(agent, historyOf()) : undefined),
  };

  /** A file whose copies are lost is left out, so that the others can still be reviewed. */
  async function list(): Promise<ChangedFile[]> {
    const all = await Promise.all(reviews.paths.filter(shows).map((path) => reviews.of(path).catch(() => undefined)));
    return all.flatMap((each) => {
      if (!each) return [];
      const { path, status, added, removed, binary, turns } = each.review;
      return { path, status, added, removed, binary, turns };
    });
  }

  async function decide(scope: ChangeScope, verdict: Verdict): Promise<UndoReport> {
    const history = historyOf();
    // What the agent changes after the click is no part of "all".
    const paths = 'path' in scope ? [scope.path] : (await list()).map(({ path }) => path);
    const known = new Set(reviews.paths);
    if (!paths.some((path) => known.has(path)))
      return { done: [], refused: paths.map((path) => ({ path, reason: STALE })) };
    let place = '';
    const report = await history.exclusively(paths, async () => {
      const targets: Target[] = [];
      const left: Record<string, string | null> = {};
      const refused: Refusal[] = [];
      for (const path of paths) {
        try {
          const reviewed = await reviews.of(path);
          if (!reviewed) throw new Error(STALE);
          const settlement = settle(reviewed, scope, verdict);
          if (!settlement) continue;
          left[path] = settlement.left ? await history.save(path, storedForm(settlement.left)) : null;
          if (verdict === 'undo') targets.push({ path, from: reviewed.pending.tip.version, to: settlement.to });
          if (scope.kind === 'hunks') place = placeOf(reviewed.review, scope.hunks);
        } catch (error) {
          refused.push({ path, reason: messageOf(error) });
        }
      }
      const applied = await history.apply(targets, { by: verdict, reviews: left }, foldersMadeFor(targets));
      return { done: applied.done, refused: [...refused, ...applied.refused] };
    });
    if (verdict === 'undo' && report.done.length) {
      const which = scope.kind === 'turn' ? "one turn's changes" : `your unreviewed changes${place}`;
      history.tell(`The user undid ${which} in ${listPaths(report.done, agent)}. Do not make them again unless asked.`);
    }
    return report;
  }

  /** The agent's creation of the folders that hold files about to be removed. */
  function foldersMadeFor(targets: Target[]) {
    const above = new Set<string>();
    for (let { path, to } of targets) {
      while (to.version === null && !above.has((path = dirname(path)))) above.add(path);
    }
    return (above.size ? agent.conversation.log.all.fold(changeRecords) : []).flatMap(({ by, deltas }) =>
      deltas.filter(({ path, before }) => above.has(path) && (by === 'agent' || before === FOLDER)),
    );
  }

  return {
    feature,
    list,
    filesChangedInTurn: () => changedInTurn(agent).filter(shows),
    review: async (path: string): Promise<FileReview | undefined> => (await reviews.of(path))?.review,
    keep: (scope: ChangeScope) => decide(scope, 'keep'),
    undo: (scope: ChangeScope) => decide(scope, 'undo'),
    onChange(listener: () => void): () => void {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

/** Line numbers in the file as it is after the Undo. */
function placeOf({ hunks }: FileReview, undone: number[]): string {
  const chosen = new Set(undone);
  let shift = 1;
  const lines = hunks.flatMap(({ at, added, removed }, index) => {
    if (chosen.has(index)) return at + shift;
    shift += added.length - removed.length;
    return [];
  });
  return ` at line ${lines.slice(0, MAX_LINES_TOLD).join(', ')}${lines.length > MAX_LINES_TOLD ? ' and more' : ''}`;
}
