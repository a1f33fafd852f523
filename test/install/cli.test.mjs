import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { copyExample, exampleFolder, scratchFolder } from '../../scripts/lib/example.mjs';
import { root } from '../../scripts/lib/run.mjs';
import { API_KEY, call, startApi } from '../support/api-server.mjs';
import { ACCOUNT_FILE, FIX_PROMPT, FIX_STEPS } from '../support/bank-account.mjs';
import { scratch } from '../support/scratch.mjs';
import { startReceiver } from '../telemetry/receiver.mjs';

// From git, npm installs the whole toolchain and builds.
const INSTALL_TIMEOUT = 300_000;

const base = scratchFolder();
const source = path.join(base, 'source');

async function run(program, args, cwd, env = process.env) {
  const running = promisify(execFile)(program, args, { cwd, env });
  running.child.stdin.end();
  return (await running).stdout;
}

// A repository of the working tree: uncommitted work is tested too, and no build here disturbs the checkout's dist.
beforeAll(async () => {
  const listed = await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], root);
  for (const file of listed.split('\0').filter((name) => name && fs.existsSync(path.join(root, name)))) {
    fs.cpSync(path.join(root, file), path.join(source, file));
  }
  const env = { PATH: process.env.PATH, HOME: base };
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], [...identity, 'commit', '-m', 'Test']])
    await run('git', args, source, env);
});
afterAll(() => fs.rmSync(base, { recursive: true, force: true }));

/** Installs as a person would, but under a scratch prefix, and returns the command. */
async function install(spec) {
  const prefix = fs.mkdtempSync(path.join(base, 'prefix-'));
  await run('npm', ['install', '--global', '--prefix', prefix, '--prefer-offline', '--no-audit', spec], base);
  return path.join(prefix, 'bin/reins');
}

async function expectToFixTheExample(reins) {
  const { root: parent, outside, env } = scratch();
  const folder = copyExample(parent);
  const api = await startApi();
  onTestFinished(api.close);
  // A ripgrep on PATH would hide a missing vendored one.
  fs.writeFileSync(path.join(outside, 'rg'), '#!/bin/sh\nexit 2\n', { mode: 0o755 });
  const PATH = outside + path.delimiter + env.PATH;

  api.play([{ calls: [call('Grep', { pattern: 'class Account' })] }, ...FIX_STEPS]);
  const args = ['-p', FIX_PROMPT, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
  const reply = await run(reins, args, folder, {
    ...env,
    PATH,
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: api.url,
  });

  expect(api.problems).toEqual([]);
  expect(reply).toContain('All five tests pass');
  const textsOf = (tool) => api.results().flatMap(({ name, text }) => (name === tool ? [text] : []));
  expect(textsOf('Grep')).toEqual([expect.stringContaining(ACCOUNT_FILE)]);
  expect(textsOf('Bash')[0]).toMatch(/fail 3\b/);
  expect(await run('npm', ['test'], folder, env)).toMatch(/pass 5\b.*fail 0\b/s);
  const testsIn = (project) => fs.readFileSync(path.join(project, 'test/account.test.js'), 'utf8');
  expect(testsIn(folder)).toBe(testsIn(exampleFolder));
}

async function expectOtherBundlesToWork(program) {
  const { root: folder, outside, env, text } = scratch({ 'a.txt': 'a\n' });
  const [api, collector] = await Promise.all([startApi(), startReceiver()]);
  onTestFinished(api.close);
  onTestFinished(collector.close);
  const connected = { ...env, ...collector.env, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url };
  const reins = (...args) => run(program, args, folder, connected);
  const patch = path.join(outside, 'new.patch');

  api.play([{ calls: [call('Write', { file_path: 'b.txt', content: 'new\n' })] }, { say: '["b.txt"]' }]);
  expect(await reins('-p', 'Add a file', '--patch', patch, '--json-schema', '{"type":"array"}')).toBe('["b.txt"]\n');
  expect([text('b.txt'), text(patch)]).toEqual([null, expect.stringContaining('+new')]);
  await expect.poll(() => collector.named('chat').length).toBe(2);
  expect(await reins('stats')).toContain('2 model calls');
  expect(JSON.parse(await reins('export')).contexts[0].steps).toHaveLength(2);

  expect(await reins('eval', 'verify', '--only', 'js-pagination')).toContain('Proved: 1 of 1.');
  api.play([{ say: 'I give up.' }]);
  const { evaluations } = JSON.parse(await reins('eval', 'run', '--only', 'js-pagination', '--json'));
  expect(evaluations[0].attempts).toMatchObject([{ outcome: 'fail', calls: 1 }]);
}

test('the CLI from npm pack fixes the example', { timeout: INSTALL_TIMEOUT }, async () => {
  fs.symlinkSync(path.join(root, 'node_modules'), path.join(source, 'node_modules'));
  const [{ filename, files }] = JSON.parse(await run('npm', ['pack', '--json', '--pack-destination', base], source));
  const stray = files.filter(
    (file) => !/^(dist\/(?!.*\.map$)|evals\/|[^/]+\.md$|LICENSE$|package\.json$)/.test(file.path),
  );
  expect(stray).toEqual([]);

  const reins = await install(path.join(base, filename));
  await expectToFixTheExample(reins);
  await expectOtherBundlesToWork(reins);
});

test('the CLI from a git URL fixes the example', { timeout: INSTALL_TIMEOUT }, async () => {
  await expectToFixTheExample(await install(`git+${pathToFileURL(source)}`));
});
