import { describe, expect, test } from 'vitest';
import {
  attendedEnvironment,
  commandEnvironment,
  variablesIn,
} from '../../../src/extension/adapters/shell/environment.ts';
import { findShell } from '../../../src/extension/adapters/shell/find-shell.ts';
import { refuseDeviceNames } from '../../../src/extension/features/shell/windows.ts';
import { sleeper } from '../../features/shell/support.mjs';
import { harness } from '../../support/harness.mjs';

async function direct() {
  const { session, root } = await harness();
  return (command, more) => session.commands.direct({ command, cwd: root, timeoutMs: 30_000, ...more });
}

describe('a direct command', () => {
  test('gets its input and variables, may write anywhere, and keeps its streams apart', async () => {
    const run = await direct();
    const input = 'é'.repeat(100_000);
    const command = 'cat /dev/stdin; touch ~/marker && echo "$OWN$ANTHROPIC_API_KEY" >/dev/stderr; exit 2';
    expect(await run(command, { input, env: { OWN: '$(x)' } })).toEqual({ code: 2, stdout: input, stderr: '$(x)\n' });
    expect(await run('cat')).toEqual({ code: 0, stdout: '', stderr: '' });
  });

  test('is ended with its children at the deadline', async () => {
    const sleep = sleeper();
    const result = await (await direct())(`setsid ${sleep.command} & wait`, { timeoutMs: 200 });
    expect(result.cutShort).toBe('deadline');
    await expect.poll(sleep.running).toBe(false);
  });

  test('does not wait for a child that shares its output, but ends it at the deadline', async () => {
    const sleep = sleeper();
    const command = `${sleep.command} & echo done`;
    expect(await (await direct())(command, { timeoutMs: 1000 })).toEqual({ code: 0, stdout: 'done\n', stderr: '' });
    await expect.poll(sleep.running).toBe(false);
  });

  test('is ended by Stop', async () => {
    const [sleep, stop] = [sleeper(), new AbortController()];
    const result = (await direct())(sleep.command, { signal: stop.signal });
    await expect.poll(sleep.running).toBe(true);
    stop.abort();
    expect([(await result).cutShort, sleep.running()]).toEqual(['stopped', false]);
  });
});

test('a proxy’s address is kept with its password, and a terminal may still prompt', () => {
  const address = 'http://me:dummy-long-password@proxy.test';
  const proxies = { https_proxy: address, HTTP_PROXY: address, npm_config_proxy: address };
  const inherited = { ...proxies, COPY: address };
  expect(attendedEnvironment(inherited, ['dummy-long-password'])).toEqual(proxies);
  expect(commandEnvironment(inherited, ['dummy-long-password'])).toMatchObject({
    ...proxies,
    GIT_TERMINAL_PROMPT: '0',
  });
});

test('the settings’ variables go by priority, and a project’s need trust', () => {
  const files = [
    { scope: 'project', json: { env: { A: 'project', B: 2, 'C=': 'x', D: null } } },
    { scope: 'user', json: { env: { A: 'user' } } },
  ];
  expect([variablesIn(files, true), variablesIn(files, false)]).toEqual([{ A: 'project', B: '2' }, { A: 'user' }]);
});

describe('on Windows', () => {
  const env = { Path: String.raw`C:\Windows\System32;D:\Git\cmd`, SystemRoot: String.raw`C:\Windows` };
  const wsl = String.raw`C:\Windows\System32\bash.exe`;
  const found = (...files) => findShell(env, 'win32', (path) => files.includes(path));

  test('Git Bash is used, else PowerShell, and never WSL’s bash', () => {
    const path = String.raw`D:\Git\bin\bash.exe`;
    expect(found(wsl, String.raw`D:\Git\cmd\git.exe`, path)).toEqual({ kind: 'bash', path });
    expect(found(wsl).kind).toBe('powershell');
  });

  test.each(['dir > nul', 'x 2>NUL && y', 'x >>"nul"', 'x &>nul;y'])(
    '%s is refused with the right spelling',
    (command) => {
      expect(() => refuseDeviceNames(command, 'bash')).toThrow('>/dev/null');
    },
  );

  test.each(['x >/dev/null', 'x > null.txt', 'x > config', 'echo nul'])('%s is not', (command) => {
    expect(() => refuseDeviceNames(command, 'bash')).not.toThrow();
  });
});
