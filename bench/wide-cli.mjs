// What bench/wide.mjs times through the built command line.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { API_KEY, call } from '../test/support/api-server.mjs';
import { median } from './compare/stats.mjs';
import { dist } from './in-process.mjs';
import { times, timedScript } from './support.mjs';

const REPEATS = 3;

/** For each fixture, a function of its place that gives milliseconds by the name of the measure. */
export function cliMeasures(api) {
  async function run({ root, userHome }, args, calls = []) {
    const env = { PATH: process.env.PATH, HOME: userHome, REINS_MANAGED_FOLDER: userHome };
    Object.assign(env, { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url });
    const began = performance.now();
    const timing = timedScript(api, calls);
    const running = promisify(execFile)(process.execPath, [join(dist, 'cli.js'), ...args], {
      cwd: root,
      env,
      maxBuffer: 1e9,
    });
    running.child.stdin.end();
    const { stdout, stderr } = await running;
    return { ...timing(), whole: performance.now() - began, output: stdout + stderr };
  }
  const ask = (place, calls, ...flags) =>
    run(place, ['-p', 'How do we bill topic7?', '--trust', '--allowedTools', 'Bash,mcp__item-0', ...flags], calls);
  async function repeated(measure) {
    const all = [];
    while (all.length < REPEATS) all.push(await measure());
    return median(all);
  }
  const printing = (place, expected, ...args) =>
    repeated(async () => {
      const { output, whole } = await run(place, args);
      assert.match(output, expected);
      return whole;
    });
  const launch = async (place) => ({ 'Launch to first request': await repeated(async () => (await ask(place)).first) });
  const launchAndPage = (command) => async (place) => ({
    ...(await launch(place)),
    [command]: await printing(place, /item-1/, '-p', command, '--trust'),
  });

  return {
    nothing: launch,
    async files(place) {
      const commands = times(6, (at) => call('Bash', { command: `echo ${at} >> log.txt` }));
      const searches = times(3, (at) => call('Grep', { pattern: `part77${at}_1 ` }));
      const { rounds } = await ask(place, [...commands, ...searches]);
      const later = await ask(place, commands.slice(0, 1));
      return {
        'Launch to first request': later.first,
        "A folder's first command": rounds[0],
        "A later conversation's first command": later.rounds[0],
        'A command': median(rounds.slice(1, commands.length)),
        'A search': median(rounds.slice(commands.length)),
      };
    },
    skills: launchAndPage('/loaded'),
    agents: launchAndPage('/agents'),
    tasks: launchAndPage('/tasks'),
    memories: launchAndPage('/memory'),
    async servers(place) {
      const echo = () => [call('UseTool', { name: 'mcp__item-0__echo', input: {} })];
      const unknown = await ask(place, [call('ToolSearch', { query: 'echo' })]);
      return {
        'Launch to the first search for a tool, with every server new': unknown.first + unknown.rounds[0],
        ...(await launch(place)),
        "A server's first call": await repeated(async () => (await ask(place, echo())).rounds[0]),
      };
    },
    conversations: async (place) => ({
      'history list': await printing(place, /An earlier talk/, 'history', 'list'),
      'history search': await printing(place, /An earlier talk/, 'history', 'search', 'billing'),
      stats: await printing(place, /\d/, 'stats'),
      ...(await launch(place)),
    }),
    async turns(place) {
      const reads = times(9, (at) => call('Read', { file_path: `out/${at}.js` }));
      const resumed = [];
      while (resumed.length < REPEATS) resumed.push(await ask(place, reads, '--continue'));
      return {
        'Resume to first request': median(resumed.map(({ first }) => first)),
        'The next round': median(resumed.flatMap(({ rounds }) => rounds)),
        'List the checkpoints': await printing(place, /Go on with part/, 'rewind'),
        'Plan a restore of them all': await printing(place, /notes/, 'rewind', '1', '--dry-run'),
        'Restore them all': (await run(place, ['rewind', '1', '--files'])).whole,
      };
    },
  };
}
