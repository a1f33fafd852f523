import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { findTools, startFailure } from '../../../src/extension/adapters/sandbox/requirements.ts';
import { departureOf } from '../../../src/extension/features/shell/leaving.ts';
import { bash, shell, sleeper } from './support.mjs';

const reject = () => ({ kind: 'reject' });

describe('leaving the sandbox', () => {
  test.each([
    'docker ps',
    'gh pr list',
    '/usr/bin/ssh box',
    'git -C app push',
    'git fetch',
    'git config user.name A',
    'npm publish',
  ])('%s must', (line) => expect(departureOf(line.split(' '))).toBeDefined());
  test.each([
    'docker --version',
    'git commit -m push',
    'git config user.name',
    'git remote -v',
    'git switch -c topic',
    'npm test',
  ])('%s need not', (line) => expect(departureOf(line.split(' '))).toBeUndefined());

  test('is asked beforehand, and can be saved as a narrow rule', async () => {
    const reins = await shell();
    reins.person(
      `git init -qb main && git commit -q --allow-empty -m first && git init -q --bare ../outside && git remote add origin ../outside`,
    );
    reins.onCommand = reject;
    await reins.sh('touch begun && git push origin main');
    expect([reins.text('begun'), reins.cards[0].sandboxed]).toEqual([null, false]);

    reins.onCommand = ({ decision }) => ({
      kind: 'accept',
      grant: decision.offers.find(({ grant }) => grant.kind === 'outside').grant,
    });
    expect(await reins.sh('git fetch origin')).toBe('(no output)');
    await reins.sh('git fetch origin');
    expect(reins.cards).toHaveLength(2);
    await reins.sh('git push origin main');
    expect(reins.cards).toHaveLength(3);
    expect(reins.person('git -C ../outside log --format=%s main')).toBe('first\n');
  });

  test('is asked for a signed commit, and for a checkout that changes protected files', async () => {
    const reins = await shell({ files: { '.vscode/settings.json': '{}' } });
    reins.person(`git init -qb main && git add -A && git commit -qm first && git branch same && git switch -qc other
      mkdir .claude && echo {} > .claude/settings.json && git add -A && git commit -qm second && git switch -q main`);
    await reins.sh('git switch -q same');
    expect(reins.cards).toEqual([]);
    expect(await reins.sh('git switch -q other')).toBe('(no output)');
    expect(reins.text('.claude/settings.json')).toBe('{}\n');
    reins.person('git config commit.gpgsign true');
    reins.onCommand = reject;
    await reins.sh('git commit --allow-empty -m third');
    expect(reins.cards.map(({ decision }) => decision.reason).join()).toMatch(/\.claude\/settings\.json.*Signing/s);
  });

  test('can be forbidden', async () => {
    const reins = await shell({ settings: { sandbox: { allowUnsandboxedCommands: false } } });
    expect(await reins.sh('touch marker', { dangerouslyDisableSandbox: true })).toContain('forbid running outside');
    expect(reins.text('marker')).toBeNull();
  });

  test('for a terminal is offered to a command that wanted typing, and its result goes back', async () => {
    const terminal = { run: async (command) => ({ output: `ran ${command}\n`, exitCode: 0 }) };
    const reins = await shell({ host: () => ({ terminal }) });
    expect(await reins.script('read -r word </dev/tty')).toContain('send the same command again');
    reins.onCommand = () => ({ kind: 'terminal' });
    expect(await reins.sh('bash ./script.sh')).toMatch(/^ran bash \.\/script\.sh\n/);
    expect(reins.cards.at(-1)).toMatchObject({ interactive: true, sandboxed: false });
  });
});

describe('where no sandbox can start', () => {
  /** Its filter program fails as it does where namespaces are restricted. */
  const host = ({ put, outside }) => {
    const filter = `${outside}/vendor/linux-${process.arch}/apply-seccomp`;
    put(filter, '#!/bin/sh\necho "setting up uid map: Permission denied" >&2; exit 1');
    fs.chmodSync(filter, 0o755);
    return { dist: outside };
  };

  test('that is said once with the fix, and each command asks unless it only reads or a rule covers it', async () => {
    const reins = await shell({ host, allow: ['Bash(touch allowed)'] });
    await reins.call(bash('ls'), bash('touch allowed'), bash('touch one'), bash('touch two'));
    expect(reins.cards).toMatchObject([{ command: 'touch one', sandboxed: false }, { command: 'touch two' }]);
    expect(fs.readdirSync(reins.root)).toEqual(['allowed', 'one', 'two']);
    expect(reins.notices()).toEqual([expect.stringContaining('apparmor_restrict_unprivileged_userns')]);
    expect(reins.session.commands.sandbox.state.on).toBe(false);
  });

  test('failIfUnavailable refuses every command', async () => {
    const reins = await shell({ host, settings: { sandbox: { failIfUnavailable: true } } });
    expect(await reins.sh('touch marker')).toContain('The settings forbid commands without it');
    expect(reins.text('marker')).toBeNull();
  });

  test('a missing package is named, and an unknown failure is passed on', () => {
    expect(() => findTools('', [], '/nowhere')).toThrow('sudo apt install bubblewrap socat');
    expect(startFailure('first\nlast\n').message).toBe('last');
  });
});

test('an agent with other roots has its own sandbox, which ends when it is released', async () => {
  const reins = await shell();
  const { conversation } = reins;
  const agent = conversation.adopt({ id: 'second', roots: [reins.outside], parent: conversation.lead });
  const run = async (input) =>
    (await agent.tools.get('Bash').plan(input, agent)).run({
      signal: new AbortController().signal,
      output() {},
      authorize: async () => false,
    });
  const [own, other] = [sleeper(), sleeper()];
  await reins.job(own.command);
  await run({ command: other.command, run_in_background: true });
  await run({ command: `touch here ${reins.root}/marker` });
  expect([reins.text(`${reins.outside}/here`), reins.text('marker')]).toEqual(['', null]);
  await expect.poll(other.running).toBe(true);
  await reins.session.commands.release(agent);
  await expect.poll(() => [own.running(), other.running()]).toEqual([true, false]);
});
