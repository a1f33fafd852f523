// An extension that shares the extension host with Reins and measures it. See probed-editor.mjs. Linux only.
const fs = require('node:fs');
const { createServer } = require('node:http');
const { Session } = require('node:inspector/promises');
const { basename } = require('node:path');

const EXTENSION = /\/extensions\/([a-z.-]+[a-z])/;
const DEPTH = 7;
const TICK_MS = 10;
const WORTH_NOTING_MS = 25;

/** The kernel's account of this thread, in ms: on a core, and ready but kept from one. */
function clocks() {
  const [ran, queued] = fs.readFileSync('/proc/thread-self/schedstat', 'latin1').split(' ');
  return { now: Number(process.hrtime.bigint()) / 1e6, ran: ran / 1e6, queued: queued / 1e6 };
}

/** Whose code ran in a block, and where. The package is minified, which leaves the names of methods. */
function causeOf({ from, to }, { nodes, samples, timeDeltas, startTime }) {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  for (const node of nodes) for (const child of node.children ?? []) byId.get(child).parent = node;
  const [owners, places] = [[], []];
  let time = startTime / 1000;
  for (const [index, id] of samples.entries()) {
    time += timeDeltas[index] / 1000;
    if (time < from || time > to) continue;
    const frames = [];
    for (let node = byId.get(id); node.parent; node = node.parent) frames.unshift(node.callFrame);
    const innermost = frames.at(-1)?.functionName ?? '(idle)';
    if (innermost === '(idle)') continue;
    const own = frames.filter(({ url }) => EXTENSION.test(url));
    owners.push(EXTENSION.exec(own.at(-1)?.url)?.[1] ?? (innermost.startsWith('(') ? innermost : 'the editor'));
    const loads = frames.some(({ functionName }) => functionName === 'Module._load');
    const names = own.map(({ functionName }) => functionName).filter((name) => name.length > 3);
    if (loads) places.push(innermost === 'wrapSafe' ? 'compiling' : `loading ${basename(own.at(-1)?.url ?? '')}`);
    else places.push(names.slice(0, DEPTH).join(' > ') || innermost);
  }
  return `${commonest(owners, 2)}: ${commonest(places, 4)}`;
}

function commonest(values, count) {
  const counts = new Map();
  for (const value of values) counts.set(value, (counts.get(value) ?? 0) + 1);
  const ranked = [...counts].toSorted((a, b) => b[1] - a[1]).slice(0, count);
  return ranked.map(([value, times]) => `${value} ${Math.round((100 * times) / values.length)}%`).join('; ');
}

exports.activate = async () => {
  const inspector = new Session();
  inspector.connect();
  await inspector.post('Profiler.enable');
  await inspector.post('Profiler.setSamplingInterval', { interval: 4000 });
  await inspector.post('Profiler.start');
  let blocks = [];
  let last = clocks();
  setInterval(() => {
    const next = clocks();
    const [ran, queued] = [next.ran - last.ran, next.queued - last.queued];
    // A block may have begun at any time since the last tick, so what is left of the pause counts only if it ran.
    const ms = Math.max(ran, next.now - last.now - queued - TICK_MS);
    if (ms > WORTH_NOTING_MS) blocks.push({ from: last.now, to: next.now, ms, ran, queued });
    last = next;
  }, TICK_MS);

  async function sample(collect) {
    const { profile } = await inspector.post('Profiler.stop');
    const found = blocks.map((block) => ({ ...block, cause: causeOf(block, profile) }));
    if (collect) await inspector.post('HeapProfiler.collectGarbage');
    const { heapUsed, external, rss } = process.memoryUsage();
    await inspector.post('Profiler.start');
    // The sampling itself is no block.
    [blocks, last] = [[], clocks()];
    return { pid: process.pid, heap: heapUsed + external, rss, blocks: found };
  }
  createServer(async ({ url }, response) => response.end(JSON.stringify(await sample(url === '/collect')))).listen(
    `${process.env.HOME}/probe.sock`,
  );
};
