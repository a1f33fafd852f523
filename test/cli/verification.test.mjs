import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { exampleFolder } from '../../scripts/lib/example.mjs';
import { DONE, PROJECT, bash, change } from '../features/checks/support.mjs';
import { call } from '../support/api-server.mjs';
import { ACCOUNT_FILE } from '../support/bank-account.mjs';
import { MEMORY, TEAM_PROMPT, TESTS_FILE, teamSteps } from '../support/bank-team.mjs';
import { cli } from '../support/cli.mjs';

const FREELY = ['--permission-mode', 'acceptEdits'];
const AS_JSON = [...FREELY, '--output-format', 'json'];

test('a lead and three workers take the example from three failures to five passes', async () => {
  const names = ['package.json', '.npmrc', ACCOUNT_FILE, TESTS_FILE];
  const files = Object.fromEntries(names.map((name) => [name, fs.readFileSync(join(exampleFolder, name), 'utf8')]));
  const reins = await cli({ files });
  await Promise.all([`/remember ${MEMORY}`, '/checks confirm'].map((command) => reins.run(['-p', command])));
  reins.api.play(teamSteps(reins.api));

  const run = reins.drive(['-p', TEAM_PROMPT, '--permission-mode', 'plan']);
  await run.answer({ kind: 'approve', mode: 'acceptEdits', pauses: 'end' });
  expect((await run.answer({ kind: 'accept' })).request.title).toBe('Review the result');
  await run.next(({ type, agent }) => type === 'end' && agent === 'lead');
  expect((await run.end()).code).toBe(0);

  const lines = run.lines();
  const checks = lines.filter(({ facts }) => facts?.checks);
  expect(checks.map(({ content }) => content[0].text.match(/(pass|fail) \d+/g).join())).toEqual([
    'pass 2,fail 3',
    'pass 5,fail 0',
  ]);
  const reasons = checks.map((result) => lines.find((each) => each.type === 'decision' && each.call === result.call));
  for (const { decision } of reasons) expect(decision.reason).toMatch(/sandbox/);
  expect(lines.at(-1).evidence).toMatchObject({ verdict: 'passed', tests: [], checks: [{ command: 'npm test' }] });
  expect(lines.filter(({ status }) => status === 'denied')).toHaveLength(1);
  expect(reins.text(TESTS_FILE)).toBe(files[TESTS_FILE]);
  expect(JSON.stringify(reins.api.requests[0])).toContain(MEMORY);

  expect(reins.text(ACCOUNT_FILE)).not.toBe(files[ACCOUNT_FILE]);
  await reins.run(['rewind', '1']);
  expect(reins.text(ACCOUNT_FILE)).toBe(files[ACCOUNT_FILE]);
});

test('a required check that fails gives exit 1, whatever the agent says, and a protected file holds', async () => {
  const reins = await cli({ files: { ...PROJECT, 'src/state': 'bad adding\n' } });
  reins.api.play([DONE, change('exit 0', 'run.sh'), DONE]);
  const { code, stdout } = await reins.run(['-p', 'Do it', '--check', 'make test', '--protect', 'run.sh', ...AS_JSON]);
  expect([code, reins.text('run.sh')]).toEqual([1, PROJECT['run.sh']]);
  expect(JSON.parse(stdout)).toMatchObject({
    is_error: true,
    result: DONE.say,
    evidence: { verdict: 'failed', checks: [{ required: true, failures: [{ name: 'adding' }] }] },
  });
});

test('with no required check, the evidence does not change the exit code', async () => {
  const reins = await cli({ files: PROJECT });
  reins.api.play([change('bad adding\n'), { calls: [bash('make test')] }, DONE]);
  const { code, stdout } = await reins.run(['-p', 'Do it', ...AS_JSON]);
  expect([code, JSON.parse(stdout).evidence.verdict]).toEqual([0, 'failed']);
});

test('a run that is killed with children in flight resumes, runs nothing twice and checks their work', async () => {
  const settings = JSON.stringify({ checks: { commands: ['make test'] } });
  const reins = await cli({ files: { ...PROJECT, '.reins/settings.json': settings } });
  const { api } = reins;
  const brief = (prompt, more) => call('Agent', { description: prompt, prompt, ...more });
  let isWaiting = false;
  const stall = () => ((isWaiting = true), { say: 'Nearly', hold: new Promise(() => undefined) });
  api.route('Edit.', [change('bad adding\n'), stall]);
  api.route('Count.', [{ calls: [bash('echo once >> count; sleep 100')] }]);
  api.play([{ calls: [brief('Edit.'), brief('Count.')] }]);
  const { child, done } = reins.start(['-p', 'Do it', '--trust', ...AS_JSON]);
  await expect.poll(() => isWaiting && reins.text('count')).toBe('once\n');
  child.kill('SIGKILL');
  await done;

  api.route('Repair it.', [change('good adding\n'), DONE]);
  const resume = ({ messages }) => {
    const id = /Agent (a\d) was interrupted/.exec(JSON.stringify(messages))[1];
    return { calls: [brief('Repair it.', { resume: id })] };
  };
  api.play([DONE, resume, DONE]);
  const from = api.requests.length;
  const { code, stdout } = await reins.run(['-p', 'Go on', '--continue', '--trust', ...AS_JSON]);
  expect(JSON.stringify(api.requests[from].messages).match(/Interrupted while running/g)).toHaveLength(2);
  expect(JSON.stringify(api.requests[from + 1].messages.at(-1))).toContain('not ok 1 - adding');
  expect(api.requests[from + 2].messages.length).toBeGreaterThan(2);
  expect([code, JSON.parse(stdout).evidence.verdict, reins.text('count')]).toEqual([0, 'passed', 'once\n']);
});
