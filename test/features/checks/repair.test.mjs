import { describe, expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { DONE, PROJECT, bash, change, project, write } from './support.mjs';

const checks = { commands: ['make test'] };

describe('self-repair', () => {
  test('catches a false "all tests pass", and has it repaired', async () => {
    const reins = await project({ checks });
    const evidence = await reins.evidence([change('bad adding\n'), DONE, change('good adding\ngood more\n'), DONE]);
    expect(reins.api.requests[2].messages.at(-1).content.at(-1).text).toMatch(/round 1 of 3[^]*not ok 1 - adding/);
    expect(evidence).toMatchObject({ verdict: 'passed', checks: [{ command: 'make test', changedSince: [] }] });
  });

  test('hands over what still fails after the last round', async () => {
    const reins = await project({ checks: { ...checks, rounds: 2 } });
    const evidence = await reins.evidence([1, 2, 3].flatMap((n) => [change(`bad try ${n}\n`), DONE]));
    expect(reins.api.remaining).toBe(0);
    expect(evidence).toMatchObject({ verdict: 'failed', checks: [{ failures: [{ name: 'try 3', old: false }] }] });
  });

  test('runs nothing twice on the same files, and does not repeat itself', async () => {
    const reins = await project({ checks });
    const steps = [{ calls: [bash('make test')] }, change('bad adding\n'), { calls: [bash('make test 2>&1')] }];
    expect(await reins.evidence([...steps, DONE, DONE])).toMatchObject({ verdict: 'failed' });
    expect(reins.ownCommands()).toEqual([]);
  });

  test('tries a failed check again after a command that changed no tracked file', async () => {
    const files = { '.gitignore': 'deps\n', Makefile: '.PHONY: test\ntest:\n\t@test -e deps\n' };
    const reins = await project({ checks: { ...checks, baseline: false }, files });
    const evidence = await reins.evidence([change('x'), DONE, { calls: [bash('touch deps')] }, DONE]);
    expect(evidence.verdict).toBe('passed');
  });

  test('sends back new failures, and leaves old ones to the evidence', async () => {
    const reins = await project({ checks, files: { 'src/state': 'bad legacy export\ngood adding\n' } });
    const evidence = await reins.evidence([change('bad legacy export\nbad adding\n'), DONE, DONE], 'Add a flag');
    expect(reins.lastNews()).toContain('adding');
    expect(reins.lastNews()).not.toContain('legacy');
    expect(evidence.checks[0].failures).toEqual([
      { name: 'legacy export', old: true },
      { name: 'adding', old: false },
    ]);
  });

  test.each([
    ['Add a flag', []],
    ['Fix the failing tests', ['legacy export', 'rounding']],
    ['Make the test "rounding" pass', ['rounding']],
  ])('for "%s", the old failures to send back are %j', async (prompt, wanted) => {
    const reins = await project({ checks, files: { 'src/state': 'bad legacy export\nbad rounding\n' } });
    await reins.run([{ calls: [write('src/flag', '')] }, DONE, DONE], prompt);
    expect(reins.lastNews()?.match(/(?<=not ok 1 - ).*/g) ?? []).toEqual(wanted);
    expect(reins.api.remaining).toBe(wanted.length ? 0 : 1);
  });

  test('finds a new failure in the part of long output that was cut', async () => {
    const old = Array.from({ length: 600 }, (_, n) => `bad old case number ${n} x\n`);
    const reins = await project({ checks, files: { 'src/state': old.join('') } });
    await reins.run([change(old.toSpliced(300, 0, 'bad the needle\n').join('')), DONE, DONE]);
    expect(reins.lastNews()).toMatch(/Left out: 600[^]*the needle/);
  });

  test('runs only the changed package, from wherever the agent stands', async () => {
    const each = (name) => Object.entries(PROJECT).map(([path, text]) => [`packages/${name}/${path}`, text]);
    const reins = await project({ files: Object.fromEntries([...each('a b'), ...each('c')]) });
    await reins.type('/checks confirm');
    const steps = [{ calls: [bash("echo 'good more' >> 'packages/a b/src/state' && cd packages/c")] }, DONE];
    expect((await reins.evidence(steps)).checks).toMatchObject([{ folder: 'packages/a b', status: 'passed' }]);
    expect(reins.ownCommands()).toEqual(["(cd '../a b' && make test)"]);
  });

  test('checks a subagent’s edits, and those of a turn that was cut off', async () => {
    const reins = await project({ checks: { ...checks, rounds: 0 } });
    reins.api.route('Break it.', [change('bad adding\n'), DONE]);
    const child = call('Agent', { description: 'Work', prompt: 'Break it.', subagent_type: 'engineer' });
    expect(await reins.evidence([{ calls: [child] }, { http: 400 }])).toMatchObject({ verdict: 'unverified' });
    await reins.reload();
    const [check] = (await reins.evidence([DONE], 'Go on')).checks;
    expect(check.failures).toEqual([{ name: 'adding', old: false }]);
  });

  test('runs after each change, by setting', async () => {
    const reins = await project({ checks: { ...checks, when: 'change', baseline: false } });
    await reins.run([change('bad adding\n'), change('good again\n'), DONE]);
    expect(JSON.stringify(reins.api.requests[1].messages.at(-1))).toContain('not ok 1 - adding');
    expect(reins.ownCommands()).toHaveLength(2);
  });

  test('ends a check that hangs, and says so', async () => {
    const commands = [{ command: 'sleep 100', timeout: 0.2 }];
    const reins = await project({ checks: { commands, baseline: false } });
    const evidence = await reins.evidence([change('x'), DONE, DONE]);
    expect(reins.lastNews()).toContain('timed out after 0.2 s');
    expect(evidence).toMatchObject({ verdict: 'failed', checks: [{ summary: 'timed out after 0.2 s' }] });
  });

  test('obeys a deny rule', async () => {
    const reins = await project({ checks, deny: ['Bash(make:*)'] });
    const evidence = await reins.evidence([change('x'), DONE]);
    expect(evidence).toMatchObject({ verdict: 'unverified', checks: [{ status: 'notRun', required: true }] });
    expect(evidence.checks[0].summary).toContain('Bash(make:*)');
  });
});

describe('confirming', () => {
  test('costs nothing until the person confirms, which holds from then on', async () => {
    const reins = await project();
    const { verdict, unconfirmed } = await reins.evidence([change('good more\n'), DONE]);
    expect([verdict, unconfirmed, reins.ownCommands()]).toEqual(['unverified', ['make test'], []]);
    expect(reins.api.history()).not.toContain('make test');

    await reins.type(`/checks confirm ${JSON.stringify(unconfirmed)}`);
    await reins.reload();
    expect(await reins.evidence([change('good most\n'), DONE])).toMatchObject({ verdict: 'passed', unconfirmed: [] });
    expect(reins.ownCommands()).toHaveLength(2);
    expect((await reins.type('/checks')).sections[0].items).toMatchObject([{ label: 'make test', state: 'ok' }]);

    await reins.type('/checks off');
    expect(await reins.evidence([change('x'), DONE])).toMatchObject({ verdict: 'unverified', unconfirmed: [] });
  });

  test('a turn that changes nothing runs nothing and has no evidence', async () => {
    const reins = await project({ checks });
    expect(await reins.evidence([{ calls: [bash('ls')] }, DONE])).toBeUndefined();
    expect(reins.ownCommands()).toEqual([]);
  });

  test.each([
    ['that is not trusted', { checks, host: { trusted: () => false } }],
    ['that confirms for the person', { checks: { confirmed: { 'make test': true } } }],
  ])('a project %s gets nothing run', async (_, options) => {
    const reins = await project(options);
    await reins.run([change('x'), DONE]);
    expect(reins.ownCommands()).toEqual([]);
  });

  test('names a mistake in the settings', async () => {
    const reins = await project({ checks: { comands: ['make test'] } });
    await reins.run([change('x'), DONE]);
    expect(reins.entries('notice').at(-1).notice.text).toMatch(/settings\.json is ignored[^]*comands/);
  });
});

test('a repair that puts the file back as it was is checked too', async () => {
  const reins = await project({ checks: { commands: ['make test'] } });
  const { verdict } = await reins.evidence([change('bad adding\n'), DONE, change('good adding\n'), DONE]);
  expect(verdict).toBe('passed');
});
