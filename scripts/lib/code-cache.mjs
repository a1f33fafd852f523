// V8's code cache for the command line. It holds the functions that an ordinary run uses, half of all: reading the
// rest at each launch would take longer than compiling the few that are wanted later.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { API_KEY, call, startApi } from '../../test/support/api-server.mjs';
import { scratchFolder } from './example.mjs';
import { say } from './run.mjs';

/** Runs the bundle as src/cli/start.ts does, and saves what was compiled by the end. */
const RECORDER = `
const [, file] = process.argv;
const script = new vm.Script(fs.readFileSync(file, 'latin1'));
process.on('exit', () => fs.writeFileSync(file + '.cache', script.createCachedData()));
script.runInThisContext()(require, file, path.dirname(file));`;

const ORDINARY_RUN = [
  { say: 'Looking.', calls: [call('Grep', { pattern: 'one' }), call('Read', { file_path: 'a.txt' })] },
  { calls: [call('Edit', { file_path: 'a.txt', old_string: 'one', new_string: 'two' })] },
  { calls: [call('Bash', { command: 'cat a.txt && git status' })] },
  { calls: [call('Bash', { command: 'echo three >> a.txt && seq 3000' })] },
  { say: 'Done.' },
];

export async function writeCodeCache(file) {
  // ASCII is read without decoding. esbuild escapes all else but regular expressions, where this means the same.
  const escaped = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replaceAll(/[\u0080-\uFFFF]/g, escaped));

  const home = scratchFolder();
  const cwd = join(home, 'project');
  fs.mkdirSync(cwd);
  fs.writeFileSync(join(cwd, 'a.txt'), 'one\n');
  const api = await startApi();
  api.play(ORDINARY_RUN);
  const { PATH, SystemRoot } = process.env;
  const env = { PATH, SystemRoot, HOME: home, USERPROFILE: home, REINS_MANAGED_FOLDER: home };
  const args = [
    '-e',
    RECORDER,
    resolve(file),
    '-p',
    'Go',
    '--permission-mode',
    'acceptEdits',
    '--allowedTools',
    'Bash',
  ];
  try {
    const running = promisify(execFile)(process.execPath, args, {
      cwd,
      timeout: 60_000,
      env: { ...env, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url },
    });
    running.child.stdin.end();
    await running;
  } catch (error) {
    // The cache only saves time, so an install must not fail for it.
    say(`The run that fills the code cache failed, so the command line may start slower.\n${error.stderr ?? error}`);
  } finally {
    await api.close();
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}
