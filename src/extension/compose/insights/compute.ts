import { gitRunsPrograms } from '../../adapters/git/programs';
import { openSettings } from '../../adapters/settings';
import { logFile } from '../../adapters/store/log-file';
import { projectFolder } from '../../adapters/store/project';
import { type Surveyed, skimLog, storedProjects, survey } from '../../adapters/store/survey';
import { messageOf } from '../../core/errors';
import type { Grant } from '../../../protocol/approvals';
import { count } from '../../../protocol/format';
import type { Card, Trial } from '../../features/insights/cards';
import type { Insights } from '../../features/insights/figures';
import { startOfDays } from '../../features/insights/period';
import { SKILL_FACT, Tally } from '../../features/insights/tally';
import { Totals } from '../../features/insights/totals';
import { tryGrant } from '../../features/permissions/trial';
import { type Places, pricing, rootsOf, secretsOf } from './stored';

export interface Query extends Places {
  days: number | null;
  /** The one project to read, by its first folder. */
  only?: string;
  /** The project that the person is known to trust, if any. */
  trusted?: string;
}

/** Reads every log, and holds the thread until it is done. */
export function computeInsights(query: Query): Insights {
  const { home, only, days } = query;
  const since = startOfDays(days);
  const totals = new Totals(pricing(query));
  const damaged: Insights['damaged'] = [];

  function attempt(path: string, read: () => string | void): void {
    try {
      const problem = read();
      if (problem) damaged.push({ path, problem });
    } catch (error) {
      damaged.push({ path, problem: `It cannot be read to its end. ${messageOf(error)}` });
    }
  }

  function add({ folder, isCopy }: Surveyed, project: string): string | undefined {
    const { entries, damaged: lost } = skimLog(folder, SKILL_FACT);
    const tally = new Tally(totals, rootsOf(entries) ?? [project]);
    let counted = false;
    for (const entry of entries) {
      const counts = entry.at >= since && !isCopy(entry);
      counted ||= counts;
      tally.add(entry, counts);
    }
    tally.finish();
    totals.conversations += Number(counted);
    if (lost) return `${count(lost, 'record')} cannot be read. The rest is counted.`;
    return entries.length ? undefined : 'It holds no record.';
  }

  for (const project of only ? [projectFolder(home, only)] : storedProjects(home)) {
    attempt(project, () => {
      for (const log of survey(project, since)) attempt(logFile(log.folder), () => add(log, project));
    });
  }
  const prompts = totals.cards.mostApproved(
    (card, grant) => trial(card, grant, query),
    (text, roots) => secretsOf(query, roots).mask(text),
  );
  return { ...totals.figures(), days, prompts, damaged };
}

function trial({ tool, proposal, roots, project }: Card, grant: Grant, query: Query): Trial {
  const files = openSettings({ ...query, roots: project }).files();
  const around = { ...query, files, roots, project, gitRunsPrograms, trusted: query.trusted === project[0] };
  try {
    const { before, after } = tryGrant(tool, proposal.request, grant, around);
    return before !== 'ask' ? 'needless' : after === 'allow' ? 'removes' : 'remains';
  } catch {
    // The card is damaged, so nothing can be promised of its offer.
    return 'remains';
  }
}
