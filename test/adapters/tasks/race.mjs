import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

/** Races processes for a graph in `folder`. It kills `kills` of them at even steps, each time starting another. */
export async function race(folder, { tasks, processes, kills }) {
  const [racer, trace] = ['racer.cjs', 'trace'].map((name) => join(folder, name));
  const entryPoints = [fileURLToPath(new URL('./racer.mjs', import.meta.url))];
  await build({ entryPoints, bundle: true, platform: 'node', outfile: racer, loader: { '.md': 'text' } });
  const blockers = (id) => (id > 20 && id % 3 === 0 ? [id - 20, id - 11] : []);
  const fileOf = (id) => join(folder, `tasks/${id}.json`);
  const ids = Array.from({ length: tasks }, (_, at) => at + 1);
  fs.mkdirSync(join(folder, 'tasks'));
  fs.writeFileSync(trace, '');
  for (const id of ids)
    fs.writeFileSync(fileOf(id), JSON.stringify({ subject: `Task ${id}`, status: 'pending', blockedBy: blockers(id) }));

  const all = new Map();
  function start() {
    const name = `p${all.size}`;
    const child = spawn(process.execPath, [racer, folder, name], { stdio: 'inherit', env: {} });
    all.set(name, { child, ended: once(child, 'exit') });
  }
  const lines = () =>
    fs
      .readFileSync(trace, 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => line.split(' '));
  const isRunning = ({ child }) => child.exitCode === null && !child.killed;
  const began = performance.now();
  for (let at = 0; at < processes; at++) start();
  for (let kill = 1; kill <= kills; kill++) {
    while (lines().length < (2 * tasks * kill) / (kills + 2) && [...all.values()].some(isRunning)) await sleep(5);
    // The latest to begin a task is the likeliest to hold one.
    const [, , name] = lines().findLast(([what, , by]) => what === 'begin' && isRunning(all.get(by))) ?? [];
    if (!name) break;
    fs.appendFileSync(trace, `killed 0 ${name}\n`);
    all.get(name).child.kill('SIGKILL');
    start();
  }
  const ends = await Promise.all([...all.values()].map(({ ended }) => ended));

  const faults = ends.flatMap(([code]) => (code ? `A process failed with ${code}.` : []));
  const [holders, ended, killed] = [new Map(), new Set(), new Set()];
  let takenOver = 0;
  for (const [what, text, name] of lines()) {
    const id = Number(text);
    if (what === 'killed') killed.add(name);
    else if (what === 'end') {
      ended.add(id);
      if (holders.get(id) !== name) faults.push(`${name} ended ${id}, which another had begun since.`);
    } else {
      if (holders.has(id) && !killed.has(holders.get(id)))
        faults.push(`${name} began ${id}, which a live process had.`);
      if (!blockers(id).every((each) => ended.has(each))) faults.push(`${id} began before its blockers had ended.`);
      if (holders.has(id)) takenOver++;
      holders.set(id, name);
    }
  }
  const completed = ids.filter((id) => {
    const { status, owner } = JSON.parse(fs.readFileSync(fileOf(id), 'utf8'));
    return status === 'completed' && owner === holders.get(id);
  });
  return { completed: completed.length, faults, killed: killed.size, takenOver, ms: performance.now() - began };
}
