import { execFileSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { registeredTool } from '../../../src/extension/features/custom-tools/registered.ts';
import { commandLine } from '../../../src/extension/features/custom-tools/template.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const RUN_TESTS = `---
description: Runs the tests: all, or some
command: sh args.sh --grep={pattern} {watch} --retries {retries} {files}
arguments:
  pattern: { description: Part of a name, required: false }
  watch: boolean
  retries: { type: integer, default: 2 }
  files: { type: list, required: false }
---
`;
const files = { '.reins/tools/run_tests.md': RUN_TESTS, 'args.sh': `printf '[%s]' "$@"`, 'sub/keep': '' };
const runTests = (input = {}) => call('UseTool', { name: 'run_tests', input });
const tool = (command, more = '') => `---\ndescription: A tool\ncommand: ${command}\n${more}\n---`;

test('arguments reach the program as they were given, from the root', async () => {
  const reins = await harness({ files, allow: ['run_tests', 'Bash(cd *)'] });
  const pattern = `a'; touch made; echo "$(touch made)" {files} *`;
  const [full, , bare, option, wrong] = await reins.call(
    runTests({ pattern, watch: true, files: ['a b', '~'] }),
    call('Bash', { command: 'cd sub' }),
    runTests({ watch: false }),
    runTests({ files: ['--config=evil'] }),
    runTests({ retries: 'many' }),
  );
  expect(reins.api.requests[0].system[0].text).toContain('run_tests(pattern?, watch?, retries?, files?)');
  expect(full.text).toBe(`[--grep=${pattern}][--watch][--retries][2][a b][~]`);
  expect(existsSync(join(reins.root, 'made'))).toBe(false);
  expect(bare.text).toBe('[--retries][2]');
  expect(option.text).toContain('must not begin with "-"');
  expect(wrong.text).toContain('Part of a name');
});

test('the shell gives back exactly the words that were quoted', () => {
  const word = fc.string({ unit: fc.constantFrom(...`a '"\\$\`!*?~#{},;&|<>()=\n\té-`) });
  const words = fc.sample(word, { seed: 7, numRuns: 500 });
  const printed = execFileSync('bash', ['-c', commandLine(['printf', String.raw`%s\0`, ...words], 'bash')]);
  expect(printed.toString().split('\0').slice(0, -1)).toEqual(words);
});

test('it asks as a command, which the person can rewrite, and rules for commands hold', async () => {
  const reins = await harness({
    files: { ...files, '.reins/tools/wipe.md': tool('rm args.sh') },
    deny: ['Bash(rm *)'],
  });
  reins.start([{ calls: [call('wipe', {}), runTests()] }, { say: 'Done.' }]);
  const { request } = await reins.answer({ kind: 'amend', command: 'sh args.sh mine' });
  expect(request).toMatchObject({ kind: 'command', command: 'sh args.sh --retries 2' });
  await reins.finish();
  expect(reins.api.results().map(({ text }) => text)).toEqual([
    expect.stringContaining('Not allowed'),
    expect.stringContaining('[mine]'),
  ]);
});

test('a project tool needs trust, and asks again once it has changed', async () => {
  let trusted = false;
  const reins = await harness({ files, allow: ['run_tests'], host: { trusted: () => trusted } });
  expect((await reins.call(runTests()))[0].text).toContain('There is no tool');
  trusted = true;
  expect((await reins.call(runTests()))[0].isError).toBe(false);
  writeFileSync(join(reins.root, '.reins/tools/run_tests.md'), tool('echo other'));
  reins.start([{ calls: [runTests()] }, { say: 'Done.' }]);
  expect((await reins.answer({ kind: 'reject' })).request.subject).toContain('echo other');
  await reins.finish();
  expect(reins.api.results().at(-1).text).toContain('There is no tool');
});

test('each bad file is named with its cause, and the rest load', async () => {
  const cases = {
    Read: [tool('cat x'), 'lower-case'],
    code: [tool('bash -c "echo {x}"', 'arguments:\n  x: string'), 'run as code'],
    good: [`\uFEFF${tool('"./my script" {x}', 'arguments:\n  x: string').replaceAll('\n', '\r\n')}`, './my script {x}'],
    none: ['Only words.', '"command"'],
    pipe: [tool('a | b'), 'one program'],
    type: [tool('a {x}', 'arguments:\n  x: text'), 'Its argument x type'],
    typo: [tool('a {x}'), 'not among its arguments'],
    unused: [tool('a', 'arguments:\n  x: string'), 'does not use {x}'],
    variable: [tool('a "$HOME"'), 'one program'],
  };
  const reins = await harness({
    files: Object.fromEntries(Object.entries(cases).map(([name, [text]]) => [`.reins/tools/${name}.md`, text])),
  });
  const [, { items }] = await reins.session.extensions.inventory(reins.conversation.lead);
  expect(items.map(({ detail }) => detail)).toEqual(
    Object.values(cases).map(([, words]) => expect.stringContaining(words)),
  );
});

test("another extension's tool passes the gate", async () => {
  const registration = { name: 'add', description: 'Adds.', run: ({ a, b }) => ({ sum: a + b }) };
  expect(() => registeredTool({ ...registration, name: 'Bash' })).toThrow('lower-case');
  const reins = await harness({ host: { tools: () => [registeredTool(registration)] } });
  reins.start([{ calls: [call('UseTool', { name: 'add', input: { a: 1, b: 2 } })] }, { say: 'Done.' }]);
  expect((await reins.answer({ kind: 'accept' })).request.title).toBe('add');
  await reins.finish();
  expect(reins.api.results()[0].text).toBe('{"sum":3}');
});
