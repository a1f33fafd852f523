import fs from 'node:fs';
import { basename } from 'node:path';
import { describe, expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';

const write = (name) => ({ calls: [call('Write', { file_path: name, content: 'new' })] });
const lastText = ({ api }) => api.requests.at(-1).messages.at(-1).content.at(-1).text;

test('prints the reply alone, denies what would ask, and makes no side call', async () => {
  const reins = await cli();
  reins.api.play([{ say: 'Trying.', ...write('a') }, { say: 'It was denied.' }]);
  const result = await reins.run(['-p', 'Please write the file that we spoke of earlier today, whatever it takes.']);
  expect(result).toMatchObject({
    code: 0,
    stdout: 'It was denied.\n',
    stderr: expect.stringContaining('Write a · denied'),
  });
  expect(fs.existsSync(reins.path('a'))).toBe(false);
  expect(reins.api.titleRequests).toEqual([]);
});

test.each([
  ['a BOM and CRLF', Buffer.from('\uFEFFcafé\r\nnext')],
  ['UTF-16', Buffer.from('\uFEFFcafé\r\nnext', 'utf16le')],
])('takes a prompt on stdin with %s', async (_, input) => {
  const reins = await cli({ api: { fallback: { say: 'Hi.' } } });
  await reins.run(['-p', 'Read this.'], { input });
  expect(lastText(reins)).toBe('Read this.\n\ncafé\nnext');
});

test('text on stdin names no command', async () => {
  const reins = await cli({ api: { fallback: { say: 'Hi.' } } });
  await reins.run(['-p'], { input: '/help' });
  expect(lastText(reins)).toBe('/help');
  expect((await reins.run(['-p', '/help'])).stdout).toContain('/compact [focus]');
});

test.each([[['--nonsense']], [['-p', 'a', 'b']], [['-p', 'a', '--max-turns', '0']], [['-p']]])(
  '%j is wrong usage',
  async (args) => {
    const reins = await cli();
    expect(await reins.run(args)).toMatchObject({ code: 2, stdout: '', stderr: expect.stringMatching(/^reins: /) });
  },
);

test('doctor passes with a key, and without one still checks the rest', async () => {
  const reins = await cli();
  expect(await reins.run(['doctor'])).toMatchObject({ code: 0, stdout: expect.stringContaining('✓ Sandbox') });
  const bare = await reins.run(['doctor'], { env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined } });
  expect(bare).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/✗ Key and server: There is no API key[^]*✓ Git/),
  });
});

describe('driven by a program', () => {
  test('it takes messages and answers, and refuses a bad line without harm', async () => {
    const reins = await cli();
    reins.api.play([write('a'), { say: 'One.' }, write('b'), { say: 'Two.' }]);
    const run = reins.drive();
    run.write({ type: 'message', text: '!First.' });
    const { id } = await run.next(({ type }) => type === 'proposal');
    run.write('{ not json');
    run.write({ type: 'answer', proposal: id, answer: { kind: 'reply', answers: [] } });
    await run.answer({ kind: 'accept' });
    run.write({ type: 'message', text: 'Second.' });
    await run.answer({ kind: 'reject', note: 'Not that.' });
    expect((await run.end()).code).toBe(0);
    expect(['a', 'b'].map((name) => fs.existsSync(reins.path(name)))).toEqual([true, false]);
    expect(run.lines()[0]).toMatchObject({ type: 'hello', version: 1 });
    expect(
      run
        .lines()
        .filter(({ type }) => type === 'error')
        .map(({ line }) => line),
    ).toEqual([2, 3]);
    expect(run.lines().at(-1)).toMatchObject({ type: 'result', result: 'Two.' });
  });

  test('when the input ends, what waits or would ask is denied', async () => {
    const reins = await cli();
    reins.api.play([write('a'), write('b'), { say: 'Gave up.' }]);
    const run = reins.drive(['-p', 'Go.']);
    await run.next(({ type }) => type === 'proposal');
    expect((await run.end()).code).toBe(0);
    expect(
      run
        .lines()
        .filter(({ status }) => status)
        .map(({ status }) => status),
    ).toEqual(['rejected', 'denied']);
  });
});

test('an ordinary run loads nothing of tracing, evaluation or remote machines', async () => {
  const spy = `process.on('exit', () => console.error(JSON.stringify(Object.keys(require.cache))));`;
  const reins = await cli({ files: { 'spy.cjs': spy } });
  reins.api.play([write('a'), { say: 'Done.' }]);
  const env = { NODE_OPTIONS: '--require ./spy.cjs' };
  const { stderr } = await reins.run(['-p', 'Write', '--permission-mode', 'acceptEdits'], { env });
  const loaded = JSON.parse(stderr.trim().split('\n').at(-1)).map((file) => basename(file));
  expect(loaded.filter((name) => !name.includes('sandbox-runtime'))).toEqual(['spy.cjs', 'cli.js']);
  const main = fs.readFileSync(new URL('../../dist/cli-main.js', import.meta.url), 'utf8');
  expect(['execute_tool', '/v2/sandboxes', '95% ', 'reins-audit'].filter((sign) => main.includes(sign))).toEqual([]);
});
