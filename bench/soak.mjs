// Runs the packaged extension in a real editor under mixed load, and watches the extension host. Linux only.
//
//   npm run package && node bench/soak.mjs [MINUTES] [--share 0.1]
//
// It rests between acts, so that editor, browser and model together take that share of one core. After each cycle of
// acts it prints the heap after a collection (with buffers), resident memory, handles and child processes. Each block of
// more than 50 ms is printed with the act and the code that caused it. The wait for a core is no part of a block.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { scratchFolder } from '../scripts/lib/example.mjs';
import { startApi } from '../test/support/api-server.mjs';
import { probedEditor, processTree } from './probed-editor.mjs';
import { mixedLoad, prepare } from './soak-load.mjs';

const LIMIT_MS = 50;
const options = { share: { type: 'string', default: '0.1' } };
const { values, positionals } = parseArgs({ allowPositionals: true, options });
const minutes = Number(positionals[0] ?? 60);

const now = () => Number(process.hrtime.bigint()) / 1e6;
const busyMs = () => processTree(process.pid).reduce((sum, { ms }) => sum + ms, 0);
const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
const row = (...cells) => console.log(cells.map((cell) => String(cell).padStart(11)).join(''));

async function soak(editor, load) {
  const [start, busyAtStart] = [now(), busyMs()];
  const samples = [];
  const blocks = { 'running Reins': [], 'running other code': [], 'waiting in a system call': [] };
  row('minute', 'cycle', 'heap MB', 'RSS MB', 'handles', 'children', 'longest ms', 'core');
  for (let cycle = 1; now() - start < minutes * 60_000; cycle++) {
    const began = [];
    for (const [name, act] of load) {
      began.push({ name, at: now() });
      await act();
      const rest = (busyMs() - busyAtStart) / values.share - (now() - start);
      // An idle window takes some of the share too, and may take all of it.
      await sleep(Math.min(Math.max(rest, 200), 15_000));
    }
    const { pid, heap, rss, blocks: found } = await editor.probe(true);
    const [handles, children] = [fs.readdirSync(`/proc/${pid}/fd`).length, processTree(pid).length - 1];
    const longest = Math.round(Math.max(0, ...found.map(({ ms }) => ms))) || '<25';
    const core = ((busyMs() - busyAtStart) / (now() - start)).toFixed(2);
    row(
      ((now() - start) / 60_000).toFixed(1),
      cycle,
      megabytes(heap),
      megabytes(rss),
      handles,
      children,
      longest,
      core,
    );
    samples.push({ heap, rss, handles, children });
    for (const { from, ms, ran, queued, cause } of found.filter((block) => block.ms > LIMIT_MS)) {
      const act = began.findLast(({ at }) => at <= from)?.name ?? 'start';
      const [all, running, waiting] = [ms, ran, queued].map(Math.round);
      console.log(`    ${all} ms in "${act}" (ran ${running}, and waited ${waiting} more for a core) ${cause}`);
      const isOurs = cause.startsWith('reins.');
      blocks[ran <= LIMIT_MS ? 'waiting in a system call' : isOurs ? 'running Reins' : 'running other code'].push(all);
    }
  }
  // The first cycles load and compile code.
  const [first, last] = [samples[Math.min(2, samples.length - 1)], samples.at(-1)];
  const change = (name, show = String) => `${name} ${show(first[name])} to ${show(last[name])}`;
  const changes = [change('heap', megabytes), change('rss', megabytes), change('handles'), change('children')];
  console.log(`From the third cycle to the last: ${changes.join(', ')}.`);
  for (const [kind, all] of Object.entries(blocks))
    console.log(`Blocks over ${LIMIT_MS} ms, ${kind}: ${all.length ? `${all.join(', ')} ms` : 'none'}.`);
}

const root = join(scratchFolder(), 'project');
const api = await startApi();
const editor = await probedEditor(api);
try {
  prepare(root, editor.home);
  await editor.enter(root);
  await editor.probe();
  await editor.openChat();
  await soak(editor, mixedLoad(editor, api, root));
} catch (error) {
  await editor.page.screenshot({ path: '.cache/failures/soak.png' });
  throw error;
} finally {
  await editor.close();
  await api.close();
  fs.rmSync(join(root, '..'), { recursive: true, force: true });
}
