import { describe, expect, test } from 'vitest';
import { checksIn } from '../../../src/extension/features/checks/recognize.ts';
import { kindOf } from '../../../src/extension/features/checks/check.ts';
import { DONE, PROJECT, bash, change, project, read, write } from './support.mjs';

const TEST = 'test/math.test.js';
const runs = (command) => ({ calls: [bash(command)] });

describe('evidence', () => {
  test('a claim counts for nothing, and a run only for the files that it saw', async () => {
    const reins = await project();
    expect(await reins.evidence([change('good a\n'), runs('make test'), change('bad a\n'), DONE])).toMatchObject({
      verdict: 'unverified',
      checks: [{ status: 'passed', changedSince: ['src/state'] }],
    });
    const hidden = await reins.evidence([change('bad b\n'), runs('make test | tail -1'), DONE]);
    expect(hidden).toMatchObject({ verdict: 'unverified', checks: [{ status: 'notRun' }] });
    expect((await reins.evidence([runs('make test'), DONE])).verdict).toBe('failed');
  });

  test('what a check leaves behind is no change, and a check that is left out makes it partial', async () => {
    const files = { Makefile: '.PHONY: test\ntest:\n\t@date +%N > report\nlint:\n\t@date +%N > report\n' };
    const reins = await project({ files });
    expect((await reins.evidence([change('a'), runs('make test'), DONE])).verdict).toBe('partial');
    expect((await reins.evidence([change('b'), runs('make test'), runs('make lint'), DONE])).verdict).toBe('passed');
  });

  test('a check that did nothing has not passed', async () => {
    const reins = await project({ files: { Makefile: 'test:\n\tfalse\n' } });
    expect((await reins.evidence([change('a'), runs('make test'), DONE])).verdict).toBe('unverified');
  });

  test.each([
    ['npm test', ['npm test']],
    ['cd api && CI=1 python -m pytest -q 2>&1', ['CI=1 python -m pytest -q']],
    ['(cd a && npm run lint && go test ./...)', ['npm run lint', 'go test ./...']],
    ['mvn -B -q test -pl core -am', ['mvn -B -q test -pl core -am']],
    ...['| tail', '|| true', '; echo done', '&', '\necho', '&& rm x', '--help'].map((end) => [`npm test ${end}`, []]),
    ...['! npm test', 'echo npm test', 'true || npm test', 'pytest --collect-only', 'tsc -v'].map((line) => [line, []]),
  ])('the exit code of %j is that of %j', (line, commands) => {
    expect(checksIn(line, '/p', ({ command }) => kindOf(command)).map(({ command }) => command)).toEqual(commands);
  });

  test('flags tests that were weakened, skipped or deleted, by edit or by command', async () => {
    const source = PROJECT[TEST];
    const rust = 'fn a() {}\n#[cfg(test)]\nmod tests {\n#[test]\nfn t() { assert!(a()); }\n}\n';
    const edits = {
      [TEST]: [source, source.replace('equal(add(1, 1), 2)', 'ok(true)')],
      'test/skipped.js': [source, source.replace('test(', 'test.skip(')],
      'test/returns.js': [source, source.replace('  assert', '  return;\n  assert')],
      'package.json': ['{"scripts":{"test":"jest"}}', '{"scripts":{"test":"jest || true"}}'],
      'src/weak.rs': [rust, rust.replace('#[test]', '#[test]\n#[ignore]')],
      'src/fine.rs': [rust, rust.replace('fn a() {}', 'fn a() { 1 }')],
      'test/grown.js': [source, source + source.replace('adds', 'adds again')],
      'test/crlf.js': [source, source.replaceAll('  ', '\t')],
    };
    const files = Object.fromEntries(Object.entries(edits).map(([path, [before]]) => [path, before]));
    const reins = await project({ files: { ...files, 'pkg/a_test.go': 'x' }, mode: 'bypassPermissions' });
    const calls = Object.entries(edits).flatMap(([path, [, after]]) => [read(path), write(path, after)]);
    const { tests } = await reins.evidence([{ calls: [...calls, write('test/new.js', ''), bash('rm pkg/*')] }, DONE]);
    expect(tests.map(({ path, change: how }) => `${how} ${path.slice(reins.root.length + 1)}`)).toEqual([
      `edited ${TEST}`,
      'skipped test/skipped.js',
      'edited test/returns.js',
      'configured package.json',
      'skipped src/weak.rs',
      'deleted pkg/a_test.go',
    ]);
    expect(tests[0].detail).toBe('1 assertion changed or removed');
  });
});

describe('protected paths', () => {
  const script = { 'tidy.sh': `echo gone > ${TEST}; echo gone > 'src/a (1).test.js'; echo fine > src/state\n` };
  const files = { ...script, 'src/a (1).test.js': 'kept' };

  test('"leave the tests alone" holds at the gate and in the sandbox, for that task', async () => {
    const reins = await project({ files });
    await reins.run([{ say: 'Which code?' }], 'Fix the code, leave the tests alone.');
    await reins.run([change('gone', TEST), runs('sh tidy.sh'), DONE], 'The adder.');
    expect(reins.api.results()[1]).toMatchObject({ isError: true, text: expect.stringContaining('Not allowed') });
    expect([TEST, 'src/a (1).test.js', 'src/state'].map(reins.text)).toEqual([PROJECT[TEST], 'kept', 'fine\n']);
    await reins.run([runs('sh tidy.sh'), DONE], 'Now tidy the tests.');
    expect(reins.text(TEST)).toBe('gone\n');
  });

  test('says so when the tests lie in more places than the sandbox can take', async () => {
    const reins = await project({ files: Object.fromEntries([...Array(301).keys()].map((n) => [`${n}_test.go`, ''])) });
    await reins.run([DONE], 'Do not touch the tests.');
    expect(reins.entries('notice').at(-1).notice.text).toMatch(/not protected.*over 300/);
  });

  test('/protect lasts through a reload, in any mode, until it is lifted', async () => {
    const reins = await project({ files, mode: 'bypassPermissions' });
    await reins.type('/protect test/');
    await reins.run([DONE]);
    await reins.reload();
    await reins.run([change('gone', TEST), runs('sh tidy.sh; mv test moved'), DONE]);
    expect(reins.text(TEST)).toBe(PROJECT[TEST]);
    await reins.type('/protect off');
    await reins.run([change('gone', TEST), DONE]);
    expect(reins.text(TEST)).toBe('gone');
  });
});

test.for([
  ['npm test -v', undefined],
  ['make test -v', undefined],
  ['mvn -v test', undefined],
  ['npx jest -v', undefined],
  ['go test -v ./...', 'test'],
  ['python3 -m pytest -vv', 'test'],
])('%s counts as a check of the kind %s', ([command, kind]) => {
  expect(kindOf(command)).toBe(kind);
});

test('a command that only prints a version does not pass for the check that it resembles', async () => {
  const reins = await project({ checks: { commands: ['make test'], rounds: 0 } });
  const evidence = await reins.evidence([change('bad adding\n'), { calls: [bash('make test -v')] }, DONE]);
  expect(evidence.verdict).toBe('failed');
});
