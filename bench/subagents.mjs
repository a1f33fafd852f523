// Times subagents through the built command line, against the test server.
//
//   npm run build && node bench/subagents.mjs
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { scratchFolder } from '../scripts/lib/example.mjs';
import { API_KEY, call, startApi } from '../test/support/api-server.mjs';
import { median } from './compare/stats.mjs';

const SLOW_MS = 500;
const REPEATS = 7;
const agent = (prompt, subagent_type) => call('Agent', { description: 'Work', prompt, subagent_type });
const api = await startApi();

async function run(steps) {
  const home = scratchFolder();
  const cwd = resolve(home, 'project');
  fs.mkdirSync(cwd);
  fs.writeFileSync(resolve(cwd, 'a.txt'), 'A line of text.\n'.repeat(2000));
  api.play(steps);
  const env = { PATH: process.env.PATH, HOME: home, ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY };
  await promisify(execFile)(process.execPath, [resolve(import.meta.dirname, '../dist/cli.js'), '-p', 'Go.'], {
    cwd,
    env,
  });
  const { requests, problems } = structuredClone({ requests: api.requests, problems: api.problems });
  if (problems.length) throw new Error(problems.join('\n'));
  api.reset();
  fs.rmSync(home, { recursive: true, force: true });
  return requests;
}

/** Each child makes three slow requests. The clock starts when the reply with the calls ends. */
async function delegate(children, type) {
  const times = {};
  const slow = (step) => () => {
    times.firstRequest ??= performance.now();
    return { ...step, hold: sleep(SLOW_MS) };
  };
  const read = { calls: [call('Read', { file_path: 'a.txt' })] };
  const briefs = Array.from({ length: children }, (_, index) => `Task ${index}.`);
  for (const brief of briefs)
    api.route(brief, [slow(read), slow({ calls: [call('Glob', { pattern: '*' })] }), slow({ say: 'Done.' })]);
  const requests = await run([
    { ...read },
    () => ({
      calls: briefs.map((brief) => agent(brief, type)),
      hold: sleep(SLOW_MS).then(() => (times.called = performance.now())),
    }),
    () => {
      times.ended = performance.now();
      return { say: 'Done.' };
    },
  ]);
  return { start: times.firstRequest - times.called, wall: times.ended - times.called, requests };
}

async function medians(children) {
  const runs = [];
  for (let left = REPEATS; left; left--) runs.push(await delegate(children));
  return { start: median(runs.map(({ start }) => start)), wall: median(runs.map(({ wall }) => wall)) };
}

const [one, eight] = [await medians(1), await medians(8)];
const [, parent, fork] = (await delegate(1, 'fork')).requests.map((request) => JSON.stringify(request).length);
console.log(`From the call to a child's first request: ${one.start.toFixed(1)} ms`);
console.log(`Eight children against one: ${(eight.wall / one.wall).toFixed(2)} times the wall time`);
console.log(`Of a fork's first request, sent before by its parent: ${((100 * parent) / fork).toFixed(1)}%`);
await api.close();
