// Conversations whose process is killed again and again, while the API fails in every way that it can.
// REINS_TEST_KILLS=1000 runs the long version.
import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { projectFolder } from '../../src/extension/adapters/store/project.ts';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';

const KILLS_EACH = 5;
const SEEDS = Array.from({ length: Number(process.env.REINS_TEST_KILLS ?? 10) / KILLS_EACH }, (_, at) => at + 1);
const FLAGS = ['--permission-mode', 'bypassPermissions', '--output-format', 'stream-json'];

/** Each reply has a number of its own, and its commands write that number down. */
function faultyModel(below) {
  let serial = 0;
  let summarized = false;
  const model = (body) => {
    const number = ++serial;
    // A compaction that was killed leaves a request that the next one does not extend.
    const rewrites = summarized;
    const asksForSummary = JSON.stringify(body.messages.at(-1)).includes('<summary></summary>');
    if (body.tools) summarized = asksForSummary;
    const command = (part) =>
      call('Bash', { command: `echo ${number}-${part} >> ran.log; echo OUT-${number}-${part} # END` });
    const step = asksForSummary
      ? { say: `<summary>Summary ${number}.</summary>`, rewrites: true }
      : { think: `Thought ${number}.`, say: `Said ${number}.`, calls: [command('a'), command('b')], rewrites };
    if (model.calm) return { ...step, calls: [] };
    const cutAt = asksForSummary ? '</summary>' : '# END';
    const faults = [
      { http: 529 },
      { http: 429, headers: { 'retry-after': '0' } },
      { fault: 'drop', cutAt },
      { fault: 'eof' },
      { fault: 'error', cutAt },
      { stop: 'max_tokens', cutAt },
      { stop: 'pause_turn', calls: [] },
      { http: 400, message: 'prompt is too long' },
      { usage: { input_tokens: 950_000 } },
    ];
    const fault = faults[below(faults.length * 4)];
    // The server takes a paused turn back only straight after a reply that paused, and a broken stream counts as one.
    const stillPaused = fault?.fault && body.messages.at(-1).role === 'assistant';
    return { ...step, ...fault, ...(stillPaused && { stop: 'pause_turn' }) };
  };
  return model;
}

const entriesIn = (text) =>
  text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));

test.for(SEEDS)(
  'nothing acknowledged is lost and no command runs twice, with seed %i',
  { timeout: 600_000 },
  async (seed) => {
    const numbers = fc.sample(fc.noBias(fc.nat()), { seed, numRuns: 2000 });
    const below = (limit) => numbers.pop() % limit;
    const model = faultyModel(below);
    const reins = await cli({ api: { fallback: model } });
    const acknowledged = [];
    const argsFor = (prompt) => ['-p', prompt, ...FLAGS, ...(acknowledged.length ? ['--continue'] : [])];

    for (let kill = 0; kill < KILLS_EACH; kill++) {
      const { child, done } = reins.start(argsFor(`PROMPT-${kill}`));
      // The third line acknowledges the prompt.
      let linesLeft = 3 + below(24);
      const delayMs = below(15);
      child.stdout.on('data', (text) => {
        linesLeft -= text.split('\n').length - 1;
        if (linesLeft <= 0) setTimeout(() => child.kill('SIGKILL'), delayMs);
      });
      const { stdout, stderr, code } = await done;
      if (code !== null) expect(stderr).toMatch(/in a row|did not help|^(?![^]*reins:)/);
      acknowledged.push(...entriesIn(stdout).filter((entry) => entry.id));
    }
    model.calm = true;
    const last = await reins.run(argsFor('PROMPT-LAST'));
    expect(last.code, last.stderr).toBe(0);
    expect(last.stderr).not.toContain('could not be read');

    const project = projectFolder(join(reins.home, '.reins'), reins.root);
    const logs = fs.readdirSync(project).filter((name) => name.endsWith('.jsonl'));
    expect(logs).toHaveLength(1);
    const stored = entriesIn(fs.readFileSync(join(project, logs[0]), 'utf8'));
    for (const entry of acknowledged) expect(stored[entry.id - 1]).toEqual(entry);

    const history = reins.api.history();
    for (let kill = 0; kill < KILLS_EACH; kill++) expect(history).toContain(`PROMPT-${kill}`);
    const compactedAt = stored.findLast(({ type }) => type === 'compaction')?.id ?? 0;
    for (const entry of acknowledged.filter(({ id }) => id > compactedAt)) {
      for (const { text } of entry.reply?.content ?? entry.content ?? []) {
        if (text) expect(history).toContain(JSON.stringify(text));
      }
    }

    const ran = reins.text('ran.log')?.trim().split('\n') ?? [];
    expect(ran).toEqual([...new Set(ran)]);
    const started = new Set(stored.filter(({ type }) => type === 'started').map((entry) => entry.call));
    const calls = stored.flatMap(({ reply }) => reply?.content ?? []).filter(({ id }) => started.has(id));
    expect(calls.map(({ input }) => input.command.split(' ')[1])).toEqual(expect.arrayContaining(ran));
    const outputs = JSON.stringify(stored.filter(({ status }) => status === 'done')).match(/(?<=OUT-)\d+-[ab]/g) ?? [];
    expect(ran).toEqual(expect.arrayContaining(outputs));
  },
);
