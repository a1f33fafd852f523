// What is said about one evaluation or two, in a form that both the terminal and the page can show.
import { basename } from 'node:path';
import { count } from '../../extension/core/text/clip';
import { dollars } from '../../protocol/usage';
import type { Attempt, Evaluation } from './results';
import { mean, signTest, solveRate, sum } from './statistics';

const SIGNIFICANT = 0.05;

export interface Summary {
  title: string;
  /** The first row is the head, and the first column names each row. */
  table: string[][];
  /** Said after the table. */
  conclusions: string[];
  evaluations: Evaluation[];
}

export const percent = (share: number) => `${Math.round(share * 100)}%`;
const money = (usd: number | null) => (usd === null ? 'unknown' : dollars(usd));
const having = (attempts: Attempt[], outcome: Attempt['outcome']) =>
  attempts.filter((each) => each.outcome === outcome).length;
const shareOf = (attempts: Attempt[]) => having(attempts, 'pass') / attempts.length;
const costOf = (attempts: Attempt[]) =>
  attempts.some(({ usd }) => usd === null) ? null : sum(attempts.map(({ usd }) => usd ?? 0));

export function duration(seconds: number): string {
  if (seconds < 100) return `${seconds.toFixed(seconds < 10 ? 1 : 0)} s`;
  return seconds < 6000 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function byTask({ plan, attempts }: Evaluation): Map<string, Attempt[]> {
  const tasks = new Map(plan.tasks.map(({ id }): [string, Attempt[]] => [id, []]));
  for (const attempt of attempts) tasks.get(attempt.task)?.push(attempt);
  return tasks;
}

/** The solve rate is null until an attempt has been made. */
export function totalsOf(evaluation: Evaluation) {
  const { plan, attempts, spent } = evaluation;
  const shares = [...byTask(evaluation).values()].filter(({ length }) => length).map(shareOf);
  return {
    solved: shares.length ? solveRate(shares) : null,
    tasks: shares.length,
    passed: having(attempts, 'pass'),
    failed: having(attempts, 'fail'),
    errors: having(attempts, 'error'),
    notRun: plan.tasks.length * plan.repeats - attempts.length,
    usd: spent,
    tokens: sum(attempts.map(({ tokens }) => tokens)),
    seconds: sum(attempts.map(({ seconds }) => seconds)),
  };
}

export function describeConfiguration({ plan: { configuration, repeats, budget, release } }: Evaluation): string {
  const { model, without, maxTurns, home, seconds, systemPrompt } = configuration;
  const parts = [
    model,
    without.length && `without ${without.join(', ')}`,
    home && `the home ${basename(home)}`,
    systemPrompt.override && 'its own system prompt',
    systemPrompt.append && 'an addition to the system prompt',
    `${count(repeats, 'attempt')} a task`,
    `at most ${maxTurns ? `${count(maxTurns, 'model call')} and ` : ''}${duration(seconds)} each`,
    budget && `budget ${dollars(budget)}`,
    `Reins ${release}`,
  ];
  return parts.filter(Boolean).join('; ');
}

export function describeTotals(evaluation: Evaluation): string[] {
  const { solved, tasks, passed, failed, errors, notRun, usd, tokens, seconds } = totalsOf(evaluation);
  const lines = [
    solved &&
      `Solved ${percent(solved.rate)} (95% interval ${percent(solved.low)} to ${percent(solved.high)}, from ${count(tasks, 'task')}).`,
    `${passed} passed, ${failed} failed, ${count(errors, 'error')}.${errors ? ' An error counts as not solved.' : ''}`,
    `Cost ${money(usd)}, ${tokens.toLocaleString('en-US')} tokens, ${duration(seconds)} of agent time.`,
    notRun && `Incomplete: ${count(notRun, 'attempt')} not run.`,
  ];
  return lines.filter((line) => typeof line === 'string');
}

/** Cost and time are the means of an attempt. */
function cells(attempts: Attempt[] = []): string[] {
  if (!attempts.length) return ['not run', '', '', ''];
  const [{ length }, cost] = [attempts, costOf(attempts)];
  return [
    `${having(attempts, 'pass')}/${length}`,
    `${having(attempts, 'error')}`,
    money(cost && cost / length),
    duration(mean(attempts.map(({ seconds }) => seconds))),
  ];
}

const HEAD = ['Passed', 'Errors', 'Mean cost', 'Mean time'];

export function summarize(evaluation: Evaluation): Summary {
  const rows = [...byTask(evaluation)].map(([id, attempts]) => [id, ...cells(attempts)]);
  return { title: evaluation.name, table: [['Task', ...HEAD], ...rows], conclusions: [], evaluations: [evaluation] };
}

export function compare(a: Evaluation, b: Evaluation): Summary {
  const [ofA, ofB] = [byTask(a), byTask(b)];
  const digests = [a, b].map(({ plan }) => new Map(plan.tasks.map(({ id, digest }) => [id, digest])));
  const differences: number[] = [];
  function change(id: string): string {
    const [first = [], second = []] = [ofA.get(id), ofB.get(id)];
    if (!first.length || !second.length) return 'not in both';
    const trees = new Set([...first, ...second].flatMap(({ tree }) => tree ?? []));
    if (digests[0]?.get(id) !== digests[1]?.get(id) || trees.size > 1) return 'task changed';
    const difference = shareOf(second) - shareOf(first);
    differences.push(difference);
    return difference > 0 ? 'B better' : difference < 0 ? 'A better' : 'same';
  }
  const ids = [...new Set([...ofA.keys(), ...ofB.keys()])];
  const head = [
    'Task',
    ...['A', 'B'].flatMap((side) => ['passed', 'errors', 'cost', 'time'].map((name) => `${side} ${name}`)),
    'Result',
  ];
  const table = [head, ...ids.map((id) => [id, ...cells(ofA.get(id)), ...cells(ofB.get(id)), change(id)])];
  const left = ids.length - differences.length;
  const conclusions = [...verdictOn(differences), ...(left ? [`${count(left, 'task')} could not be compared.`] : [])];
  return { title: `${a.name} (A) and ${b.name} (B)`, table, conclusions, evaluations: [a, b] };
}

function verdictOn(differences: number[]): string[] {
  if (!differences.length) return [];
  const [better, worse] = [
    differences.filter((each) => each > 0).length,
    differences.filter((each) => each < 0).length,
  ];
  const [points, chance] = [Math.round(mean(differences) * 100), signTest(better, worse)];
  const test = `sign test, p ${chance < 0.001 ? '< 0.001' : `= ${chance.toFixed(3)}`}`;
  return [
    `Of ${count(differences.length, 'task')}, B is better at ${better} and worse at ${worse}. Its solve rate differs by ${points > 0 ? '+' : ''}${count(points, 'point')}.`,
    chance < SIGNIFICANT
      ? `${better > worse ? 'B' : 'A'} wins more tasks than chance explains (${test}).`
      : `Chance could explain that (${test}).`,
  ];
}

export const labelOf = ({ evaluations }: Summary, index: number) =>
  `${evaluations.length > 1 ? `${'AB'[index]}: ` : ''}${evaluations[index]?.name}`;

export function asText(summary: Summary): string {
  const { table, evaluations, conclusions } = summary;
  const widths = table[0]?.map((_, column) => Math.max(...table.map((row) => row[column]?.length ?? 0))) ?? [];
  const line = (row: string[]) => row.map((cell, column) => cell[column ? 'padStart' : 'padEnd'](widths[column] ?? 0));
  const blocks = evaluations.map((each, index) => [
    `${labelOf(summary, index)} (${describeConfiguration(each)})`,
    ...describeTotals(each),
  ]);
  const parts = [table.map((row) => line(row).join('  ').trimEnd()), ...blocks, conclusions];
  return parts
    .filter(({ length }) => length)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
