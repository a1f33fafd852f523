// Times what checkpoints add to a round in a large folder, and the review of a large file.
//
//   node bench/checkpoints.mjs [FILES] [--no-watcher]
//
// The model is an object in this process that answers after 500 ms. The commands are real.
import fs from 'node:fs';
import { join } from 'node:path';
import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { scratchFolder } from '../scripts/lib/example.mjs';
import { median } from './compare/stats.mjs';
import { dist, hostFor, loadReins, replyWith } from './in-process.mjs';
import { fillWithSources, lines } from './support.mjs';

const { values, positionals } = parseArgs({ allowPositionals: true, options: { 'no-watcher': { type: 'boolean' } } });
const count = Number(positionals[0] ?? 20_000);
const base = scratchFolder();
process.on('exit', () => fs.rmSync(base, { recursive: true, force: true }));
if (values['no-watcher']) {
  fs.watch = () => {
    throw new Error('No watches are left.');
  };
}
const reins = loadReins(base);

const root = join(base, 'project');
fillWithSources(root, count);
fs.writeFileSync(
  join(root, 'long.txt'),
  lines(20_000, (line) => `line ${line} of a long file`),
);

const report = (what, figure) => console.log(`${what}: ${figure}`);
const ms = (time) => `${time.toFixed(time < 10 ? 1 : 0)} ms`;
async function timed(what, work) {
  const start = performance.now();
  const result = await work();
  report(what, ms(performance.now() - start));
  return result;
}

/** `run` returns, for each command, the time that the agent waited for the undo features. */
function open() {
  const rounds = [];
  let script = [];
  let waited = 0;
  async function stream() {
    rounds.push(waited);
    waited = 0;
    await sleep(500);
    const command = script.shift();
    return replyWith(command ? [['Bash', { command }]] : []);
  }
  const place = { root, userHome: join(base, 'home'), dist, mode: 'bypassPermissions' };
  const { conversation, undo } = reins.compose(hostFor(reins, place, stream));
  for (const feature of undo.features) {
    for (const hook of ['beforeStep', 'beforeRun', 'afterRun'].filter((name) => feature[name])) {
      const inner = feature[hook];
      feature[hook] = async (...given) => {
        const start = performance.now();
        const result = await inner(...given);
        waited += performance.now() - start;
        return result;
      };
    }
  }
  async function run(commands) {
    script = [...commands];
    rounds.length = 0;
    conversation.send('Go.');
    await conversation.lead.idle();
    const failed = conversation.log.all.entries.find(({ type, status }) => type === 'result' && status !== 'done');
    if (failed) throw new Error(`A command failed: ${JSON.stringify(failed.content)}`);
    return { firstRequest: rounds[0], first: rounds[1], later: rounds.slice(2) };
  }
  return { conversation, undo, run };
}

const stalls = monitorEventLoopDelay();
const cold = open();
stalls.enable();
const { firstRequest, first, later } = await cold.run(Array.from({ length: 15 }, (_, n) => `echo ${n} >> log.txt`));
stalls.disable();
report('Files', count);
report('Added to the first request', ms(firstRequest));
report('Added to the first command, with an empty store', ms(first));
report('Added to the median round', ms(median(later)));
report('Longest stall of the thread', ms(stalls.max / 1e6));
report('Store', `${((await cold.undo.checkpoints.status()).bytes / 1e6).toFixed(1)} MB`);
report('Peak memory', `${(process.resourceUsage().maxRSS / 1000).toFixed(0)} MB`);
report('Added to the first command of a later turn', ms((await cold.run(['touch one'])).first));
await cold.conversation.close();

const { conversation, undo, run } = open();
report(
  'Added to the first command of a later conversation',
  ms((await run([`sed -i '0~40s/line/row/' long.txt`])).first),
);
const path = join(root, 'long.txt');
const { hunks, revision } = await timed('Review of 20,000 lines', () => undo.changes.review(path));
report('Its hunks', hunks.length);
await timed('Undo of one hunk', () => undo.changes.undo({ kind: 'hunks', path, revision, hunks: [250] }));
await timed('Review after that', () => undo.changes.review(path));
await run(['sed -i s/export/exported/ src/area?/*.js']);
const { length } = await timed('Changes bar after a command that rewrote ten folders', () => undo.changes.list());
report('Its files', length);
await timed('The same bar again', () => undo.changes.list());
const [{ message }] = undo.checkpoints.list();
const { refused } = await timed('Restore of them', () => undo.checkpoints.restore({ message, files: true }));
if (refused.length) throw new Error(`The restore failed: ${refused[0].reason}`);
await conversation.close();
