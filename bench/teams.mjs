// Races processes for tasks, and times what a team and its board must keep quick.
//
//   node bench/teams.mjs [TASKS]
//
// The model is an object in this process that answers at once, so the figures hold none of the time for sending.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { scratchFolder } from '../scripts/lib/example.mjs';
import { race } from '../test/adapters/tasks/race.mjs';
import { dist, hostFor, loadReins, replyWith } from './in-process.mjs';

const tasks = Number(process.argv[2] ?? 1000);
const TEAMMATES = 20;
const base = scratchFolder();
const root = join(base, 'project');
fs.mkdirSync(root);
const reins = loadReins(base);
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

let [leadCalls, onTeammate] = [[], undefined];
async function stream({ system, messages }) {
  const isTeammate = system.includes('a teammate who stays');
  if (isTeammate) onTeammate?.(performance.now());
  const taskId = /claimed this task.*\n#(\d+)/.exec(messages.at(-1).content.at(-1).text ?? '')?.[1];
  const calls = isTeammate ? (taskId ? [['TaskUpdate', { taskId, status: 'completed' }]] : []) : leadCalls.splice(0);
  return replyWith(calls, 'Ready.');
}
const host = hostFor(reins, { root, userHome: join(base, 'home'), dist }, stream);
const { conversation, composer } = reins.compose(host);
function lead(...calls) {
  leadCalls = calls;
  conversation.send('Go on.');
  return conversation.idle();
}

const project = reins.projectFolder(host.home, root);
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
