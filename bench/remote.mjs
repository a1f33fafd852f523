// What a sync with an E2B machine costs, from the built CLI against the local stand-in: so without any network delay.
// Each figure is a whole round, from one request to the model to the next. `local` is the same round in the sandbox.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { API_KEY, call, startApi } from '../test/support/api-server.mjs';
import { startE2b } from '../test/support/e2b-server.mjs';
import { median } from './compare/stats.mjs';
import { fillWithSources, put, sourceFile, times } from './support.mjs';

const REPEATS = 5;

async function measure(files, flags) {
  const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reins-bench-')));
  const root = join(base, 'project');
  fillWithSources(root, files);
  const [api, e2b] = await Promise.all([startApi(), startE2b()]);
  const rounds = [
    ['first', 'touch -c none'],
    ...times(REPEATS, (n) => ['nothing changed', `touch -c none${n}`]),
    ...times(REPEATS, (n) => ['1 file out', `touch -c out${n}`, () => put(root, sourceFile(n), 'changed\n')]),
    ...times(REPEATS, (n) => ['1 file back', `echo more >> ${sourceFile(n)}`]),
  ];
  const at = [];
  const steps = rounds.map(([, command, before]) => () => {
    before?.();
    at.push(performance.now());
    return { calls: [call('Bash', { command })] };
  });
  api.play([...steps, () => (at.push(performance.now()), { say: 'Done.' })]);
  const env = { PATH: process.env.PATH, HOME: base, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url };
  const args = [resolve(import.meta.dirname, '../dist/cli.js'), '-p', 'Go', '--permission-mode', 'acceptEdits'];
  const running = promisify(execFile)(process.execPath, [...args, ...flags], {
    cwd: root,
    env: { ...env, ...e2b.env },
  });
  running.child.stdin.end();
  await running;
  if (
    api.results().some(({ isError }) => isError) ||
    !fs.readFileSync(join(root, sourceFile(0)), 'utf8').includes('more')
  )
    throw new Error(JSON.stringify(api.results()));
  const row = { files, where: flags.length ? 'E2B' : 'local' };
  for (const name of new Set(rounds.map(([each]) => each)))
    row[`${name}, ms`] = Math.round(median(rounds.flatMap(([each], n) => (each === name ? at[n + 1] - at[n] : []))));
  row.uploads = e2b.machines[0]?.uploads.length ?? 0;
  await Promise.all([api.close(), e2b.close()]);
  fs.rmSync(base, { recursive: true });
  return row;
}

const rows = [];
for (const files of [2000, 20_000]) for (const flags of [[], ['--e2b']]) rows.push(await measure(files, flags));
console.table(rows);
