import { expect, onTestFinished, test } from 'vitest';
import { compose } from '../../../src/extension/compose.ts';
import { harness } from '../../support/harness.mjs';
import { complete, task, via } from '../teams/support.mjs';

const texts = (results) => results.map(({ text }) => text);
const claim = (taskId) => via('TaskUpdate', { taskId, status: 'in_progress' });
const command = (session, args) => session.composer.submit({ text: `/tasks ${args}` });
async function board(session) {
  const { sections } = await (await command(session, ''))();
  return sections.flatMap(({ title, items }) => items.map(({ label, detail }) => `${title}: ${label} (${detail})`));
}

test('one reply makes a graph, and completing a task unblocks the next', async () => {
  const reins = await harness();
  const made = await reins.call(
    task('Parse'),
    task('Print', { blockedBy: ['Parse'] }),
    task('Ship', { blockedBy: [1, '#2'] }),
  );
  expect(texts(made)).toEqual([
    'Created #1 Parse [ready]',
    'Created #2 Print [blocked; waits for #1]',
    'Created #3 Ship [blocked; waits for #1, #2]',
  ]);
  expect(reins.api.requests[0].system.map(({ text }) => text).join()).not.toMatch(/TaskUpdate|SendMessage/);
  expect(texts(await reins.call(claim(2), claim(1), complete(1), via('TaskList')))).toEqual([
    'Task #2 waits for #1.',
    '#1 Parse [in progress; lead]',
    '#1 Parse [completed; lead]\nNow ready: #2.',
    '1 ready, 1 blocked, 1 completed.\n#2 Print [ready]\n#3 Ship [blocked; waits for #2]\n#1 Parse [completed; lead]',
  ]);
});

test('a cycle, an unknown task and a bad owner are refused, and change nothing', async () => {
  const reins = await harness();
  await reins.call(task('A'), task('B', { blockedBy: [1] }), task('C', { blockedBy: [2] }));
  const before = await board(reins.session);
  const results = await reins.call(
    via('TaskUpdate', { taskId: 1, subject: 'New', addBlockedBy: [3] }),
    via('TaskUpdate', { taskId: 2, addBlockedBy: [2] }),
    task('D', { blockedBy: [9] }),
    task('D', { owner: '../ada' }),
    task(' '),
  );
  expect(texts(results)).toEqual([
    expect.stringContaining('#1 A → #3 C → #2 B → #1 A.'),
    expect.stringContaining('#2 B → #2 B.'),
    'There is no task #9.',
    expect.stringContaining('"../ada" cannot be a name.'),
    'A task needs a subject.',
  ]);
  expect(await board(reins.session)).toEqual(before);
});

test("conversations share tasks, and one's claim holds until it closes", async () => {
  const reins = await harness();
  await reins.call(task('Shared'), claim(1));
  const first = reins.session;
  onTestFinished(() => first.conversation.close());
  reins.session = compose(reins.host);
  reins.api.reset();
  expect(texts(await reins.call(claim(1), complete(1)))).toEqual(
    Array(2).fill('Task #1 is held by lead of another conversation.'),
  );
  await first.conversation.close();
  expect(texts(await reins.call(claim(1)))).toEqual(['#1 Shared [in progress; lead]']);
});

test('the person adds, edits, orders and reassigns tasks on the board', async () => {
  const { session } = await harness();
  for (const args of [
    'add One\nIn detail.',
    'add Two',
    'add Three',
    'rename 2 Second',
    'after 2 1, #3',
    'assign 1 ada',
    'complete 3',
  ])
    await command(session, args);
  expect(await board(session)).toEqual([
    'Ready: #1 One (for ada · blocks #2)',
    'Blocked: #2 Second (waits for #1)',
    'Completed: #3 Three ()',
  ]);
  expect((await (await command(session, '1'))()).intro).toBe('Ready · for ada\n\nIn detail.');
  await expect(command(session, 'after 1 2')).rejects.toThrow('cycle');
  await expect(command(session, 'frobnicate')).rejects.toThrow('Write /tasks');
  for (const args of ['clear', 'delete 1']) await command(session, args);
  expect(await board(session)).toEqual(['Ready: #2 Second ()']);
});

test('plan mode adds no task, since a teammate anywhere could act on it', async () => {
  const reins = await harness({ mode: 'plan' });
  expect(await reins.call(task('Sneak'))).toMatchObject([{ isError: true }]);
  expect(await board(reins.session)).toEqual([]);
});

test('a hook can refuse a completion', async () => {
  const hooks = { TaskCompleted: [{ hooks: [{ type: 'command', command: 'grep -o Untested >&2; exit 2' }] }] };
  const reins = await harness();
  reins.put(`${reins.home}/.reins/settings.json`, JSON.stringify({ hooks }));
  const [, result] = await reins.call(task('Untested'), complete(1));
  expect(result.text).toMatch(/^A TaskCompleted hook objects: .*Untested/);
  expect(await board(reins.session)).toEqual(['Ready: #1 Untested ()']);
});
