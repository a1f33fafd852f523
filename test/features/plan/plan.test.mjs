import fs from 'node:fs';
import { expect, test } from 'vitest';
import { stepsOf } from '../../../src/extension/features/plan/text.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const PLAN = '# Fix it\n\n1. Change `a.txt`\n2. **Run** the tests\n   - all of them';
const present = (plan = PLAN) => ({ calls: [call('ExitPlanMode', { plan })] });
const write = { calls: [call('Write', { file_path: 'a.txt', content: 'new' })] };
const todos = (...statuses) => ({
  calls: [call('TodoWrite', { todos: statuses.map((status, n) => ({ content: `Step ${n}`, status })) })],
});

async function answered(reins, title, answer) {
  await expect.poll(() => reins.conversation.approvals.pending[0]?.proposal.request.title).toBe(title);
  await reins.answer(answer);
}

test('an approved plan, as the person edited it, becomes the todo list and ends plan mode', async () => {
  const reins = await harness({ mode: 'plan' });
  fs.mkdirSync(reins.host.home, { recursive: true });
  fs.writeFileSync(`${reins.host.home}/settings.json`, '{ "planModel": "claude-sonnet-5-5" }');
  reins.start([write, present(), write, { say: 'Done.' }]);
  const [{ request }] = await reins.proposals();
  expect(fs.existsSync(reins.path('a.txt'))).toBe(false);
  expect(request.path).toMatch(/plan-1\.md$/);
  fs.appendFileSync(request.path, '3. Update the docs\r\n');
  await reins.answer({ kind: 'approve', mode: 'acceptEdits' });
  await reins.finish();
  expect(fs.existsSync(reins.path('a.txt'))).toBe(true);
  expect(reins.api.results()[1].text).toContain('3. Update the docs');
  expect(reins.entries('result')[1].view.todos.map(({ content }) => content)).toEqual([
    'Change a.txt',
    'Run the tests',
    'Update the docs',
  ]);
  expect(reins.api.requests.map(({ model }) => model.split('-')[1])).toEqual(['sonnet', 'sonnet', 'opus', 'opus']);
});

test('a plan that is sent back after a reload brings its comments, and nothing changes', async () => {
  const reins = await harness({ mode: 'plan' });
  reins.start([present(), { say: 'I will revise it.' }]);
  const [{ request }] = await reins.proposals();
  fs.appendFileSync(request.path, '   > Comment: only the unit tests\n');
  await reins.reload();
  await reins.answer({ kind: 'reject', note: 'Too broad.' });
  await reins.finish();
  expect(reins.api.results()[0].text).toMatch(/Too broad\.[^]*only the unit tests/);
  expect(reins.conversation.choices.mode).toBe('plan');
});

test('a plan that cites missing files goes back to the model twice at most', async () => {
  const reins = await harness({ mode: 'plan' });
  const wrong = present('1. Change `src/nowhere.ts:12`');
  reins.start([wrong, wrong, wrong, { say: 'Done.' }]);
  await reins.answer({ kind: 'approve', mode: 'default' });
  await reins.finish();
  expect(reins.api.results().map(({ isError }) => isError)).toEqual([true, true, false]);
});

test('a fresh context keeps the plan and the person’s words, and drops the exploring', async () => {
  const reins = await harness({ mode: 'plan' });
  reins.start(
    [
      { say: 'Long musings.', ...present() },
      { say: 'Done.', rewrites: true },
    ],
    'Never touch b.txt.',
  );
  await reins.answer({ kind: 'approve', mode: 'default', fresh: true });
  await reins.finish();
  expect(reins.api.requests).toHaveLength(2);
  expect(reins.api.history()).not.toContain('Long musings');
  for (const kept of ['Never touch b.txt.', '# Fix it', '[pending] Run the tests'])
    expect(reins.api.history()).toContain(kept);
});

test('work pauses after each step and at the end, and can be sent back', async () => {
  const reins = await harness({ mode: 'plan' });
  reins.start([
    present(),
    todos('completed', 'pending'),
    todos('completed', 'completed'),
    { say: 'Done.' },
    { say: 'Redone.' },
  ]);
  await reins.answer({ kind: 'approve', mode: 'default', pauses: 'steps' });
  await answered(reins, 'Step 1 of 2 is done', { kind: 'accept' });
  await answered(reins, 'Review the result', { kind: 'reject', note: 'Add a test.' });
  await expect.poll(() => reins.api.remaining).toBe(0);
  await reins.proposals();
  await reins.reload();
  await reins.answer({ kind: 'accept' });
  expect(await reins.finish()).toMatchObject({ outcome: 'done' });
  expect(reins.api.history()).toContain('Add a test.');
  expect(await reins.run([{ say: 'Welcome.' }], 'Thanks.')).toMatchObject({ outcome: 'done' });
});

test('with nobody to approve it, the mode stays', async () => {
  const reins = await harness({ mode: 'plan', host: { attended: false } });
  await reins.run([present(), write, { say: PLAN }]);
  expect(reins.api.results().map(({ text }) => text)).toEqual([
    expect.stringContaining('final reply'),
    expect.stringContaining('Not allowed'),
  ]);
});

test.each([
  ['## Step 1: Read\n- a\n- b\n## Step 2: Fix\n- c', ['Step 1: Read', 'Step 2: Fix']],
  ['- one\n- two\n```\n1. code\n```', ['one', 'two']],
  ['Just fix it.', ['Just fix it.']],
])('the steps of %j', async (plan, steps) =>
  expect((await stepsOf(plan)).map(({ content }) => content)).toEqual(steps),
);

test('a step that was sent back is reviewed again, and the model hears of edits made during the pause', async () => {
  const reins = await harness({ mode: 'plan' });
  const [redo, first] = [todos('in_progress', 'pending'), todos('completed', 'pending')];
  reins.start([present(), write, first, redo, first, { say: 'Done.' }]);
  await reins.answer({ kind: 'approve', mode: 'acceptEdits', pauses: 'steps' });
  await reins.proposals();
  reins.put('a.txt', 'by hand');
  await answered(reins, 'Step 1 of 2 is done', { kind: 'reject', note: 'Not so.' });
  await answered(reins, 'Step 1 of 2 is done', { kind: 'accept' });
  await answered(reins, 'Review the result', { kind: 'accept' });
  await reins.finish();
  expect(JSON.stringify(reins.api.requests[3].messages).match(/Changed (since|by)/g)).toHaveLength(1);
});

test('a run that nobody attends does not wait at the pauses that an earlier one chose', async () => {
  const reins = await harness({ mode: 'plan' });
  reins.start([present(), { say: 'Half done.' }]);
  await reins.answer({ kind: 'approve', mode: 'default', pauses: 'steps' });
  await answered(reins, 'Review the result', { kind: 'reject' });
  await reins.finish();
  reins.host.attended = false;
  await reins.reload();
  expect(await reins.run([todos('completed', 'pending'), { say: 'Done.' }])).toMatchObject({ outcome: 'done' });
});

test('the planning model has a fallback, and gives way to one that the person picks', async () => {
  const reins = await harness({ mode: 'plan' });
  reins.put(`${reins.host.home}/settings.json`, '{ "planModel": "claude-opus-5-5" }');
  reins.conversation.log.listen({ live: ({ until }) => until && reins.session.endurance.retryNow() });
  await reins.run([{ http: 529 }, { http: 529 }, { http: 529 }, { say: 'Planned.' }]);
  reins.conversation.choose({ model: 'claude-haiku-5-5' });
  await reins.run([{ say: 'Planned again.' }]);
  expect(reins.api.requests.slice(2).map(({ model }) => model)).toEqual([
    'claude-opus-5-5',
    'claude-sonnet-5-6',
    'claude-haiku-5-5',
  ]);
});
