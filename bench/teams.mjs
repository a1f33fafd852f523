// Races processes for tasks, and times what a team and its board must keep quick.
//
//   node bench/teams.mjs [TASKS]
//
// The model is an object in this process that answers at once, so the figures hold none of the time for sending.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { buildSync } from 'esbuild';
import { race } from '../test/adapters/tasks/race.mjs';

const tasks = Number(process.argv[2] ?? 1000);
const TEAMMATES = 20;
const repository = resolve(import.meta.dirname, '..');
const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reins-bench-')));
const root = join(base, 'project');
fs.mkdirSync(root);
buildSync({
  stdin: {
    resolveDir: join(repository, 'src/extension'),
    contents: `export * from './compose'; export * from './adapters/disk/disk-files';
      export * from './adapters/store/project';`,
  },
  outfile: join(base, 'reins.cjs'),
  bundle: true,
  platform: 'node',
  loader: { '.md': 'text' },
  logLevel: 'error',
  external: ['@anthropic-ai/*', 'jimp', '@cantoo/pdf-lib'],
});
const reins = createRequire(import.meta.url)(join(base, 'reins.cjs'));
setFlagsFromString('--expose-gc');
const collect = runInNewContext('gc');

function report(what, times) {
  const at = (share) => times.toSorted((a, b) => a - b)[Math.floor(times.length * share)].toFixed(1);
  console.log(`${what}: median ${at(0.5)} ms, 90th percentile ${at(0.9)} ms`);
}
async function cpuMsAtRest() {
  await sleep(3000);
  const before = process.cpuUsage();
  await sleep(10_000);
  const { user, system } = process.cpuUsage(before);
  return ((user + system) / 1000).toFixed(1);
}
function heap() {
  collect();
  return process.memoryUsage().heapUsed;
}

let [leadCalls, serial, onTeammate] = [[], 0, undefined];
async function stream({ system, messages }) {
  const isTeammate = system.includes('a teammate who stays');
  if (isTeammate) onTeammate?.(performance.now());
  const taskId = /claimed this task.*\n#(\d+)/.exec(messages.at(-1).content.at(-1).text ?? '')?.[1];
  const calls = isTeammate ? (taskId ? [['TaskUpdate', { taskId, status: 'completed' }]] : []) : leadCalls.splice(0);
  const blocks = calls.map(([name, input]) => ({ type: 'tool_use', id: `call_${++serial}`, name, input }));
  const content = blocks.length ? blocks : [{ type: 'text', text: 'Ready.' }];
  return { model: 'claude-opus-5-6', content, stop: 'end_turn', usage: { input_tokens: 1000, output_tokens: 50 } };
}
const traits = { id: 'claude-opus-5-6', contextWindow: 1e9, maxTokens: 64_000, maxTokensCeiling: 64_000, efforts: [] };
const home = join(base, 'home/.reins');
const { conversation, composer } = reins.compose({
  roots: [root],
  home,
  userHome: join(base, 'home'),
  dist: join(repository, 'dist'),
  model: { traits: async () => traits, smallModel: (model) => model, stream },
  files: reins.diskFiles,
  defaults: { model: traits.id },
  attended: false,
  trusted: () => true,
  rules: { allow: [], deny: [] },
  credentials: () => [],
  environment: async () => ({}),
  caps: {},
});
function lead(...calls) {
  leadCalls = calls;
  conversation.send('Go on.');
  return conversation.idle();
}

const project = reins.projectFolder(home, root);
fs.mkdirSync(project, { recursive: true });
const { ms, ...raced } = await race(project, { tasks, processes: 8, kills: 12 });
console.log(`8 processes race for ${tasks} tasks: ${(ms / 1000).toFixed(1)} s`, raced);

const board = await composer.submit({ text: '/tasks' });
const boardMs = Array.from({ length: 30 }, () => {
  const began = performance.now();
  JSON.stringify(board());
  return performance.now() - began;
});
report(`The board is read and built, with ${tasks} tasks`, boardMs);

await lead();
const [alone, heapAlone] = [await cpuMsAtRest(), heap()];
const names = Array.from({ length: TEAMMATES }, (_, at) => `mate-${at}`);
await lead(...names.map((name) => ['Teammate', { name, description: 'Waits', prompt: 'Wait.' }]));
console.log(`CPU in 10 s: ${await cpuMsAtRest()} ms with ${TEAMMATES} idle teammates, ${alone} ms with none`);
console.log(`Heap for each: ${((heap() - heapAlone) / TEAMMATES / 1024).toFixed(0)} kB`);

const nextRequest = () => new Promise((resolved) => (onTeammate = resolved));
let mailedAt = 0;
conversation.log.listen({
  entry: ({ type, agent }) => type === 'started' && agent === 'lead' && (mailedAt = performance.now()),
});
const [mailMs, taskMs] = [[], []];
for (let round = 0; round < 60; round++) {
  const [woken] = await Promise.all([
    nextRequest(),
    lead(['SendMessage', { to: names[round % TEAMMATES], message: 'Hi.' }]),
  ]);
  mailMs.push(woken - mailedAt);
}
for (let round = 1; round <= 30; round++) {
  const [began, woken] = [performance.now(), nextRequest()];
  fs.writeFileSync(join(project, `tasks/${tasks + round}.json`), '{"subject":"From outside","status":"pending"}');
  taskMs.push((await woken) - began);
  await conversation.idle();
}
report("From a message to the idle teammate's request", mailMs);
report("From a task file written outside to an idle teammate's request", taskMs);

await conversation.close();
fs.rmSync(base, { recursive: true, force: true });
process.exitCode = raced.completed === tasks && !raced.faults.length ? 0 : 1;
