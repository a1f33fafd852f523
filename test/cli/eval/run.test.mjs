import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SOLVE, bash, evaluation, outcomes, processesIn, task, workspaceOf } from './support.mjs';

const NEVER = new Promise(() => undefined);
/** A dollar a reply, at the price that `priced` sets. */
const DOLLAR = { usage: { input_tokens: 1000, output_tokens: 0 } };

function priced({ put, home }) {
  put(
    join(home, '.reins/settings.json'),
    JSON.stringify({ prices: { 'claude-opus-5-6': { input: 1000, output: 1 } } }),
  );
}

test('attempts run side by side in their own copies, are paid for, and can be compared', async () => {
  const roots = new Set();
  let meet;
  const met = new Promise((resolve) => (meet = resolve));
  async function together(body) {
    if (roots.add(workspaceOf(body)).size === 2) meet();
    await met;
    return { ...SOLVE, ...DOLLAR };
  }
  const scripts = { easy: [together, { say: 'Done.', ...DOLLAR }] };
  const reins = await evaluation(
    [task('easy', { check: 'bash check.sh || { echo "<script>alert(1)</script>"; false; }' })],
    scripts,
  );
  priced(reins);
  const a = await reins.json('run', 'tasks.yaml', '--name', 'a', '--repeats', '2');
  expect(a).toMatchObject({ code: 0, totals: { passed: 2, tasks: 1, usd: 4, tokens: 4000, notRun: 0 } });
  expect(a.attempts[0]).toMatchObject({ calls: 2, usd: 2, changed: ['answer.txt'] });
  expect(a.stderr).toMatch(/\[2\/2\] easy #\d pass/);
  expect(fs.readdirSync(join(reins.home, '.reins')).sort()).toEqual(['evals', 'settings.json']);
  expect(fs.readdirSync(join(a.folder, 'attempts/easy/2')).join()).toContain('.jsonl');

  scripts.easy = [bash('true'), bash('true')];
  const b = await reins.json('run', 'tasks.yaml', '--name', 'b', '--without', 'todos', '--max-turns', '1');
  expect(b.attempts).toMatchObject([{ outcome: 'fail', calls: 1, detail: expect.stringContaining('turn cap') }]);
  const offersTodos = ({ tools, system }) => JSON.stringify([tools, system]).includes('TodoWrite');
  expect(reins.api.requests.map(offersTodos)).toEqual([true, true, true, true, false]);

  const { stdout } = await reins.run('report', 'a', 'b', '--html', 'page.html');
  expect(stdout).toMatch(/^easy +2\/2 +0 +\$2\.00 .* 0\/1 .* A better$/m);
  expect(stdout).toContain('Solved 100% (95% interval 21% to 100%, from 1 task).');
  expect(stdout).toContain('Chance could explain that');
  expect(reins.text('page.html')).toContain('&#60;script&#62;alert(1)');
  expect(reins.text('page.html')).not.toMatch(/<script|src=|href=/);
  expect((await reins.run('run', 'tasks.yaml', '--name', 'a')).stderr).toContain('reins eval resume a');
});

test("a configuration's home and a task's own test reach the agent", async () => {
  const files = { 'mine/CLAUDE.md': 'Answer in Latin.' };
  const tested = task('tested', { test: 'grep -x right answer.txt' });
  const reins = await evaluation([tested], { tested: [{ say: 'Done.' }, SOLVE] }, files);
  expect(outcomes(await reins.json('run', 'tasks.yaml', '--home', 'mine'))).toEqual(['tested pass']);
  expect(reins.api.history()).toMatch(/Answer in Latin.*round 1 of/);
});

test('a budget stops at once for a model without a price', async () => {
  const reins = await evaluation([task('one')], { one: [SOLVE] });
  const result = await reins.json('run', 'tasks.yaml', '--model', 'home-made', '--max-budget-usd', '9');
  expect(result).toMatchObject({
    code: 1,
    totals: { usd: null, notRun: 1 },
    stderr: expect.stringContaining('"prices"'),
  });
  expect(reins.api.requests).toHaveLength(1);
});

test('a crash, a refused request and a failed setup are errors, even after the work was done', async () => {
  function crash(body) {
    const folder = workspaceOf(body).replace(/project$/, '');
    process.kill(Number(processesIn(folder, /eval-agent/)[0]), 'SIGKILL');
    return { say: 'Done.' };
  }
  const tasks = [task('crash'), task('refused'), task('unready', { setup: 'echo no disk; exit 3' })];
  const reins = await evaluation(tasks, { crash: [SOLVE, crash], refused: [SOLVE, { http: 403 }] });
  const result = await reins.json('run', 'tasks.yaml', '--jobs', '3');
  expect(outcomes(result)).toEqual(['crash error', 'refused error', 'unready error']);
  expect(result).toMatchObject({ code: 1, totals: { errors: 3, tasks: 3, solved: { rate: 0 } } });
  expect(result.stderr).toContain('The agent crashed (SIGKILL).');
  expect(result.stderr).toContain('The setup exited with 3.');
  expect(result.attempts.find((each) => each.task === 'crash').usd).toBeGreaterThan(0);
});

test('an agent that takes too long is an error, though the check would pass', async () => {
  const reins = await evaluation([task('slow', { check: 'true' })], { slow: [{ say: 'Hm.', hold: NEVER }] });
  const { attempts } = await reins.json('run', 'tasks.yaml', '--timeout', '0.3');
  expect(attempts).toMatchObject([{ outcome: 'error', detail: 'The agent did not finish within 0.3 s.' }]);
});

test('the budget holds over all attempts, and a larger one lets the rest be made', async () => {
  const steps = [
    { ...SOLVE, ...DOLLAR },
    { say: 'Done.', ...DOLLAR },
  ];
  const reins = await evaluation([task('one'), task('two')], { one: steps, two: steps });
  priced(reins);
  const cut = await reins.json('run', 'tasks.yaml', '--name', 'x', '--jobs', '1', '--max-budget-usd', '3');
  expect(cut).toMatchObject({ code: 1, totals: { passed: 1, errors: 0, notRun: 1, usd: 3 } });
  expect(cut.stderr).toContain('The budget of $3.00 is spent.');
  expect(reins.api.requests).toHaveLength(3);
  expect(await reins.json('resume', 'x', '--max-budget-usd', '5')).toMatchObject({
    code: 0,
    totals: { passed: 2, usd: 5 },
  });
});

test('after Ctrl+C or a kill nothing is left behind, and only what is missing runs again', async () => {
  const scripts = { first: [SOLVE], second: [bash('sleep 600')] };
  const reins = await evaluation([task('first'), task('second')], scripts);
  async function interrupt(signal, ...args) {
    const { child, done } = reins.start(...args);
    await expect.poll(() => processesIn(reins.site, /^sleep/), { interval: 50 }).toHaveLength(1);
    expect((await reins.run('resume', 'x')).stderr).toContain('in use by another Reins');
    child.kill(signal);
    const result = await done;
    await expect.poll(() => [...processesIn(reins.site), ...fs.readdirSync(reins.site)]).toEqual([]);
    return result;
  }
  const stopped = await interrupt('SIGINT', 'run', 'tasks.yaml', '--name', 'x', '--jobs', '1');
  expect(stopped).toMatchObject({ code: 130, stdout: expect.stringContaining('Incomplete: 1 attempt not run.') });
  await interrupt('SIGKILL', 'resume', 'x');
  fs.appendFileSync(join(reins.home, '.reins/evals/x/results.jsonl'), '\n{"type":"attempt","task":"sec');

  const written = reins.text('tasks.yaml');
  reins.put('tasks.yaml', written.replace('bash check.sh', 'true'));
  expect((await reins.run('resume', 'x')).stderr).toContain('The task first has changed');
  reins.put('tasks.yaml', written);
  reins.api.reset();
  scripts.second = [SOLVE];
  await reins.run('resume', 'x');
  expect(outcomes(await reins.json('report', 'x'))).toEqual(['first pass', 'second pass']);
  expect(reins.api.requests).toHaveLength(2);
});
