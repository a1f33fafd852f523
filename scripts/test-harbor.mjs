// Runs the Harbor adapter in Harbor's own `harbor run`, against the local API. It needs `harbor` on the PATH,
// bubblewrap, and the file from `npm pack` as its argument.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { API_KEY, call, startApi } from '../test/support/api-server.mjs';

const root = resolve(import.meta.dirname, '..');
const [, , tarball, isolated] = process.argv;
if (!tarball) throw new Error('Name the package: node scripts/test-harbor.mjs "$(npm pack --silent)"');
if (!isolated) {
  // With no network Harbor reports to nobody, and with its own process ids nothing outlives the run.
  const isolation = ['--dev-bind', '/', '/', '--unshare-user', '--uid', '0', '--unshare-net', '--unshare-pid'];
  const again = [process.execPath, import.meta.filename, resolve(tarball), 'isolated'];
  const { status } = spawnSync('bwrap', [...isolation, '--proc', '/proc', ...again], { stdio: 'inherit' });
  process.exit(status ?? 1);
}

const base = fs.mkdtempSync(join(tmpdir(), 'reins-harbor-'));
const bash = (command) => call('Bash', { command });
const usage = { input_tokens: 100, cache_creation_input_tokens: 20, cache_read_input_tokens: 300, output_tokens: 7 };

/** Returns Harbor's result for a task that `test` grades, and the model's requests. */
async function trial(name, { instruction = 'Do it.', test, steps, seconds = 120, options = [] }) {
  const folder = join(base, name);
  const files = {
    'task/instruction.md': instruction,
    'task/task.toml': `[agent]\ntimeout_sec = ${seconds}\n`,
    'task/environment/sum.sh': 'echo $(($1 - $2))\n',
    'task/tests/test.sh': `#!/bin/bash\nif ${test}; then echo 1; else echo 0; fi >/logs/verifier/reward.txt\n`,
  };
  for (const [file, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, file)), { recursive: true });
    fs.writeFileSync(join(folder, file), text);
  }
  const api = await startApi();
  api.play(steps.map((step) => ({ usage, ...step })));
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    DISKS: folder,
    PYTHONPATH: ['integrations/harbor', 'test/harbor'].map((each) => join(root, each)).join(':'),
    PYTHONPYCACHEPREFIX: join(base, 'bytecode'),
    HARBOR_TELEMETRY: '0',
    LITELLM_LOCAL_MODEL_COST_MAP: 'true',
    ANTHROPIC_API_KEY: API_KEY,
    ANTHROPIC_BASE_URL: api.url,
  };
  const args = `run -y -p task -a reins_agent:Reins -e local_environment:LocalEnvironment -m anthropic/claude-opus-5-6`;
  const kwargs = [`package=${tarball}`, ...options].flatMap((each) => ['--ak', each]);
  const { stdout, stderr } = await promisify(execFile)('harbor', [...args.split(' '), ...kwargs], { cwd: folder, env });
  await api.close();
  assert.deepEqual(api.problems, []);

  const left = fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? join(entry.parentPath, entry.name) : []));
  for (const text of [stdout, stderr, ...left.map((file) => fs.readFileSync(file, 'utf8'))])
    assert.ok(!text.includes(API_KEY), 'The key is in a log, a command line or the variables of a command.');
  assert.ok(!fs.readFileSync(join(folder, 'commands.jsonl'), 'utf8').includes(instruction.slice(0, 6)));
  const result = JSON.parse(fs.readFileSync(left.find((file) => /task__\w+\/result\.json$/.test(file))));
  const { n_input_tokens, n_cache_tokens, n_output_tokens, cost_usd: usd } = result.agent_result ?? {};
  const summary = {
    reward: result.verifier_result?.rewards.reward,
    error: result.exception_info?.exception_type,
    tokens: [n_input_tokens, n_cache_tokens, n_output_tokens],
  };
  console.log(name, JSON.stringify({ ...summary, usd }), result.exception_info?.exception_message.slice(-100) ?? '');
  return { summary, usd, result, api };
}

const instruction = `/clear --help '$(touch /app/injected)' "\`touch /app/injected\`" é\n${'More. '.repeat(30_000)}End.`;
const solved = await trial('solved', {
  instruction,
  test: '[ "$(sh sum.sh 2 3)" = 5 ] && [ ! -e injected ] && kill "$(cat service.pid)"',
  steps: [
    { calls: [bash('sed -i s/-/+/ sum.sh; env; ls /installed-agent/reins'), call('Grep', { pattern: 'echo' })] },
    {
      calls: [
        bash(
          "env -u REINS_COMMAND setsid sh -c 'echo $$ >service.pid; exec sleep 600' </dev/null >/tmp/service.log 2>&1 &",
        ),
      ],
    },
    { say: 'Done.' },
  ],
});
assert.deepEqual(solved.summary, { reward: 1, error: undefined, tokens: [1260, 900, 21] });
assert.ok(solved.usd > 0);
assert.match(solved.result.agent_info.version, /^\d+\.\d+/);
assert.equal(solved.api.requests[0].model, 'claude-opus-5-6');
assert.ok(JSON.stringify(solved.api.requests[0].messages).includes(JSON.stringify(instruction).slice(1, -1)));
assert.doesNotMatch(solved.api.results()[0].text, /ANTHROPIC_API_KEY|^connection$/m);
assert.match(solved.api.results()[1].text, /sum\.sh/);

const capped = await trial('capped', {
  test: '[ "$(sh sum.sh 2 3)" = 5 ]',
  options: ['max_turns=1', 'disable_web_search=true'],
  steps: [{ calls: [bash('true')] }],
});
assert.deepEqual(capped.summary, { reward: 0, error: 'NonZeroAgentExitCodeError', tokens: [420, 300, 7] });
const offersSearch = ({ api }) => JSON.stringify(api.requests).includes('WebSearch');
assert.deepEqual([capped.api.requests.length, offersSearch(capped), offersSearch(solved)], [1, false, true]);

const late = await trial('late', {
  seconds: 15,
  test: '[ -s busy.pid ] && ! kill -0 "$(cat busy.pid)"',
  steps: [{ calls: [bash('echo $$ >busy.pid; exec sleep 100')] }],
});
assert.deepEqual(late.summary, { reward: 1, error: 'AgentTimeoutError', tokens: [420, 300, 7] });
assert.ok(late.usd > 0);

const killed = await trial('killed', {
  test: 'false',
  steps: [{ calls: [bash('kill -9 "$(cat /installed-agent/reins/pid)"')] }],
});
assert.deepEqual(
  [killed.summary, killed.usd],
  [{ reward: 0, error: 'NonZeroAgentExitCodeError', tokens: [420, 300, 7] }, null],
);

fs.rmSync(base, { recursive: true });
console.log('The adapter passed.');
