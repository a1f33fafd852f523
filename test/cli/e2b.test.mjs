import { expect, test } from 'vitest';
import { bash, standIn } from '../features/remote/support.mjs';
import { cli } from '../support/cli.mjs';
import { E2B_KEY } from '../support/e2b-server.mjs';

const ARGS = ['-p', 'Do it', '--permission-mode', 'acceptEdits'];

test('--e2b runs commands on a machine and destroys it, and a key alone turns nothing on', async () => {
  const [reins, e2b] = await Promise.all([cli({ files: { 'a.txt': 'a\n', '.env': 'A=1' } }), standIn()]);
  reins.api.play([{ calls: [bash('ls -A; echo "$HOME" >> a.txt')] }, { say: 'Done.' }]);
  const remote = await reins.run([...ARGS, '--e2b'], { env: e2b.env });
  expect(remote).toMatchObject({ code: 0, stdout: 'Done.\n', stderr: expect.stringContaining('E2B machine m1') });
  expect(reins.api.results()[0].text).toMatch(/^a.txt\n\[Changes from the remote machine. Applied: "a.txt"/);
  expect(reins.text('a.txt')).toBe('a\n/home/user\n');
  expect(e2b.machines).toMatchObject([{ alive: false }]);

  reins.put('key.txt', E2B_KEY);
  reins.api.play([{ calls: [bash('echo "$HOME [$E2B_API_KEY]"; cat key.txt')] }, { say: 'Done.' }]);
  const local = await reins.run([...ARGS, '--continue', '--output-format', 'stream-json'], { env: e2b.env });
  expect(local.stderr).toContain('commands now run on this computer');
  expect(reins.api.results().at(-1).text).toContain(`${reins.home} []`);
  expect(local.stdout).not.toContain(E2B_KEY);
  expect(e2b.machines).toHaveLength(1);
});

test('an interrupted run destroys its machine, and keeps the files as they were', async () => {
  const [reins, e2b] = await Promise.all([cli({ files: { 'a.txt': 'a\n' } }), standIn()]);
  reins.api.play([{ calls: [bash('echo half > a.txt; sleep 600')] }]);
  const { child, done } = reins.start([...ARGS, '--e2b'], { env: e2b.env });
  await expect.poll(() => e2b.machines[0]?.text(reins.path('a.txt'))).toBe('half\n');
  child.kill('SIGINT');
  expect([(await done).code, reins.text('a.txt'), e2b.machines[0].alive]).toEqual([130, 'a\n', false]);
});

test('with --patch, what the machine changed goes into the patch alone', async () => {
  const [reins, e2b] = await Promise.all([cli({ files: { 'a.txt': 'a\n' } }), standIn()]);
  reins.api.play([{ calls: [bash('echo "$HOME" >> a.txt')] }, { say: 'Done.' }]);
  const { code } = await reins.run([...ARGS, '--e2b', '--patch', '../outside/out.patch'], { env: e2b.env });
  expect([code, reins.text('a.txt')]).toEqual([0, 'a\n']);
  expect(reins.text('../outside/out.patch')).toContain('\n+/home/user\n');
});
