import { relative } from 'node:path';
import { expect, test } from 'vitest';
import { readSmallText } from '../../../src/extension/adapters/settings/index.ts';
import { kindOf } from '../../../src/extension/features/checks/check.ts';
import { discover } from '../../../src/extension/features/checks/discover.ts';
import { excerpt, failuresIn } from '../../../src/extension/features/checks/failures.ts';
import { scratch } from '../../support/scratch.mjs';

const manifest = (scripts) => JSON.stringify({ scripts });
const npm = (scripts) => ({ 'package.json': manifest(scripts) });

test.each([
  [npm({ test: 'jest', lint: 'eslint .', typecheck: 'tsc' }), ['npm run lint', 'npm run typecheck', 'npm test']],
  [npm({ test: 'echo "Error: no test specified" && exit 1', lint: 'eslint --fix .' }), []],
  [npm({ test: 'npm run dev', dev: 'jest --watchAll', 'test:ci': 'jest --watchAll=false' }), ['npm run test:ci']],
  [npm({ test: 'react-scripts test', typecheck: 'tsc -w' }), ['npm test -- --watchAll=false']],
  [{ 'package.json': `\uFEFF${manifest({ test: 'ava' })}\r\n`, 'yarn.lock': '' }, ['yarn test']],
  [{ 'package.json': '{"scripts":' }, []],
  [
    {
      ...npm({ test: 'pnpm -r test', lint: 'eslint .' }),
      'pnpm-workspace.yaml': '',
      'a/package.json': manifest({ test: 'vitest' }),
      'other/package.json': manifest({ test: 'vitest' }),
    },
    ['pnpm run lint', 'a: pnpm test'],
  ],
  [{ ...npm({ test: 'jest' }), 'a/fixtures/package.json': manifest({ test: 'x' }) }, ['npm test']],
  [{ 'tests/test_a.py': '' }, ['python3 -m pytest -q']],
  [
    { 'a/pyproject.toml': '[tool.ruff]\r\n[tool.pytest]', 'uv.lock': '' },
    ['a: uv run ruff check', 'a: uv run pytest -q'],
  ],
  [{ 'a/pytest.ini': '', '.venv/bin/python': '' }, ['a: ../.venv/bin/python -m pytest -q']],
  [{ 'go.mod': '', Makefile: 'test:\n\tgo test ./...' }, ['go vet ./...', 'go test ./...']],
  [{ 'Cargo.toml': '[workspace]', 'a/Cargo.toml': '' }, ['a: cargo test --no-fail-fast']],
  [{ 'pom.xml': '<module>a</module>', 'a/pom.xml': '', mvnw: '' }, ['./mvnw -B -q test -pl a -am']],
  [{ Makefile: 'test := 1\nall check: a.c\r\nlint:\n' }, ['make lint', 'make check']],
])('in %j the checks are %j', (files, expected) => {
  const { root, path } = scratch(files);
  const found = discover([path('a/fixtures/changed')], [root], readSmallText);
  const named = found.map(({ command, folder }) => [relative(root, folder), command].filter(Boolean).join(': '));
  expect(named).toEqual(expected);
  expect(found.filter(({ command }) => !kindOf(command))).toEqual([]);
});

test.each([
  ['✔ fine (1ms)\n✖ adds (2.5ms)\n✖ failing tests:\n✖ adds (2.5ms)', ['adds']],
  ['not ok 1 - adds\nnot ok 2 - later # TODO', ['adds']],
  [
    'FAIL a.test.js (5.1 s)\n  ● math › adds\nFAIL b.test.js\n  ● math › adds',
    ['a', 'b'].map((file) => `${file}.test.js > math › adds`),
  ],
  [' FAIL  a.test.js > adds\n FAIL  b.test.js [ b.test.js ]', ['a.test.js > adds', 'b.test.js [ b.test.js ]']],
  ['  math\n    1) adds\n  0 passing (2ms)\n  1) math\n       adds:', ['adds']],
  ['t.py:3: AssertionError\n= short test summary info =\nFAILED t.py::test_a[1] - assert 1\r', ['t.py::test_a[1]']],
  ['--- FAIL: TestAdds (0.00s)\n    a_test.go:3: got -1\nFAIL\nFAIL\tp\t0.002s', ['TestAdds']],
  ['./a.go:2:9: undefined: x\nFAIL\tp [build failed]', ['./a.go: undefined: x', 'p [build failed]']],
  ['warning: unused\n --> src/lib.rs:2:4\ntest tests::adds ... FAILED', ['tests::adds']],
  ['error[E0308]: mismatched types\n --> src/lib.rs:1:30', ['src/lib.rs: error[E0308]: mismatched types']],
  ['adds(CalcTest)  Time elapsed: 0.01 sec  <<< FAILURE!', ['adds(CalcTest)']],
  ['[ERROR] CalcTest.adds -- Time elapsed: 0.01 s <<< FAILURE!', ['CalcTest.adds']],
  ['a.ts(1,7): error TS1: no\na.ts(9,7): error TS1: no', ['a.ts: error TS1: no', 'a.ts: error TS1: no (2)']],
  ['/p/a.js\n  2:19  error  unused   rule\n  3:1  warning  meh\n✖ 2 problems', ['/p/a.js: unused rule']],
])('the failures in %j are %j', (output, names) => {
  expect(failuresIn(output)).toEqual(names);
});

test('output with no names is the same failure only if its words are the same', () => {
  expect(failuresIn('broke after 1.2s')).toEqual(failuresIn('broke after 30ms'));
  expect(failuresIn('broke')).not.toEqual(failuresIn('broke again'));
});

test('an excerpt has a failure’s details once, and no stack of the runtime', () => {
  const failure = '✖ adds (1ms)\n  1 !== 2\n    at run (node:internal/test:1:1)\n';
  const output = `${failure}✖ adds more (1ms)\n  old news\n✔ fine\n${failure}`;
  expect(excerpt(output, ['adds'], ['adds more'])).toBe('✖ adds (1ms)\n  1 !== 2');
});
