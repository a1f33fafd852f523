import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { cli } from '../../support/cli.mjs';
import { evaluation, task } from './support.mjs';

test('each shipped task fails untouched and passes with its fix', { timeout: 180_000 }, async ({ annotate }) => {
  const tasks = parse(fs.readFileSync(join(import.meta.dirname, '../../../evals/tasks.yaml'), 'utf8'));
  expect(tasks).toHaveLength(12);
  const reins = await cli();
  const env = { ...reins.env, RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), '.rustup') };
  const { stdout, code } = await reins.run(['eval', 'verify', '--jobs', '3'], { env });
  const missing = tasks.filter(({ id }) => new RegExp(`^${id} +not run`, 'm').test(stdout));
  for (const { id, needs } of missing) {
    expect(spawnSync(needs, { shell: true, env }).status, `${id} was left out, though "${needs}" works`).not.toBe(0);
    await annotate(`${id} is not proved, since "${needs}" does not work on this machine.`, 'warning');
  }
  expect(stdout).toContain(`Proved: ${12 - missing.length} of 12.`);
  expect(code).toBe(missing.length ? 1 : 0);
});

test("a task's commands reach only its hosts", async () => {
  const reins = await evaluation([]);
  const { port } = new URL(reins.api.url);
  const setup = `exec 3<> /dev/tcp/127.0.0.1/${port}`;
  reins.put('tasks.yaml', stringify([task('open', { setup, hosts: `localhost:${port}` }), task('closed', { setup })]));
  expect((await reins.run('verify', 'tasks.yaml')).stdout).toMatch(/open +fails untouched.*\nclosed +wrong: The setup/);
});

test('it names each flaw, and what this machine lacks', async () => {
  const reins = await evaluation([
    task('given', { check: 'true' }),
    task('impossible', { check: 'echo never; false' }),
    task('lacking', { needs: 'no-such-compiler --version' }),
    task('hanging', { check: 'sleep 600' }),
  ]);
  const { stdout, code } = await reins.run('verify', 'tasks.yaml', '--only', 'given,impossible,lacking');
  expect(code).toBe(1);
  expect(stdout).toMatch(/given +wrong: it passes untouched/);
  expect(stdout).toMatch(/impossible +wrong: it fails with its fix.*\n +never/);
  expect(stdout).toMatch(/lacking +not run: .*no-such-compiler: command not found/);
  const hung = await reins.run('verify', 'tasks.yaml', '--only', 'hanging', '--timeout', '0.2');
  expect(hung.stdout).toContain('"sleep 600" did not end within 0.2 s.');
  expect(await reins.run('run', 'tasks.yaml')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/cannot run every task.*\n +lacking: /),
  });
  expect(reins.api.requests).toEqual([]);
});
