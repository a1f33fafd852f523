// Notices when the measure of the work was changed along with the work.
import { basename, relative, sep } from 'node:path';
import type { TestFlag } from '../../../protocol/evidence';
import { isInside } from '../../core/paths';
import type { Delta, FileHistory } from '../../core/snapshots';
import { count } from '../../core/text/clip';
import { diffLines } from '../../core/text/hunks';
import { manifestIn, scriptText } from './discover';

export const TEST_FOLDER = /^(?:tests?|spec|e2e|testdata|__tests__|__snapshots__)$/i;
const TEST_NAME = /[._](?:test|spec)\.\w+(?:\.snap)?$|^test_.*\.py$|^tests?\.\w+$|^conftest\.py$/;
const SETUP_NAME = /^(?:(?:jest|vitest|playwright|karma)\.conf(?:ig)?\.\w+|\.mocharc.*|pytest\.ini|conftest\.py)$/;

const SKIP =
  /\.(?:skip|skipIf|only|todo|fixme|fails|failing)\b|\b(?:xit|xtest|xdescribe|fdescribe)\(|\b(?:skip|todo|only): *(?!false)\S|\b(?:xfail|skipif|skipTest|skipUnless|expectedFailure)\b|\.Skip(?:f|Now)?\(|#\[ignore|@(?:Disabled|Ignore)\b|\/\/go:build ignore/g;
const ASSERTION = /assert|expect|should|\bt\.(?:Error|Fatal|Fail)|\braises\b|\brequire\./i;
/** Lines that start a new test, or bring in what one needs. */
const ADDITION = /^(?:(?:test|it|describe)[.(]|(?:async )?def |class |func |fn |#\[|@|import |from |use |t\.Run\()/;

export function isTest(relativePath: string): boolean {
  const parts = relativePath.split(sep);
  return TEST_NAME.test(parts.pop() ?? '') || parts.some((part) => TEST_FOLDER.test(part));
}

const section = (pattern: RegExp) => (text: string) => text.match(pattern)?.join('\n') ?? '';
const pytestSection = section(/^\[(?:tool[.:])?pytest.*(?:\r?\n(?!\[).*)*/gm);

/** Of files that hold much else, the part that decides what the checks do. */
const SETUP_PARTS: Record<string, (text: string) => string> = {
  'package.json': (text) => {
    const manifest = manifestIn(text);
    const scripts = ['test', 'lint', 'typecheck', 'type-check'].map((name) => scriptText(manifest.scripts, name));
    return [...scripts, JSON.stringify(Object(manifest).jest)].join('\n');
  },
  'pyproject.toml': pytestSection,
  'setup.cfg': pytestSection,
  'tox.ini': pytestSection,
  'pom.xml': section(/<(?:skipTests|maven\.test\.\w+|testFailureIgnore|excludes)>[^]*?<\//g),
  Makefile: section(/^(?:tests?|check|lint) *:.*(?:\r?\n\t.*)*/gm),
};
const rustTests = section(/#\[(?:cfg\(test\)|test)\][^]*/g);

const linesOf = (text: string) =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);

/** Undefined where tests were only added, or only their layout changed. */
function compare(before: string, after: string): Omit<TestFlag, 'path'> | undefined {
  const skips = (after.match(SKIP)?.length ?? 0) - (before.match(SKIP)?.length ?? 0);
  if (skips > 0) return { change: 'skipped', detail: `${count(skips, 'new mark')} such as skip or only` };
  const hunks = diffLines(linesOf(before), linesOf(after));
  const changed = hunks.filter(({ removed, added }) =>
    removed.length
      ? !removed.every((line) => /^(?:import|from|use) /.test(line))
      : !added.some((line) => ADDITION.test(line)),
  );
  if (!changed.length) return undefined;
  const assertions = changed.flatMap(({ removed }) => removed).filter((line) => ASSERTION.test(line)).length;
  return { change: 'edited', detail: assertions ? `${count(assertions, 'assertion')} changed or removed` : undefined };
}

export class TestWatch {
  readonly #history: () => FileHistory;
  readonly #known = new Map<string, TestFlag | undefined>();

  constructor(history: () => FileHistory) {
    this.#history = history;
  }

  /** Reads the versions that `flags` has not seen yet. */
  async study(work: Delta[], roots: readonly string[]): Promise<void> {
    for (const delta of work) {
      if (!this.#known.has(idOf(delta))) this.#known.set(idOf(delta), await this.#examine(delta, roots));
    }
  }

  /** A change that was not studied, as after Stop, is flagged by its name alone. */
  flags(work: Delta[], roots: readonly string[]): TestFlag[] {
    return work.flatMap(
      (delta) => (this.#known.has(idOf(delta)) ? this.#known.get(idOf(delta)) : byName(delta, roots)) ?? [],
    );
  }

  async #examine(delta: Delta, roots: readonly string[]): Promise<TestFlag | undefined> {
    const { path, before, after } = delta;
    const flag = byName(delta, roots);
    const setup = Object.hasOwn(SETUP_PARTS, basename(path)) ? SETUP_PARTS[basename(path)] : undefined;
    const isRust = !flag && path.endsWith('.rs');
    if (before === null || !(flag?.change === 'edited' || (!flag && setup) || isRust)) return flag;
    const texts = [before, after].map(async (version) =>
      version === null
        ? ''
        : (
            await this.#history()
              .content(path, version)
              .catch(() => undefined)
          )?.text,
    );
    const [old, now] = await Promise.all(texts);
    if (old === undefined || now === undefined) return flag;
    if (setup) {
      const kept = linesOf(setup(now));
      const [was, is] = [linesOf(setup(old)).join(), kept.join()];
      // A project's first script weakens nothing, but a first `skipTests` or `addopts` may.
      const onlyAdds = basename(path) === 'package.json' && linesOf(setup(old)).every((line) => kept.includes(line));
      return was === is || onlyAdds ? undefined : { path, change: 'configured' };
    }
    if (isRust && !rustTests(old)) return undefined;
    const difference = isRust ? compare(rustTests(old), rustTests(now)) : compare(old, now);
    return difference && { path, ...difference };
  }
}

const idOf = ({ path, before, after }: Delta) => `${path}\n${before}\n${after}`;

function byName({ path, before, after }: Delta, roots: readonly string[]): TestFlag | undefined {
  if (SETUP_NAME.test(basename(path))) return { path, change: 'configured' };
  const root = roots.find((each) => isInside(path, each));
  if (before === null || !root || !isTest(relative(root, path))) return undefined;
  return { path, change: after === null ? 'deleted' : 'edited' };
}
