import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';

const done = { say: 'Done.' };
const touch = { calls: [call('Bash', { command: 'touch made' })] };

function addLog({ home }, name, text) {
  const projects = join(home, '.reins/projects');
  fs.writeFileSync(join(projects, fs.readdirSync(projects)[0], `${name}.jsonl`), text);
}

test('reins stats prints the figures of /stats, and saves a rule that removes a prompt', async () => {
  const reins = await cli();
  expect(await reins.run(['stats'])).toMatchObject({ code: 0, stdout: expect.stringContaining('0 conversations') });
  const usage = { input_tokens: 250_000, output_tokens: 0 };
  reins.api.play([
    { ...touch, usage: { input_tokens: 0, output_tokens: 0 } },
    { ...done, usage },
  ]);
  const driven = reins.drive(['-p', 'Make it.']);
  await driven.answer({ kind: 'accept' });
  await driven.end();
  addLog(reins, 'broken', 'nonsense\n');

  const insights = JSON.parse(
    (await reins.run(['stats', '--json'], { env: { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '' } })).stdout,
  );
  expect(insights).toMatchObject({ version: 1, conversations: 1, total: { usd: 1, calls: 2, done: 1 }, damaged: [{}] });
  const { code, stdout } = await reins.run(['stats']);
  expect(code).toBe(0);
  for (const line of [
    'Cost: $1.00 · 2 model calls',
    '1 of 1 task (100%)',
    'Allow Bash(touch *)',
    'broken.jsonl: 1 record',
  ])
    expect(stdout).toContain(line);
  expect((await reins.run(['-p', '/stats'])).stdout).toBe(stdout);
  expect((await reins.run(['stats', '--here'], { cwd: reins.outside })).stdout).toContain('0 conversations');
  expect(await reins.run(['stats', '--days', 'week'])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('whole number'),
  });

  expect(await reins.run(['stats', '--allow', insights.prompts[0].id])).toMatchObject({ code: 0 });
  fs.rmSync(reins.path('made'));
  reins.api.play([touch, done]);
  await reins.run(['-p', 'Make it again.']);
  expect(reins.text('made')).toBe('');
});

test('reins export writes one masked line a conversation, with the outcome of its checks', async () => {
  const reins = await cli();
  const env = { DEPLOY_TOKEN: 'd3pl0y-value-4711' };
  reins.api.play([
    { calls: [call('Write', { file_path: 'a.txt', content: 'a\n' })] },
    { say: `Used ${env.DEPLOY_TOKEN}.\u2028\u009b` },
  ]);
  await reins.run(['-p', 'Write it.', '--permission-mode', 'acceptEdits', '--check', 'test -f a.txt']);

  const { code, stdout } = await reins.run(['export'], { env });
  expect([code, stdout.split(/[\n\u2028\u009b]/).length]).toEqual([0, 2]);
  expect(stdout).toContain('Used [secret hidden: DEPLOY_TOKEN].');
  const line = JSON.parse(stdout);
  expect(line).toMatchObject({
    version: 1,
    checks: [{ command: 'test -f a.txt', status: 'passed' }],
    turns: [{ outcome: 'done', evidence: { verdict: 'passed' } }],
  });
  expect((await reins.run(['export', line.conversation], { env })).stdout).toBe(stdout);
  expect(await reins.run(['export', 'missing'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('no conversation missing'),
  });

  addLog(reins, 'broken', 'nonsense\n');
  const file = join(reins.outside, 'runs.jsonl');
  const toFile = () => reins.run(['export', '--all', '-o', file], { env, cwd: reins.outside });
  expect(await toFile()).toMatchObject({ code: 1, stderr: expect.stringContaining('broken.jsonl is left out') });
  expect(await toFile()).toMatchObject({ code: 1, stderr: expect.stringContaining('exists already') });
  expect([fs.readFileSync(file, 'utf8'), fs.statSync(file).mode & 0o777]).toEqual([stdout, 0o600]);
});
