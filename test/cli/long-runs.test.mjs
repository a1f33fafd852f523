import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';

const JSON_OUTPUT = ['--output-format', 'json'];
/** One dollar on Opus 5.6. */
const work = { calls: [call('Glob', { pattern: '*' })], usage: { input_tokens: 0, output_tokens: 50_000 } };

test.for(['--max-turns', '--max-budget-usd'])('%s stops each run at its cap, with the way to go on', async (flag) => {
  const reins = await cli({ api: { fallback: work } });
  const first = await reins.run(['-p', 'Go.', flag, '2', ...JSON_OUTPUT]);
  const { session_id, ...result } = JSON.parse(first.stdout);
  expect(result).toMatchObject({ is_error: true, num_turns: 2, total_cost_usd: 2, usage: { output_tokens: 100_000 } });
  expect(first).toMatchObject({ code: 1, stderr: expect.stringContaining(`--resume ${session_id} ${flag} 2`) });
  const second = await reins.run(['-p', 'continue', '--resume', session_id, flag, '1', ...JSON_OUTPUT]);
  expect(JSON.parse(second.stdout)).toMatchObject({ num_turns: 1, total_cost_usd: 1 });
});

test('refuses a spending cap that it cannot count', async () => {
  const reins = await cli();
  const { code, stderr } = await reins.run(['-p', 'Go.', '--model', 'qwen', '--max-budget-usd', '1']);
  expect([code, stderr]).toEqual([1, expect.stringContaining('price of qwen is not known')]);
  expect(reins.api.requests).toEqual([]);
});

test('compacts, lists, renames, searches, exports and deletes, however the folder is spelled', async () => {
  const reins = await cli();
  reins.api.play([{ say: 'SAID-ONE' }, { say: '<summary>In short.</summary>' }]);
  await reins.run(['-p', 'First task']);
  const cwd = join(reins.outside, 'link');
  fs.symlinkSync(reins.root, cwd);
  expect(await reins.run(['-p', '/compact', '--continue'], { cwd })).toMatchObject({ code: 0, stdout: 'In short.\n' });

  const history = (...args) =>
    reins.run(['history', ...args], { cwd, env: { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '' } });
  const [{ id }] = JSON.parse((await history('--json')).stdout);
  await history('rename', id, 'A', 'name');
  expect((await history('search', 'said-one')).stdout).toMatch(
    new RegExp(`^${id}  \\d{4}-.{11}  A name\n    SAID-ONE\n$`),
  );
  expect((await history('export', id)).stdout).toMatch(/^# A name[^]*First task[^]*SAID-ONE[^]*In short/);
  expect(await history('delete')).toMatchObject({ code: 2 });
  expect(await history('delete', id)).toMatchObject({ code: 0 });
  expect(await history('export', id)).toMatchObject({ code: 1, stderr: expect.stringContaining('no conversation') });
});
