import type { Entry } from '../../../protocol/entries';
import { assigned, born } from '../../core/children';
import { verdictsOf } from '../../core/gate/draft';
import { defineFact } from '../../core/log';
import type { Pricing } from '../../core/pricing';
import { changeFact } from '../../core/snapshots';
import { realCall } from '../../core/tool';
import { contextsOf } from './contexts';
import {
  type Answered,
  type Called,
  type CheckRun,
  type Reviewed,
  type Stamp,
  TRAJECTORY_VERSION,
  type Trajectory,
} from './format';

const checksRan = defineFact<CheckRun[]>('checks');

const stampOf = ({ id, agent, at }: Entry): Stamp => ({ entry: id, agent, at });

interface Source extends Pick<Trajectory, 'conversation' | 'roots' | 'damaged'> {
  entries: Entry[];
  isCopy: (entry: Entry) => boolean;
}

/** Not yet masked. */
export function trajectoryOf({ entries, isCopy, ...about }: Source, usdOf: Pricing): Trajectory {
  return {
    version: TRAJECTORY_VERSION,
    ...about,
    agents: agentsIn(entries),
    contexts: contextsOf(entries, usdOf, isCopy),
    calls: callsIn(entries),
    decisions: decisionsIn(entries),
    reviews: reviewsIn(entries),
    checks: entries.flatMap((entry) =>
      (checksRan.of(entry) ?? []).map(({ command, folder, status, summary, failures }) => {
        return { ...stampOf(entry), command, folder, status, summary, failures };
      }),
    ),
    turns: entries.flatMap((entry) => {
      if (entry.type !== 'end') return [];
      const { outcome, notice, recap } = entry;
      return { ...stampOf(entry), outcome, error: notice?.text, files: recap?.files, evidence: recap?.evidence };
    }),
    sideCalls: entries.flatMap((entry) => {
      if (entry.type !== 'aside') return [];
      const { purpose, model, usage } = entry;
      return { ...stampOf(entry), purpose, model, usage, usd: usdOf(model, usage) ?? null };
    }),
  };
}

function agentsIn(entries: Entry[]): Trajectory['agents'] {
  const agents = new Map<string, Trajectory['agents'][number]>();
  for (const entry of entries) {
    const birth = born.of(entry);
    const assignment = assigned.of(entry);
    if (birth)
      agents.set(birth.id, { id: birth.id, parent: birth.parent, role: birth.role.name, task: birth.task, calls: [] });
    if (assignment) agents.get(entry.agent)?.calls.push(assignment.call);
  }
  return [...agents.values()];
}

function callsIn(entries: Entry[]): Called[] {
  const calls: Called[] = [];
  const open = new Map<string, Called>();
  // A call that starts while its reply still streams has its verdict before the reply is logged.
  const verdicts = new Map<string, Called['verdict']>();
  for (const entry of entries) {
    const keyOf = (id: string) => `${entry.agent} ${id}`;
    for (const call of madeIn(entry)) {
      const called = { ...stampOf(entry), ...call };
      calls.push(called);
      open.set(keyOf(call.id), called);
    }
    if (entry.type === 'decision' && !verdicts.has(keyOf(entry.call))) {
      verdicts.set(keyOf(entry.call), { verdict: entry.decision.verdict, by: entry.decision.by });
    } else if (entry.type === 'result') {
      const key = keyOf(entry.call);
      Object.assign(open.get(key) ?? {}, { verdict: verdicts.get(key), status: entry.status });
      verdicts.delete(key);
    }
  }
  return calls;
}

function madeIn(entry: Entry): Pick<Called, 'id' | 'name' | 'input'>[] {
  if (entry.type === 'call') return [{ id: entry.call.id, name: entry.call.name, input: entry.call.input }];
  const blocks = entry.type === 'reply' ? entry.reply.content : [];
  return blocks.flatMap((block) => (block.type === 'tool_use' ? { id: block.id, name: realCall(block).name } : []));
}

function decisionsIn(entries: Entry[]): Answered[] {
  const cards = new Map<number, Answered>();
  for (const entry of entries) {
    if (entry.type === 'proposal') {
      const { calls, request } = entry.proposal;
      const replaced = cards.get(entry.replaces ?? 0);
      if (replaced && request.kind === 'edit') replaced.verdict = 'rewritten';
      cards.set(entry.id, { ...stampOf(entry), calls, request, verdict: 'unanswered', answers: [] });
    }
    const card = entry.type === 'answer' && entry.by === 'person' && cards.get(entry.proposal);
    if (card) card.answers.push(entry.answer);
  }
  return [...cards.values()].map(judged);
}

const VERDICTS = {
  accept: 'accepted',
  approve: 'accepted',
  terminal: 'accepted',
  reject: 'rejected',
  amend: 'rewritten',
  reply: 'answered',
} as const;

function judged(card: Answered): Answered {
  const { request, answers } = card;
  const [first] = answers;
  if (!first) return card;
  if (request.kind !== 'edit') return { ...card, verdict: VERDICTS[first.kind] };
  const hunks = verdictsOf(answers, request.diff.hunkCount);
  const given = Object.values(hunks);
  const isWhole = given.length === request.diff.hunkCount && new Set(given).size === 1;
  return { ...card, hunks, verdict: card.verdict === 'rewritten' ? card.verdict : (isWhole && given[0]) || 'partial' };
}

function reviewsIn(entries: Entry[]): Reviewed[] {
  const reviews = new Map<number, Reviewed>();
  for (const entry of entries) {
    const record = changeFact.of(entry);
    const taken = record?.by === 'takeBack' && reviews.get(record.entry ?? 0);
    if (taken) taken.takenBack = true;
    if (record?.by !== 'keep' && record?.by !== 'undo' && record?.by !== 'restore') continue;
    const paths = new Set([...record.deltas.map(({ path }) => path), ...Object.keys(record.reviews ?? {})]);
    reviews.set(entry.id, { entry: entry.id, at: entry.at, action: record.by, paths: [...paths] });
  }
  return [...reviews.values()];
}
