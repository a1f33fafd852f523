import type { Grant } from '../../../protocol/approvals';
import { VERDICTS } from '../../../protocol/evidence';
import type { Action, Page, PageItem, PageSection } from '../../../protocol/pages';
import { dollars } from '../../../protocol/usage';
import { count, duration, percent, shortNumber } from '../../../protocol/format';
import { type Figures, GROUPINGS, type Insights, type Prompt } from './figures';

export const TITLE = 'Insights';
const MOST_ROWS = 14;

const GRANTS: Record<Grant['kind'], string> = {
  rule: 'Allow',
  host: 'Let sandboxed commands reach',
  folder: 'Let sandboxed commands write in',
  secret: 'Let sandboxed commands read',
  outside: 'Allow outside the sandbox',
  sandboxed: 'Run every sandboxed command unasked',
};

export const describeGrant = ({ kind, values }: Grant): string => `${GRANTS[kind]} ${values.join(', ')}`.trim();

const share = (part: number, whole: number, noun: string) =>
  `${part.toLocaleString('en')} of ${count(whole, noun)}${whole ? ` (${percent(part / whole)})` : ''}`;

/** Counts with their words, without those that are zero. */
const listed = (counts: [string, number][]) =>
  counts.flatMap(([word, amount]) => (amount ? `${amount.toLocaleString('en')} ${word}` : [])).join(', ');

const dotted = (...parts: string[]) => parts.filter(Boolean).join(' · ');

function cost({ usd, unpriced, calls }: Figures): string {
  if (!unpriced) return dollars(usd);
  return unpriced === calls ? 'cost unknown' : `${dollars(usd)} and ${count(unpriced, 'call')} without a price`;
}

const outcomes = ({ done, stopped, failed, unfinished }: Figures) =>
  listed(Object.entries({ done, stopped, failed, unfinished }));

function overview({ total, tasks, edits, messages }: Insights): PageSection {
  const prompt = total.input + total.cacheRead + total.cacheWrite;
  const rows = {
    Cost: dotted(cost(total), count(total.calls, 'model call')),
    Tokens: `${shortNumber(prompt)} in (${percent(prompt && total.cacheRead / prompt)} from the cache), ${shortNumber(total.output)} out`,
    Tasks: outcomes(total),
    'Done without intervention': share(tasks.unaided, tasks.count, 'task'),
    'Time to finish':
      tasks.medianMs === null
        ? ''
        : `half within ${duration(tasks.medianMs)}, 90% within ${duration(tasks.p90Ms ?? 0)}`,
    Checks: listed(
      Object.entries(tasks.checks).map(([verdict, amount]) => [
        Object(VERDICTS)[verdict].replace('Checks ', '').toLowerCase(),
        amount,
      ]),
    ),
    'Edits rejected': share(edits.rejected, edits.reviewed, 'reviewed file'),
    'Edits undone': share(edits.undone, edits.changed, 'changed file'),
    'Had to say “continue”': `${count(messages.continues, 'time')} in ${count(tasks.count, 'task')}`,
    'Showed frustration': share(messages.frustrated, messages.count, 'message'),
  };
  return { items: Object.entries(rows).flatMap(([label, detail]) => (detail ? { label, detail } : [])) };
}

/** The rest unfolds from one last row. */
function capped(items: PageItem[]): PageItem[] {
  const rest = items.slice(MOST_ROWS);
  if (rest.length < 2) return items;
  const text = rest.map(({ label, detail }) => `${label}: ${detail}`).join('\n');
  return [...items.slice(0, MOST_ROWS), { label: `And ${rest.length.toLocaleString('en')} more`, text }];
}

function promptItem({ id, project, example, warnings, approved, rejected, grant }: Prompt, how: Granting): PageItem {
  const answers = `${listed(Object.entries({ approved, rejected }))} in ${project}`;
  if (!grant) return { label: example, detail: dotted(answers, 'no rule removes this prompt') };
  const label = describeGrant(grant);
  if (how.granted.has(id)) return { label, state: 'ok', detail: `Saved for ${project}` };
  const detail = dotted(
    answers,
    `latest: ${example}`,
    ...warnings,
    how.by === 'flag' ? `reins stats --allow ${id}` : '',
  );
  const actions = [{ label: 'Always Allow', command: 'stats', args: `allow ${id}` }];
  return { label, detail, actions, state: warnings.length ? 'warning' : undefined };
}

interface Granting {
  by: 'button' | 'flag';
  granted: ReadonlySet<string>;
}

const periodOf = (days: number | null) => (days === null ? 'All time' : days === 1 ? 'Today' : `Last ${days} days`);

export function insightsPage(insights: Insights, how: Granting): Page {
  const { days, conversations, by, tools, prompts, damaged } = insights;
  const periods = [7, 30, null].filter((each) => each !== days);
  const figures: PageSection[] = [
    overview(insights),
    { title: 'Prompts that you approve most', items: prompts.map((prompt) => promptItem(prompt, how)) },
    ...GROUPINGS.map((grouping) => ({
      title: `By ${grouping}`,
      items: capped(
        by[grouping].map((row) => ({
          label: row.name,
          detail: dotted(cost(row), count(row.calls, 'call'), outcomes(row)),
        })),
      ),
    })),
    {
      title: 'Tool errors',
      items: capped(
        tools.map(({ name, done, failed, rejected, denied, cancelled }) => ({
          label: name,
          detail: dotted(
            `${share(failed, done + failed, 'run')} failed`,
            listed(Object.entries({ rejected, denied, cancelled })),
          ),
        })),
      ),
    },
  ];
  return {
    title: TITLE,
    intro: `${periodOf(days)}: ${count(conversations, 'conversation')}. Computed on this machine, and sent nowhere.`,
    actions: periods.map((each): Action => ({ label: periodOf(each), command: 'stats', args: String(each ?? '') })),
    sections: [
      ...(conversations ? figures : []),
      {
        title: 'Damaged logs',
        items: capped(damaged.map(({ path, problem }) => ({ label: path, detail: problem, state: 'warning' }))),
      },
    ],
  };
}
