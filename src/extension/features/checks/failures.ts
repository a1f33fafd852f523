// Names the failures in a check's output, so that two runs can be compared.
import { createHash } from 'node:crypto';
import { clip } from '../../core/text/clip';

const MAX_FAILURES = 2000;
const MAX_LINE_LENGTH = 500;
const LINES_A_FAILURE = 25;
const EXCERPT_LENGTH = 3000;

const TESTS = [
  /^\s*not ok \d+ (?:- )?(?!.*# (?:TODO|SKIP))(.+)/, // TAP
  /^\s*✖ (?!failing tests:|\d+ problems?)(.+?)(?: \([\d.]+m?s\))?$/, // Node
  /^\s*● (?!Console$)(.+)/, // Jest
  /^\s*FAIL\s+(\S.*?)(?:\s+\(?[\d.]+ ?m?s\)?)?$/, // Vitest, and the files and packages of Jest and Go
  /^ {2,}\d+\) (.+?):?$/, // Mocha
  /^(?:FAILED|ERROR) (\S+\.py\b.*?)(?: - .*)?$/, // pytest
  /^(?:FAIL|ERROR): (\w+ \(.+\))/, // unittest
  /^\s*--- FAIL: (\S+)/, // Go
  /^test (.+?)(?: \(line \d+\))? \.\.\. FAILED/, // Cargo
  /^\[ERROR\] (?!Tests run)(\S+)(?: --)?\s+Time elapsed.*<<</, // Surefire
];
/** A place and a message, as compilers and linters print them. The line is left out, since edits move it. */
const DIAGNOSTIC =
  /^(?:\[ERROR\] |vet: )?([^\s:()]+\.\w+)(?::\d+(?::\d+)?:|\(\d+,\d+\):|:\[\d+,\d+\]|:\d+:\d+ -) +(?!note:)(\S.*)/;
/** ESLint puts the file above its problems, and rustc and Ruff put it below. */
const UNDER_FILE = /^\s+\d+:\d+\s+error\s+(.+)/;
const OVER_FILE = /^\s*(?:-->|,-\[|╭─\[) ?([^\s:]+):\d+/;

const PASSING = /^\s*(?:ok\b|[✓✔√]|(?:--- )?PASS\b)|\.\.\. ok$/;
const NOISE = /^\s*(?:at )?.*(?:node:internal|node:async_hooks|node_modules|site-packages)\b|^\s*$/;

/** With no name that it knows, the whole output is one failure, which equals another only if all its words do. */
export function failuresIn(output: string): string[] {
  const lines = output.split('\n').map((line) => line.slice(0, MAX_LINE_LENGTH).trimEnd());
  const names = new Set<string>();
  const seen = new Map<string, number>();
  const addProblem = (path: string, message: string) => {
    const name = `${path}: ${message.trim().replaceAll(/\s+/g, ' ')}`;
    const times = (seen.get(name) ?? 0) + 1;
    seen.set(name, times);
    names.add(times > 1 ? `${name} (${times})` : name);
  };
  // pytest prints places in its tracebacks, and names every failure at the end.
  const tracesBack = lines.some((line) => line.includes('short test summary info'));
  let file = '';
  for (const [index, line] of lines.entries()) {
    const test = TESTS.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
    const [, path, message] = (!tracesBack && DIAGNOSTIC.exec(line)) || [];
    const [under, over] = [UNDER_FILE.exec(line)?.[1], OVER_FILE.exec(line)?.[1]];
    const above = lines[index - 1] ?? '';
    if (test) names.add(test.replaceAll(/\s+/g, ' '));
    else if (path && message) addProblem(path, message);
    else if (under) addProblem(file, under);
    else if (over && !/^\s*(?:warning|note|help|[!⚠])/.test(above)) addProblem(over, above);
    else if (/^\S/.test(line)) file = line;
    if (names.size >= MAX_FAILURES) break;
  }
  if (names.size) return [...names];
  const words = output.replaceAll(/[\d.]+ ?m?s\b|\d\d:\d\d:\d\d\S*|\/tmp\/\S+/g, '');
  return [`#${createHash('sha256').update(words).digest('hex').slice(0, 12)}`];
}

export const isNamed = (failure: string): boolean => !/^#[\da-f]{12}$/.test(failure);

/** The part of a name by which output, or a person, refers to a failure. */
export function shortName(failure: string): string {
  const last = failure.split(/::| [>›] |(?<=^\S+\.\w+): /).at(-1) ?? failure;
  return last.replace(/ \(\d+\)$/, '').replace(/^(?:[\w$]+\.)+(?=[\w$]+$)/, '');
}

/** What the output says of the `wanted` failures, and nothing of the `others`. */
export function excerpt(output: string, wanted: string[], others: string[]): string {
  const lines = output.split('\n').filter((line) => !NOISE.test(line));
  const [ours, theirs] = [wanted.filter(isNamed).map(shortName), others.map(shortName)];
  const longest = (names: string[], line: string) =>
    Math.max(0, ...names.filter((name) => line.includes(name)).map(({ length }) => length));
  let room = 0;
  const kept = lines.filter((line) => {
    const plain = line.replaceAll(/\s+/g, ' ');
    const [our, their] = [longest(ours, plain), longest(theirs, plain)];
    if (PASSING.test(line) || their > our) room = 0;
    else if (our) room = LINES_A_FAILURE;
    return room-- > 0;
  });
  if (kept.length) return clip(kept.join('\n'), EXCERPT_LENGTH, '\n[cut]');
  const all = lines.filter((line) => !PASSING.test(line)).join('\n');
  return all.length > EXCERPT_LENGTH ? `[cut]\n${all.slice(-EXCERPT_LENGTH)}` : all;
}
