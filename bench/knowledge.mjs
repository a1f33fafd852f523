// Times the CLI from its launch to its first request, with and without many skills and agent files.
//
//   npm run build && node bench/knowledge.mjs [RUNS] [OTHER_CLI]
//
// The cases take turns, so that a busy machine slows all of them alike. OTHER_CLI is another build to compare with.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { API_KEY, startApi } from '../test/support/api-server.mjs';

const [runs = 21, other] = process.argv.slice(2);
const ours = resolve(import.meta.dirname, '../dist/cli.js');
const base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'reins-bench-')));
const words = 'Use this when the user asks about billing, invoices or tax rules in one of the services. ';

function project(label, amount, { cli = ours, structured = false } = {}) {
  const root = fs.mkdtempSync(join(base, 'project-'));
  for (let at = 0; at < amount; at++) {
    const description = structured ? `>\n  ${words}\n  ${words}\nallowed-tools:\n  - Read\n  - Grep` : words.repeat(2);
    for (const name of [`skills/skill-${at}/SKILL.md`, `agents/agent-${at}.md`]) {
      const path = join(root, '.claude', name);
      fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, `---\nname: item-${at}\ndescription: ${description}\n---\n${words.repeat(40)}`);
    }
  }
  return { label, root, cli, times: [] };
}

const cases = [
  ...(other ? [project('other build', 0, { cli: resolve(other) })] : []),
  project('nothing', 0),
  project('200 + 200', 200),
  project('200 + 200, with YAML blocks and lists', 200, { structured: true }),
  project('2,000 + 2,000', 2000),
];
const api = await startApi();
const env = { PATH: process.env.PATH, HOME: join(base, 'home'), REINS_MANAGED_FOLDER: base };
Object.assign(env, { ANTHROPIC_API_KEY: API_KEY, ANTHROPIC_BASE_URL: api.url });
fs.mkdirSync(env.HOME);

for (let run = 0; run < runs; run++) {
  for (const each of cases) {
    api.reset();
    const began = performance.now();
    api.play([
      (body) => {
        each.times.push(performance.now() - began);
        each.bytes = JSON.stringify(body).length;
        return { say: 'Done.' };
      },
    ]);
    await once(
      spawn(process.execPath, [each.cli, '-p', 'Hello', '--trust'], { cwd: each.root, env, stdio: 'ignore' }),
      'exit',
    );
  }
}
await api.close();
fs.rmSync(base, { recursive: true, force: true });

console.table(
  cases.map(({ label, times, bytes }) => {
    const sorted = times.toSorted((a, b) => a - b).map(Math.round);
    return { case: label, 'least ms': sorted[0], 'median ms': sorted[sorted.length >> 1], 'request bytes': bytes };
  }),
);
