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
  function start(args, { env, input, cwd = folders.root, open = false } = {}) {
    const child = spawn(process.execPath, [CLI, ...args], {
      cwd,
      env: { ...folders.env, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url, ...env },
      stdio: [input === undefined && !open ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    });
    onTestFinished(() => void child.kill('SIGKILL'));
    child.stdin?.on('error', () => undefined);
    if (!open) child.stdin?.end(input);
    const output = { stdout: '', stderr: '' };
    for (const name of ['stdout', 'stderr'])
      child[name].setEncoding('utf8').on('data', (text) => (output[name] += text));
    return { child, output, done: once(child, 'close').then(([code]) => ({ code, ...output })) };
  }

  /** A run that the test drives as a program would, through stream-json. */
  function drive(args = [], options = {}) {
    const { child, output, done } = start([...args, '--input-format', 'stream-json'], { ...options, open: true });
    const answered = new Set();
    const lines = () =>
      output.stdout
        .split('\n')
        .slice(0, -1)
        .map((line) => JSON.parse(line));
    const write = (line) => child.stdin.write(`${typeof line === 'string' ? line : JSON.stringify(line)}\n`);
    async function next(matches) {
      await expect.poll(() => lines().some(matches)).toBe(true);
      return lines().find(matches);
    }
    return {
      child,
      lines,
      write,
      next,
      /** Answers the next proposal, and returns it. */
      async answer(answer) {
        const { id, proposal } = await next((line) => line.type === 'proposal' && !answered.has(line.id));
        answered.add(id);
        write({ type: 'answer', proposal: id, answer });
        return proposal;
      },
      end() {
        child.stdin.end();
        return done;
      },
    };
  }

  return { ...folders, api, start, drive, run: (args, options) => start(args, options).done };
}
