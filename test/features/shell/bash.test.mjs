import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { API_KEY } from '../../support/api-server.mjs';
import { cli } from '../../support/cli.mjs';
import { SERVER, bash, freePort, isListening, shell, sleeper } from './support.mjs';

describe.each([
  ['in the sandbox', true],
  ['outside it', false],
])('%s', (_, enabled) => {
  const settings = { sandbox: { enabled } };

  test('a command has no stdin, no model key, and its streams in order', async () => {
    const reins = await shell({
      settings,
      env: { ANTHROPIC_API_KEY: API_KEY, COPY: `Bearer ${API_KEY}`, OWN: 'kept' },
    });
    const [result] = await reins.call(
      bash('cat; echo "$ANTHROPIC_API_KEY$COPY$OWN"; echo 2 >/dev/stderr; echo 3; exit 7'),
    );
    expect(result).toMatchObject({ text: 'kept\n2\n3\n[exit 7]', isError: true });
  });

  test('the settings’ variables and exported ones reach commands', async () => {
    const reins = await shell({ settings: { ...settings, env: { OWN: 'also' } } });
    await reins.sh('true');
    reins.session.commands.export({ LATER: 'set' });
    expect(await reins.script('echo $OWN $LATER')).toBe('also set');
  });

  test('the working folder is kept while it is in the workspace, also over a reload', async () => {
    const reins = await shell({ settings, files: { 'a b/c.txt': '' } });
    await reins.sh('cd "a b"; false');
    await reins.reload();
    expect(await reins.sh('cd /')).toContain('outside the workspace');
    expect(await reins.sh('pwd')).toBe(reins.path('a b'));
  });

  test('no pager, editor, credential prompt or custom prompt holds a command up', async () => {
    const hang = 'sleep 600';
    const reins = await shell({
      settings,
      env: { PAGER: hang, GIT_PAGER: hang, EDITOR: hang, GIT_ASKPASS: hang, PROMPT_COMMAND: hang },
    });
    reins.put(`${reins.home}/.bashrc`, `PS1='$(${hang})'; ${hang}`);
    reins.person('git init -q && seq 200 > a.txt && git add -A && git commit -qm first');
    const text = await reins.script(`git --paginate show | tail -1; git commit --allow-empty
      printf 'url=https://git.company.test\\n' | git credential fill`);
    expect(text).toMatch(/\+200\n.*empty commit message.*terminal prompts disabled/s);
  });

  test('the deadline ends the whole tree and keeps the output', async () => {
    const [child, escaped] = [sleeper(), sleeper()];
    const reins = await shell({ settings });
    const text = await reins.script(`echo before; trap '' TERM; (setsid ${escaped.command} &); ${child.command}`, {
      timeout: 400,
    });
    expect(text).toMatch(/^before\n.*\[timed out after 0.4 s]/s);
    await expect.poll(() => child.running() || escaped.running()).toBe(false);
  });

  test('Stop ends a command whose output was live and in colour', async () => {
    const sleep = sleeper();
    const reins = await shell({ settings });
    const live = [];
    const { log } = reins.conversation;
    const show = log.show.bind(log);
    log.show = (agent, event) => (event.type === 'output' && live.push(event.text), show(agent, event));
    reins.start([{ calls: [bash(`printf '\\033[31mred\\033[0m\\033[2K\\n'; ${sleep.command}`)] }]);
    await expect.poll(() => live.join('')).toBe('\u001B[31mred\u001B[0m\n');
    reins.conversation.lead.stop();
    await reins.finish();
    await expect.poll(sleep.running).toBe(false);
    await reins.run([{ say: 'Done.' }]);
    expect(reins.api.results()[0].text).toMatch(/^red\n.*\[stopped]/s);
  });

  test('a child that holds the output open delays nothing, and ends with the conversation', async () => {
    const sleep = sleeper();
    const reins = await shell({ settings });
    expect(await reins.sh(`${sleep.command} & echo done`)).toBe('done');
    await expect.poll(sleep.running).toBe(true);
    await reins.conversation.close();
    await expect.poll(sleep.running).toBe(false);
  });

  test('stopping a job frees both of its ports, and spares the agent and other jobs', async () => {
    const reins = await shell({ settings, files: { 'server.cjs': SERVER } });
    const ports = [await freePort(), await freePort()];
    const other = sleeper();
    await reins.job(other.command);
    const id = await reins.job(`node server.cjs ${ports[0]} & setsid node server.cjs ${ports[1]} & wait`);
    const listening = () => Promise.all(ports.map(isListening));
    await expect.poll(listening).toEqual([true, true]);
    await reins.readJob(id, true);
    await expect.poll(listening).toEqual([false, false]);
    expect(await reins.script('kill 0')).toContain('[exit 143]');
    expect([other.running(), await reins.sh('echo alive')]).toEqual([true, 'alive']);
  });

  test('nothing outlives a Reins that is killed', async () => {
    const sleep = sleeper();
    const reins = await cli();
    reins.put(`${reins.home}/.reins/settings.json`, JSON.stringify(settings));
    reins.api.play([{ calls: [bash(sleep.command)] }]);
    const { child } = reins.start(['-p', 'Wait.', '--permission-mode', 'bypassPermissions']);
    await expect.poll(sleep.running).toBe(true);
    child.kill('SIGKILL');
    await expect.poll(sleep.running).toBe(false);
    await expect.poll(() => fs.readdirSync(`${reins.home}/.reins/run`)).toEqual([]);
  });
});

test('a job’s end wakes the agent, and each read gives only what is new', async () => {
  const reins = await shell({
    files: { 'job.sh': 'echo one; touch begun; until [ -e go ]; do sleep 0.02; done; echo two; exit 3' },
  });
  const id = await reins.job('bash job.sh');
  await expect.poll(() => reins.text('begun')).toBe('');
  expect(await reins.readJob(id)).toBe('one\n[running]');
  reins.api.play([{ say: 'Seen.' }]);
  reins.put('go', '');
  await expect.poll(reins.api.history).toContain('is over: exit 3');
  await reins.finish();
  expect(await reins.readJob(id)).toBe('two\n[exit 3]');
});

test('noisy output keeps its ends, failures and totals, and the rest is in a file', async () => {
  const word = (number) => number.toString(26).replaceAll(/\d/g, (digit) => 'qrstuvwxyz'[digit]);
  const passing = (from) => Array.from({ length: 1000 }, (_, index) => `ok - handles ${word(from + index)}`);
  const lines = [
    'start',
    ...passing(0),
    'not ok - withdraws',
    '  expected 5',
    ...passing(1000),
    'ℹ pass 2',
    ...passing(2000),
    'end',
  ];
  const reins = await shell({ files: { 'log.txt': `${lines.join('\n')}\n` } });
  const text = await reins.script('cat log.txt');
  expect(text).toMatch(/^start\n.*not ok - withdraws\n {2}expected 5\n.*ℹ pass 2\n.*\nend\n/s);
  expect(text.length).toBeLessThan(5000);
  expect(reins.text(/Whole output: (.+)]/.exec(text)[1])).toBe(reins.text('log.txt'));
});

test("every place of a compiler's repeated error, and every failed test with its reason, reaches the model", async () => {
  const names = Array.from({ length: 120 }, (_, at) => `src/${at.toString(36)}x.ts(${at + 1},7)`);
  const failed = names.slice(0, 25).map((_, at) => `adds ${at.toString(36)}x to the ledger of the month`);
  const reports = failed.map(
    (name) => ` FAIL  a.test.ts > ${name}\nError: ${name} is wrong\n${'  detail\n  {\n  more\n  }\n'.repeat(3)}`,
  );
  const reins = await shell({
    files: {
      'tsc.txt': names
        .map((name) => `${name}: error TS2339: Property 'join' does not exist on type 'Util'.\n`)
        .join(''),
      'tests.txt': [...failed.map((name) => `   × ${name}\n   ✓ another, not ${name}\n`), ...reports].join(''),
    },
  });
  const compiled = await reins.script('cat tsc.txt');
  expect(names.filter((name) => !compiled.includes(name))).toEqual([]);
  expect(compiled.length).toBeLessThan(3000);
  const tested = await reins.script('cat tests.txt');
  expect(failed.filter((name) => !tested.includes(`Error: ${name}`))).toEqual([]);
});

test('repeats and progress bars are folded', async () => {
  const reins = await shell();
  const text = await reins.script(`for i in $(seq 2000); do printf '%s%%\\r' $i; done; echo; seq -f 'fetched %g' 2000`);
  expect(text).toMatch(/^2000%\nfetched 1\n.*\[1995 more like these]\nfetched 2000\n/s);
});
