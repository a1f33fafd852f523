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
  /^\s*FAIL\s+(\S.* (?:> .+|\[.+\]))$/, // Vitest, and a Go package that does not build
  /^(?:FAILED|ERROR) (\S+\.py\b.*?)(?: - .*)?$/, // pytest
  /^(?:FAIL|ERROR): (\w+ \(.+\))/, // unittest
  /^\s*--- FAIL: (\S+)/, // Go
  /^(panic: .+?)(?: \[recovered.*)?$/,
  /^test (.+?)(?: \(line \d+\))? \.\.\. FAILED/, // Cargo
  /^(?:\[ERROR\] )?(?!Tests run)(\S+)(?: --)?\s+Time elapsed.*<<</, // Surefire
];
/** Jest names a file, and then the tests that fail in it. */
const JEST_FILE = /^\s*FAIL +(.+?)(?: \([\d.]+ m?s\))?$/;
const JEST_TEST = /^\s*● (?!Console$)(.+)/;
/** Below its totals, Mocha lists the same numbers with the names of suites. */
const MOCHA_TEST = /^ {2,}\d+\) (.+)/;
/** A place and a message, as compilers and linters print them. The line is left out, since edits move it. */
const DIAGNOSTIC =
  /^(?:\[ERROR\] |vet: )?([^\s:()]+\.\w+)(?::\d+(?::\d+)?:|\(\d+,\d+\):|:\[\d+,\d+\]|:\d+:\d+ -) +(?!note:)(\S.*)/;
/** ESLint puts the file above its problems, and rustc and Ruff put it below. */
const UNDER_FILE = /^\s+\d+:\d+\s+error\s+(.+)/;
const OVER_FILE = /^\s*(?:-->|,-\[|╭─\[) ?([^\s:]+):\d+/;

const PASSING = /^\s*(?:ok\b|[✓✔√]|(?:--- )?PASS\b)|\.\.\. ok$/;
const NOISE =
  /^\s*at .*(?:node:|node_modules|java\.base\/|org\.(?:junit|apache\.maven)\.)|\(node:\S+\)$|^\s*node:|^\s*$/;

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
  const totals = lines.findIndex((line) => /^ {2}\d+ passing\b/.test(line));
  let [file, suite] = ['', ''];
  for (const [index, line] of lines.entries()) {
    suite = JEST_FILE.exec(line)?.[1] ?? suite;
    const patterns = index < totals ? [...TESTS, MOCHA_TEST] : TESTS;
    const test =
      JEST_TEST.exec(line)?.[1]?.replace(/^/, () => suite && `${suite} > `) ??
      patterns.map((pattern) => pattern.exec(line)?.[1]).find(Boolean);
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
  const shown = new Set<string>();
  let [room, repeats] = [0, false];
  const kept = lines.filter((line) => {
    const plain = line.replaceAll(/\s+/g, ' ');
    const [our, their] = [longest(ours, plain), longest(theirs, plain)];
    if (PASSING.test(line) || their > our) room = 0;
    else if (our) [room, repeats] = [LINES_A_FAILURE, shown.has(line)];
    // Some runners print each failure again at the end.
    return room-- > 0 && !(repeats && shown.has(line)) && shown.add(line);
  });
  if (kept.length) return clip(kept.join('\n'), EXCERPT_LENGTH, '\n[cut]');
  const all = lines.filter((line) => !PASSING.test(line)).join('\n');
  return all.length > EXCERPT_LENGTH ? `[cut]\n${all.slice(-EXCERPT_LENGTH)}` : all;
}
