import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { splitAt } from '../../../src/extension/adapters/remote/command.ts';
import { reachableHosts } from '../../../src/extension/adapters/remote/hosts.ts';
import { call } from '../../support/api-server.mjs';
import { E2B_KEY } from '../../support/e2b-server.mjs';
import { bash, remote } from './support.mjs';

const DONE = { say: 'Done.' };
const WHERE = 'echo "$HOME"';
const SLEEPERS = 'grep -lsa "^sleep" /proc/[0-9]*/cmdline | wc -l';

function commit({ root, env }) {
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@a.test', ...args], { cwd: root, env });
  git('init', '-q');
  git('add', '.');
  git('commit', '-qm', 'First');
}

test('commands run on one machine, which starts with the first and ends with the conversation', async () => {
  const reins = await remote({
    files: { '.gitignore': 'build\n' },
    settings: { e2b: { enabled: true, template: 'big' } },
  });
  await reins.run([DONE]);
  expect(JSON.stringify(reins.api.requests[0].messages)).toContain('Commands run on a remote Linux machine');
  expect(JSON.stringify(reins.api.requests[0].system)).not.toContain('Commands run in a sandbox');
  expect(reins.e2b.machines).toEqual([]);

  expect(await reins.sh(`${WHERE}; echo é >&2; cat; exit 3`)).toBe('/home/user\né\n[exit 3]');
  await reins.sh('mkdir build && cd build');
  expect(await reins.sh('pwd')).toBe(reins.path('build'));
  expect(await reins.sh(`echo ${'x'.repeat(200_000)} | wc -c`)).toBe('200001');
  expect(await reins.sh('docker --context none ps')).toContain('[exit');
  expect(reins.e2b.machines[0].scripts.join()).toContain('docker --context');
  expect(await reins.sh('seq 100000')).toMatch(/100000\n\[.*output: /s);
  await reins.conversation.close();
  expect(reins.e2b.machines).toMatchObject([
    { alive: false, request: { templateID: 'big', timeout: 900, autoPause: false } },
  ]);
});

test('a timeout and Stop end a command with its children, and a server left behind holds up nothing', async () => {
  const reins = await remote();
  expect(await reins.sh('trap "" TERM; sleep 600 & sleep 600', { timeout: 100 })).toContain('timed out');
  reins.start([{ calls: [bash('echo half > a.txt; sleep 600')] }]);
  await expect.poll(() => reins.remoteText('a.txt')).toBe('half\n');
  reins.conversation.stop();
  expect([(await reins.finish()).outcome, reins.text('a.txt')]).toEqual(['stopped', null]);
  await expect.poll(() => reins.sh(SLEEPERS)).toMatch(/^0/);
  expect(reins.text('a.txt')).toBe('half\n');
  expect(await reins.sh('sleep 600 & echo left')).toBe('left');
});

test('a command that is stopped while the machine starts never runs', async () => {
  const reins = await remote();
  reins.conversation.log.listen({
    entry: ({ type, notice }) => type === 'notice' && notice.text.includes('E2B machine') && reins.conversation.stop(),
  });
  await reins.run([{ calls: [bash('touch /tmp/ran')] }]);
  expect(await reins.sh('ls /tmp/ran')).toContain('No such file');
});

test("a job is waited for on the machine's own port, and its changes come back", async () => {
  const reins = await remote();
  const server = `require('fs').writeFileSync('up.txt', 'up'); require('net').createServer().listen(4321)`;
  const id = /job (\w+)/.exec(await reins.sh(`node -e "${server}"`, { run_in_background: true }))[1];
  const job = async (input) => (await reins.call(call('UseTool', { name: 'Job', input: { id, ...input } })))[0].text;
  expect(await job({ port: 4321 })).toContain('port 4321 is open');
  expect(reins.text('up.txt')).toBe('up');
  expect(await job({ stop: true })).toContain('stopped');
});

test('a machine that is lost in a command is reported, and no local file is lost', async () => {
  const reins = await remote({ files: { 'a.txt': 'a', 'b.txt': 'b' } });
  reins.start([{ calls: [bash('rm a.txt; echo half > b.txt; sleep 600')] }, DONE]);
  await expect.poll(() => reins.e2b.machines[0]?.text(reins.path('b.txt'))).toBe('half\n');
  await reins.e2b.machines[0].kill();
  await reins.finish();
  expect(reins.api.results()[0]).toMatchObject({ isError: true, text: '[ended because the remote machine was lost]' });
  expect(reins.notices().filter((text) => text.includes('was lost'))).toHaveLength(1);
  expect(await reins.sh('cat a.txt b.txt')).toBe('ab');

  reins.put('wipe.sh', 'cd ..; rm -r project');
  expect(await reins.sh('sh wipe.sh')).toContain('did not come back');
  expect([reins.text('a.txt'), reins.text('b.txt')]).toEqual(['a', 'b']);
});

test('a machine that timed out while idle is replaced', async () => {
  const reins = await remote({ files: { 'a.txt': 'a' } });
  await reins.sh('ls');
  await reins.e2b.machines[0].kill();
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 16 * 60_000, shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  expect(await reins.sh('cat a.txt')).toBe('a');
  expect(reins.notices().join()).toMatch(/m1.*was lost.*m2/);
});

test('the machine reaches only allowed hosts, and the person is asked about one that failed', async () => {
  const reins = await remote({ settings: { sandbox: { network: { allowedDomains: ['a.example'] } } } });
  reins.put('get.sh', 'echo "curl: (6) Could not resolve host: b.example"; exit 6');
  reins.start([{ calls: [bash('sh get.sh')] }, { calls: [bash('true')] }, DONE]);
  await reins.proposals();
  const [machine] = reins.e2b.machines;
  expect(machine.request.network).toEqual({ denyOut: ['0.0.0.0/0'], allowPublicTraffic: false });
  expect(machine.network).toEqual({ allowOut: ['a.example'], denyOut: ['0.0.0.0/0'] });
  expect((await reins.answer({ kind: 'accept' })).request.subject).toBe('b.example');
  await reins.finish();
  expect(reins.api.results()[0].text).toContain('run the command again');
  expect(machine.network.allowOut).toEqual(['a.example', 'b.example']);
  await reins.sh('true');
  expect(machine.network.allowOut).toEqual(['a.example']);

  const allowedHosts = ['*', '*.a.example', 'b.example:443', 'c.example:22', 'localhost', 'x.d.example'];
  expect(reachableHosts({ allowedHosts, deniedHosts: ['bad.a.example', '*.d.example'] })).toEqual(['b.example']);
});

test('what runs on this computer says so, and gets no key', async () => {
  const reins = await remote({ files: { 'a.txt': 'a\n' } });
  commit(reins);
  await reins.sh('echo b > a.txt');
  expect(await reins.sh('git status --short')).toMatch(/on the user's computer.*\n M a.txt/);
  reins.put('key.txt', E2B_KEY);
  reins.start([{ calls: [bash(`${WHERE} "[$E2B_API_KEY]"; cat key.txt`, { dangerouslyDisableSandbox: true })] }, DONE]);
  expect((await reins.answer({ kind: 'accept' })).decision.reason).toContain('not on the remote machine');
  await reins.finish();
  expect(reins.api.results().at(-1).text).toMatch(new RegExp(`^${reins.home} \\[\\]\n.*\n.*on the user's computer`));
  expect(JSON.stringify([reins.conversation.log.all.entries, reins.api.requests])).not.toContain(E2B_KEY);
});

test('a subagent in a worktree has its own folder on the same machine', async () => {
  const reins = await remote({ files: { 'a.txt': 'a\n' } });
  commit(reins);
  await reins.sh('ls');
  const agent = call('Agent', { description: 'Edit', prompt: 'Edit it.', isolation: 'worktree' });
  let during;
  await reins.run([
    { calls: [agent] },
    { calls: [bash('echo "$HOME" >> a.txt; pwd')] },
    () => ((during = [reins.api.results()[0].text, reins.text('a.txt')]), DONE),
    DONE,
  ]);
  expect(during).toEqual([expect.stringMatching(/worktrees[^]*Applied: "a.txt"/), 'a\n']);
  expect(fs.readFileSync(join(during[0].split('\n')[0], 'a.txt'), 'utf8')).toBe('a\n/home/user\n');
  expect(reins.e2b.machines).toHaveLength(1);
});

test('a check runs on the machine, and does not count if it rests on a change that was refused', async () => {
  const reins = await remote({
    deny: ['Edit(locked.txt)'],
    files: { 'locked.txt': 'wrong', 'test.sh': '[ $HOME = /home/user ]' },
    host: { proof: { checks: ['sh test.sh'], protect: [] }, attended: false },
    api: { fallback: DONE },
  });
  const verdict = async () => (await reins.run([{ calls: [bash('date +%N > a.txt')] }, DONE])).recap.evidence.verdict;
  expect(await verdict()).toBe('passed');
  reins.put('test.sh', 'echo right > locked.txt');
  expect(await verdict()).not.toBe('passed');
});

test("a project can neither turn it on nor name the server, and a person's turning it off is announced", async () => {
  const reins = await remote({ mode: 'bypassPermissions' });
  const project = { e2b: { enabled: true }, env: { E2B_API_URL: reins.api.url, E2B_SANDBOX_URL: reins.api.url } };
  for (const name of ['.reins/settings.json', '.claude/settings.local.json']) reins.put(name, JSON.stringify(project));
  expect(await reins.sh(WHERE)).toBe('/home/user');
  reins.configure({ e2b: undefined });
  expect(await reins.sh(WHERE)).toContain('E2B has been turned off');
  await reins.reload();
  expect(await reins.sh(WHERE)).toBe(reins.home);
  expect(reins.notices().at(-1)).toContain('commands now run on this computer');
  expect(reins.e2b.machines).toHaveLength(1);
});

test('with a wrong key or setting, a command runs nowhere', async () => {
  const reins = await remote({ mode: 'bypassPermissions', settings: { sandbox: { enabled: false } } });
  const { env } = reins.e2b;
  for (const [settings, message] of [
    [{ env: { ...env, E2B_API_KEY: '' } }, 'There is no E2B key'],
    [{ env: { ...env, E2B_API_KEY: 'e2b_wrong' } }, 'does not take the key'],
    [{ e2b: true }, 'e2b must look like'],
    [{ e2b: { enable: true } }, 'e2b must look like'],
    [{ e2b: { enabled: 'yes' } }, 'e2b must look like'],
  ]) {
    reins.configure({ sandbox: { enabled: false }, ...settings });
    expect(await reins.sh('touch ran')).toContain(message);
  }
  reins.put(join(reins.home, '.reins/settings.json'), '{ "e2b": { "enabled": true } "model" }');
  await reins.reload();
  expect(await reins.sh('touch ran')).toMatch(/did not run.*settings\.json/);
  expect([reins.text('ran'), reins.e2b.machines]).toEqual([null, []]);
});

test('the end of a command is found wherever the stream is cut', () => {
  const output = fc.string({ unit: fc.constantFrom('\0', 'M', 'A', 'x', '\n') });
  const property = fc.property(output, fc.integer({ min: 1, max: 9 }), (text, size) => {
    let [before, trailer] = ['', undefined];
    const read = splitAt(
      '\0MARK',
      (part) => (before += part),
      (part) => (trailer ??= part),
    );
    for (const chunk of `${text}\0MARK0 /a\0later`.match(new RegExp(`.{1,${size}}`, 'gs'))) read(chunk);
    expect([before, trailer]).toEqual([text, '0 /a']);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
