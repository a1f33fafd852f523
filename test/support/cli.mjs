import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { resolve } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { API_KEY, startApi } from './api-server.mjs';
import { scratch } from './scratch.mjs';

const CLI = resolve(import.meta.dirname, '../../dist/cli.js');

/** The built CLI in a scratch workspace, with a clean environment and the strict server. */
export async function cli({ files, api: apiOptions } = {}) {
  const folders = scratch(files);
  const api = await startApi(apiOptions);
  onTestFinished(async () => {
    await api.close();
    expect(api.problems).toEqual([]);
  });

  /** Returns the child, and in `done` a promise of { code, stdout, stderr }. */
  function start(args, { env, input, cwd = folders.root } = {}) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd,
      env: { ...folders.env, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url, ...env },
      stdio: [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stdin?.on('error', () => undefined).end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    return { child, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  return { ...folders, api, start, run: (args, options) => start(args, options).done };
}
