// Times insights and the export over many stored conversations, and what tracing adds to a run.
//
//   npm run build && node bench/insights.mjs [stats | tracing]
//
// The logs are copies of real runs of the CLI, of three lengths, moved in time. For 10,000, the 1,000 are linked into
// ten times as many projects. On Linux they are dropped from the page cache before the cold run.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { API_KEY, call, startApi } from '../test/support/api-server.mjs';
import { startReceiver } from '../test/telemetry/receiver.mjs';

const [only] = process.argv.slice(2);
const dist = resolve(import.meta.dirname, '../dist');
const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reins-bench-')));
const [root, home] = [join(base, 'project'), join(base, 'store')];
const api = await startApi({ fallback: { say: 'Done.' } });
const median = (times) => Math.round(times.toSorted((a, b) => a - b)[times.length >> 1]);
const code = (name) =>
  Array.from({ length: 90 }, (_, at) => `export const ${name}${at} = await load("${name}", ${at});\n`).join('');

/** The processor time of the children that have ended, which a busy machine does not distort. Linux alone tells it. */
function childMs() {
  const fields = process.platform === 'linux' ? fs.readFileSync('/proc/self/stat', 'utf8').split(' ') : [];
  return (Number(fields[15]) + Number(fields[16])) * 10;
}

async function reins(args, more, output = 'pipe') {
  const env = { PATH: process.env.PATH, HOME: base, REINS_HOME: home, REINS_MANAGED_FOLDER: base, ...more };
  const [began, used] = [performance.now(), childMs()];
  const child = spawn(process.execPath, [join(dist, 'cli.js'), ...args], {
    cwd: root,
    env: { ...env, ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url },
    stdio: ['ignore', output, 'ignore'],
  });
  const [stdout, [status]] = await Promise.all([child.stdout && text(child.stdout), once(child, 'close')]);
  if (status) throw new Error(`reins ${args[0]} ended with ${status}.`);
  const ms = Math.round(performance.now() - began);
  return { stdout, ms, took: `${ms} ms (${childMs() - used} ms of processor time)` };
}

/** The entries of a real run that reads, edits and runs a command in each round. */
async function recorded(rounds) {
  const think = 'The caller passes a list here, so the loop has to keep its order. '.repeat(4);
  const steps = Array.from({ length: rounds }, (_, round) => {
    const [a, b] = ['a', 'b'].map((letter) => `${letter}${rounds}_${round}_`);
    for (const name of [a, b]) fs.writeFileSync(join(root, `${name}.js`), code(name));
    const edit = { file_path: `${a}.js`, old_string: `const ${a}7 =`, new_string: `const renamed =\n  /* ${think} */` };
    return [
      { think, calls: [a, b].map((name) => call('Read', { file_path: `${name}.js` })) },
      { think, say: 'I will rename it.', calls: [call('Edit', edit)] },
      { calls: [call('Bash', { command: `head -40 ${a}.js` })] },
    ];
  });
  api.play(steps.flat());
  const store = join(base, `run-${rounds}`);
  await reins(['-p', `Rename the export in ${rounds} files.`, '--permission-mode', 'acceptEdits'], {
    REINS_HOME: store,
  });
  const log = fs.readdirSync(store, { recursive: true }).find((name) => name.endsWith('.jsonl'));
  return fs.readFileSync(join(store, log), 'utf8');
}

/** The longest that a timer is held up during the work. */
async function longestBlock(work) {
  const delay = monitorEventLoopDelay({ resolution: 1 });
  delay.enable();
  await sleep(20);
  await work();
  await sleep(20);
  delay.disable();
  return Math.round(delay.max / 1e6);
}

async function slashStats() {
  const { statsCommand } = createRequire(import.meta.url)(join(dist, 'stats-command.js'));
  const host = { home, userHome: base, dist, roots: [root], trusted: () => false, credentials: () => [] };
  const { page } = await statsCommand(host)('', undefined, new AbortController().signal);
  JSON.stringify(page());
}

async function stats() {
  const logs = [await recorded(3), await recorded(8), await recorded(25)];
  const fileOf = (project, at) => {
    fs.mkdirSync(join(home, 'projects', project), { recursive: true });
    return join(home, 'projects', project, `log-${at}.jsonl`);
  };
  const files = Array.from({ length: 1000 }, (_, at) => fileOf(`p${Math.floor(at / 100)}`, at));
  files.forEach((file, at) => {
    const moved = logs[[0, 0, 1, 1, 2][at % 5]].replaceAll(/"at":(\d+)/g, (_, time) => `"at":${time - at * 7_200_000}`);
    fs.writeFileSync(file, moved, { flush: true });
  });
  const megabytes = files.reduce((sum, file) => sum + fs.statSync(file).size, 0) / 1e6;

  for (const copies of [1, 10]) {
    for (let copy = 1; copy < copies; copy++)
      files.forEach((file, at) => fs.linkSync(file, fileOf(`p${Math.floor(at / 100)}-${copy}`, at)));
    if (process.platform === 'linux')
      execFileSync('sh', ['-c', 'for f; do dd if="$f" iflag=nocache count=0 status=none; done', 'sh', ...files]);
    const cold = await reins(['stats', '--json']);
    const { conversations, total, damaged } = JSON.parse(cold.stdout);
    if (conversations !== copies * 1000 || damaged.length) throw new Error('Not every log was read.');
    console.log(`${conversations} conversations, ${total.calls} model calls, ${Math.round(megabytes * copies)} MB`);
    console.log(`  reins stats: ${cold.took}, cold`);
    const [block, idle] = [await longestBlock(slashStats), await longestBlock(() => sleep(2000))];
    console.log(`  /stats holds its thread for at most ${block} ms; doing nothing, ${idle} ms`);
  }
  fs.cpSync(join(home, 'projects/p0'), join(base, 'few/projects/p0'), { recursive: true });
  const { took } = await reins(['export', '--all'], { REINS_HOME: join(base, 'few') }, 'ignore');
  console.log(`reins export of 100: ${took}`);
}

/** The cases take turns, so that a busy machine slows all of them alike. */
async function tracing() {
  const [working, hanging, dead] = [await startReceiver(), await startReceiver(() => undefined), await startReceiver()];
  dead.close();
  const cases = Object.entries({ off: {}, working, hanging, dead }).map(([label, { env }]) => ({
    label,
    env,
    times: [],
  }));
  for (let round = 0; round < 9; round++) {
    for (const { env, times } of cases) {
      api.play([{ say: 'Done.', hold: sleep(1000) }]);
      times.push((await reins(['-p', `Run ${round}.`], { ...env, REINS_HOME: join(base, 'traced') })).ms);
    }
  }
  console.log('A run whose reply ends 1,000 ms after its launch');
  for (const { label, times } of cases) console.log(`  collector ${label}: ${median(times)} ms`);
  for (const receiver of [working, hanging]) receiver.close();
}

try {
  fs.mkdirSync(root);
  if (only !== 'tracing') await stats();
  if (only !== 'stats') await tracing();
} finally {
  await api.close();
  fs.rmSync(base, { recursive: true, force: true });
}
