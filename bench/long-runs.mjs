// Times what must stay quick in a long conversation, and watches memory through compactions.
//
//   node bench/long-runs.mjs [SCALE]
//
// The model is an object in this process that answers at once, so the figures hold none of the time for sending.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { scratchFolder } from '../scripts/lib/example.mjs';
import { median } from './compare/stats.mjs';
import { dist, hostFor, loadReins, replyWith } from './in-process.mjs';

const scale = Number(process.argv[2] ?? 1);
const base = scratchFolder();
const reins = loadReins(base);
const placeOf = (root) => ({ root, userHome: `${root}-home`, dist });
const report = (what, figure) => console.log(`${what}: ${figure}`);

/** A conversation whose model reads a file of `lines` lines in each round, with new content each time. */
function reader(name, lines) {
  const root = join(base, name);
  fs.mkdirSync(root);
  fs.writeFileSync(join(root, 'AGENTS.md'), 'Be brief.');
  const roundMs = [];
  let [left, serial, answeredAt] = [0, 0, 0];
  const host = hostFor(reins, placeOf(root), async () => {
    if (answeredAt) roundMs.push(performance.now() - answeredAt);
    answeredAt = 0;
    if (left-- <= 0) return replyWith([], 'The files were read.');
    const file_path = `${++serial % 50}.txt`;
    fs.writeFileSync(join(root, file_path), `const value = compute(${serial}); // a line of code\n`.repeat(lines));
    answeredAt = performance.now();
    return replyWith([['Read', { file_path }]]);
  });
  const session = reins.compose(host);
  async function run(rounds) {
    left = rounds;
    session.conversation.send('Read the files.');
    await session.conversation.lead.idle();
    const end = session.conversation.log.all.entries.findLast(({ type }) => type === 'end');
    if (end.outcome !== 'done') throw new Error(end.notice.text);
  }
  return { ...session, root, host, roundMs, run };
}

/** The median time of `work` in five fresh processes, with the code loaded and not yet warm. */
function cold(root, work, ...args) {
  const script = `const reins = require(${JSON.stringify(reins.bundle)});
    const host = (${hostFor})(reins, ${JSON.stringify(placeOf(root))});
    const start = performance.now();
    (${work})(reins, host, ...${JSON.stringify(args)}).then(() => { console.log(performance.now() - start); process.exit(); });`;
  return `${Math.round(median(Array.from({ length: 5 }, () => Number(execFileSync(process.execPath, ['-e', script])))))} ms`;
}

async function roundsAndResume() {
  const warmUp = reader('warm-up', 40);
  await warmUp.run(500);
  await warmUp.conversation.close();
  const { conversation, root, roundMs, run } = reader('rounds', 40);
  await run(3333 * scale);
  for (const round of [20, 2000 * scale])
    report(`Round ${round}`, `${median(roundMs.slice(round - 15, round + 15)).toFixed(2)} ms`);
  await conversation.close();
  const resume = async ({ compose }, host, id) => {
    const session = compose(host, id);
    session.conversation.recover();
    await Promise.all([session.conversation.lead.request(), session.endurance.meter(), session.endurance.costs()]);
  };
  report(`Resume of ${conversation.log.all.entries.length} entries`, cold(root, resume, conversation.store.id));
}

async function listing() {
  const { conversation, root, host, run } = reader('listing', 40);
  await run(30);
  await conversation.close();
  const project = reins.projectFolder(host.home, root);
  for (let copy = 1; copy < 1000 * scale; copy++) {
    fs.copyFileSync(join(project, `${conversation.store.id}.jsonl`), join(project, `copy-${copy}.jsonl`));
    fs.mkdirSync(join(project, `copy-${copy}`));
  }
  report(
    `List of ${1000 * scale} conversations`,
    cold(root, async ({ historyOf }, at) => historyOf(at).list()),
  );
  report(
    'Search through them',
    cold(root, ({ historyOf }, at) => historyOf(at).search('no such words')),
  );
}

async function memory() {
  setFlagsFromString('--expose-gc');
  const collect = runInNewContext('gc');
  const { conversation, endurance, run } = reader('memory', 400);
  const megabytes = [];
  for (let compaction = 0; compaction < 10; compaction++) {
    await run(150);
    endurance.compact();
    await conversation.lead.idle();
    collect();
    megabytes.push((process.memoryUsage().heapUsed / 1e6).toFixed(1));
  }
  await conversation.close();
  report('Heap in MB after each of ten compactions of 3 MB', megabytes.join(' '));
}

try {
  for (const measure of [memory, roundsAndResume, listing]) await measure();
} finally {
  fs.rmSync(base, { recursive: true, force: true });
}
