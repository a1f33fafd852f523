// A file's baseline and its present text as one list of lines, so that each line has an author.
import { type Hunk, diffLines, splitLines } from '../../core/text/hunks';

/** `added` and `removed` name the turn in which the agent did so. A line with neither is settled. */
export interface Line {
  text: string;
  added?: number;
  removed?: number;
}

export type Verdict = 'keep' | 'undo';

const isMarked = (line: Line | undefined) => line?.added !== undefined || line?.removed !== undefined;
const inBaseline = (line: Line) => line.added === undefined;
const inPresent = (line: Line) => line.removed === undefined;
const texts = (lines: Line[]) => lines.map(({ text }) => text);
const settled = (some: string[]): Line[] => some.map((text) => ({ text }));

export const weaveOf = (text: string): Line[] => settled(splitLines(text));
export const baselineOf = (lines: Line[]): string => texts(lines.filter(inBaseline)).join('');
export const presentOf = (lines: Line[]): string => texts(lines.filter(inPresent)).join('');

export function turnsOf(lines: Line[]): number[] {
  const turns = new Set(lines.filter(isMarked).flatMap(({ added, removed }) => [added ?? [], removed ?? []].flat()));
  return [...turns].toSorted((a, b) => a - b);
}

/** Makes `text` the present. Without a turn the edit is the person's, and goes into the baseline too. */
export function edit(lines: Line[], text: string, turn?: number): Line[] {
  const places = lines.flatMap((line, index) => (inPresent(line) ? index : []));
  const gone = new Set<Line>();
  const inserted = new Map<number, string[]>();
  const superseded = new Set<Line>();
  for (const { at, removed, added } of diffLines(texts(lines.filter(inPresent)), splitLines(text))) {
    for (const place of places.slice(at, at + removed.length)) gone.add(lines[place] as Line);
    const next = places[at] ?? lines.length;
    let end = removed.length ? (places[at + removed.length - 1] as number) + 1 : next;
    // What the person puts above a replacement goes above the replaced lines too.
    if (turn === undefined && !removed.length && isMarked(lines[next])) end = (places[at - 1] ?? -1) + 1;
    inserted.set(end, added);
    if (turn !== undefined || !added.length) continue;
    for (const run of runsAround(lines, Math.min(next, end), end)) {
      if (supersedes(run, gone, added)) for (const line of run) if (!inPresent(line)) superseded.add(line);
    }
  }
  const result: Line[] = [];
  for (let index = 0; index <= lines.length; index++) {
    for (const each of inserted.get(index) ?? [])
      result.push(turn === undefined ? { text: each } : { text: each, added: turn });
    const line = lines[index];
    if (!line || superseded.has(line)) continue;
    if (!gone.has(line)) result.push(line);
    else if (turn !== undefined && line.added !== turn) result.push({ ...line, removed: turn });
  }
  return mend(result);
}

/** The person has rewritten all that the agent put there, or has put back all that it took out. */
function supersedes(run: Line[], gone: Set<Line>, typed: string[]): boolean {
  const added = run.filter(inPresent);
  const removed = texts(run.filter(inBaseline)).join('');
  return added.length ? added.every((line) => gone.has(line)) : `\n${typed.join('')}`.includes(`\n${removed}`);
}

/** Stretches of marked lines, as [start, end). */
function runsOf(lines: Line[], from = 0, to = lines.length): [number, number][] {
  const runs: [number, number][] = [];
  for (let start = from, end; start < to; start = end + 1) {
    for (end = start; isMarked(lines[end]);) end++;
    if (end > start) runs.push([start, end]);
  }
  return runs;
}

function runsAround(lines: Line[], from: number, to: number): Line[][] {
  while (isMarked(lines[from - 1])) from--;
  return runsOf(lines, from, to + 1).map(([start, end]) => lines.slice(start, end));
}

/** A run's two sides are compared again, since the agent may have put back what it took out. */
function sidesOf(run: Line[]): { old: Line[]; now: Line[]; hunks: Hunk[] } {
  const old = run.filter(inBaseline);
  const now = run.filter(inPresent);
  return { old, now, hunks: diffLines(texts(old), texts(now)) };
}

/** From the baseline to the present. */
export function hunksOf(lines: Line[]): Hunk[] {
  let added = 0;
  return runsOf(lines).flatMap(([start, end]) => {
    const { old, hunks } = sidesOf(lines.slice(start, end));
    const offset = start - added;
    added += end - start - old.length;
    return hunks.map((hunk) => ({ ...hunk, at: hunk.at + offset }));
  });
}

/** `chosen` indexes `hunksOf(lines)`. */
export function settleHunks(lines: Line[], chosen: Set<number>, verdict: Verdict): Line[] {
  const parts: Line[][] = [];
  let next = 0;
  let index = 0;
  for (const [start, end] of runsOf(lines)) {
    const { old, now, hunks } = sidesOf(lines.slice(start, end));
    const first = index;
    index += hunks.length;
    if (!hunks.some((_, offset) => chosen.has(first + offset))) continue;
    parts.push(lines.slice(next, start));
    next = end;
    let [inOld, inNow] = [0, 0];
    for (const [offset, { at, removed, added }] of hunks.entries()) {
      parts.push(settled(texts(old.slice(inOld, at))));
      inNow += at - inOld;
      if (chosen.has(first + offset)) parts.push(settled(verdict === 'keep' ? added : removed));
      else parts.push(old.slice(at, at + removed.length), now.slice(inNow, inNow + added.length));
      inOld = at + removed.length;
      inNow += added.length;
    }
    parts.push(settled(texts(old.slice(inOld))));
  }
  return mend([...parts, lines.slice(next)].flat());
}

/** Whether a later turn has replaced lines that this one added. */
export function isBuiltOn(lines: Line[], turn: number): boolean {
  return lines.some(({ added, removed }) => added === turn && removed !== undefined);
}

export function settleTurns(lines: Line[], covers: (turn: number) => boolean, verdict: Verdict): Line[] {
  const [dropped, cleared] = verdict === 'keep' ? (['removed', 'added'] as const) : (['added', 'removed'] as const);
  const isCovered = (turn: number | undefined) => turn !== undefined && covers(turn);
  return mend(
    lines
      .filter((line) => !isCovered(line[dropped]))
      .map((line) => (isCovered(line[cleared]) ? { ...line, [cleared]: undefined } : line)),
  );
}

/** A line that was last, and has no line end, gets one on each side where something now follows it. */
function mend(lines: Line[]): Line[] {
  const lastPresent = lines.findLastIndex(inPresent);
  const lastBaseline = lines.findLastIndex(inBaseline);
  return lines.flatMap((line, index) => {
    if (line.text.endsWith('\n')) return line;
    const ended = { ...line, text: line.text + (lines[index + 1]?.text.endsWith('\r\n') ? '\r\n' : '\n') };
    if (inPresent(line) && index < lastPresent) return ended;
    if (!inBaseline(line) || index >= lastBaseline) return line;
    if (!inPresent(line)) return ended;
    const turn = lines[lastBaseline]?.removed;
    return [
      { ...ended, removed: turn },
      { ...line, added: turn },
    ];
  });
}
