// Measures Reins beside its peers and prints the table. See README.md in this folder.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { scratchFolder } from '../../scripts/lib/example.mjs';
import { findProgram, main, say, SetupError } from '../../scripts/lib/run.mjs';
import { build } from '../../scripts/lib/vsix.mjs';
import { agents } from './agents/index.mjs';
import { install } from './install.mjs';
import { needsNewerNode, readOptions } from './options.mjs';
import { largeProject, writeFiles } from './scenarios/fixtures.mjs';
import { summarize, tableOf } from './summary.mjs';
import { checkTargets } from './targets.mjs';

const SYSTEM_PATH = '/usr/bin:/bin';
const ADMIN_PATH = '/usr/sbin:/sbin';
const PACKAGES = {
  unshare: 'util-linux',
  ip: 'iproute2',
  git: 'git',
  rg: 'ripgrep',
  bwrap: 'bubblewrap',
  socat: 'socat',
};
const NAMESPACES = ['--net', '--pid', '--fork', '--mount-proc', '--kill-child'];

function checkMachine() {
  if (process.platform !== 'linux') throw new SetupError('The benchmark needs Linux, for its namespaces and /proc.');
  const missing = Object.keys(PACKAGES).filter((name) => !findProgram(name, `${SYSTEM_PATH}:${ADMIN_PATH}`));
  if (missing.length) throw new SetupError(`Install ${missing.map((name) => PACKAGES[name]).join(', ')} first.`);
}

/** The tree to search and, for each word, a file that holds it. Looking also warms the page cache for everyone. */
function prepareSearch(options, scratch) {
  const tree = resolve(options.tree ?? join(scratch, 'tree'));
  const wanted = options.scenarios.includes('search');
  if (!options.tree) writeFiles(tree, wanted ? largeProject() : { 'empty.txt': '' });
  const words = (wanted ? options.words.split(',') : []).map((word) => {
    const files = execFileSync('rg', ['-l', '--sort', 'path', word, tree], { encoding: 'utf8' });
    return { word, file: basename(files.split('\n')[0]) };
  });
  return { tree, words };
}

function runSession(job) {
  const { harness, scenario, dir } = job;
  for (const folder of [dir, job.home]) fs.mkdirSync(folder, { recursive: true });
  const namespaces = [...NAMESPACES, ...(process.getuid() === 0 ? [] : ['--map-root-user'])];
  const session = [process.execPath, join(import.meta.dirname, 'session.mjs'), JSON.stringify(job)];
  spawnSync('unshare', [...namespaces, ...session], { env: { PATH: `${job.path}:${ADMIN_PATH}` }, stdio: 'inherit' });

  const file = join(dir, 'result.json');
  const result = fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : { problems: ['session crashed'] };
  const outcome = result.metrics ? `${Math.round(result.metrics.wallMs)} ms` : `VOID (${dir}) ${result.problems[0]}`;
  say(`${harness} ${scenario}: ${outcome}`);
  return { harness, scenario, load: os.loadavg()[0], ...result };
}

await main(async () => {
  const options = readOptions();
  const { harnesses, model, keep } = options;
  checkMachine();
  if (!options['skip-build']) await build();
  const installed = {};
  for (const name of harnesses) installed[name] = await install(agents[name], resolve(options.peers));

  const scratch = scratchFolder();
  const search = prepareSearch(options, scratch);
  let count = 0;
  const measure = (harness, scenario) =>
    runSession({
      ...search,
      harness,
      scenario,
      model,
      keep,
      // Paths are paid for in tokens, so everyone's have the same length.
      dir: join(scratch, String(count++).padStart(4, '0')),
      home: join(scratch, `home${harnesses.indexOf(harness)}`),
      path: `${dirname(needsNewerNode(harness) ? resolve(options['newer-node']) : process.execPath)}:${SYSTEM_PATH}`,
      modules: installed[harness].files,
      latencyMs: options.latency,
      timeoutMs: options.timeout * 1000,
    });

  // The first launch in a new home is kept apart. Then the agents take turns, so that they share any noise.
  const firstLaunches = harnesses.map((harness) => measure(harness, 'startup'));
  const sessions = [];
  const machine = { node: process.version, cores: os.availableParallelism(), processor: os.cpus()[0]?.model };
  const report = () => ({ machine, options, installed, summary: summarize(sessions), firstLaunches, sessions });
  fs.mkdirSync(dirname(options.json), { recursive: true });
  for (let run = 0; run < options.runs; run++) {
    for (const scenario of options.scenarios) {
      for (const harness of harnesses) sessions.push(measure(harness, scenario));
      fs.writeFileSync(options.json, JSON.stringify(report()));
    }
  }
  console.log(`${tableOf(report())}\n\n${checkTargets(report()).text}`);
  say(`\nThe run is saved in ${options.json}`);

  const anyVoid = sessions.some((session) => !session.metrics);
  if (keep || anyVoid) say(`The sessions' folders are kept in ${scratch}`);
  else fs.rmSync(scratch, { recursive: true });
  return anyVoid ? 1 : 0;
});
