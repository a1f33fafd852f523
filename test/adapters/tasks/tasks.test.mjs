import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { openTasks } from '../../../src/extension/adapters/tasks/index.ts';
import { claimNext, create, update } from '../../../src/extension/features/tasks/graph.ts';
import { scratch } from '../../support/scratch.mjs';
import { race } from './race.mjs';

const ada = { name: 'ada', conversation: 'c1', agent: 'a1' };

test('processes race for tasks while some are killed', async () => {
  const result = await race(scratch().root, { tasks: 120, processes: 4, kills: 3 });
  expect(result).toMatchObject({ completed: 120, faults: [] });
  expect(result.killed).toBeGreaterThan(0);
});

test("a watcher hears of a holder's death, which releases the claim", async () => {
  const { root, put } = scratch();
  const child = spawn(process.execPath, ['-e', 'setInterval(() => {}, 1000)'], { env: {} });
  onTestFinished(() => void child.kill());
  const stat = `/proc/${child.pid}/stat`;
  const birth = existsSync(stat)
    ? readFileSync(stat, 'utf8')
        .replace(/^.*\) /s, '')
        .split(' ')[19]
    : '';
  const holder = { process: `${child.pid}-${birth}`, since: Date.now() };
  put('1.json', JSON.stringify({ version: 1, subject: 'Held', status: 'in_progress', claim: ada, holder }));
  const store = openTasks(root);
  const seen = [];
  onTestFinished(store.watch(() => seen.push(store.known().get(1).status)));
  expect(store.get(1).status).toBe('in_progress');
  child.kill('SIGKILL');
  await once(child, 'exit');
  await expect.poll(() => seen.at(-1)).toBe('pending');
});

test.each([
  ['cut short', '{"version":1,"subject":"Fi', /line 1/],
  ['empty', '', /subject/],
  ['of the wrong shape', '{"version":1,"subject":"A","status":"doing"}', /status/],
  ['from a later release', '{"version":2}', /later release/],
])('a task file that is %s is named and kept, and still blocks', async (_, content, problem) => {
  const { root, put, text, path } = scratch();
  const store = openTasks(root);
  await store.change((tasks) => [create({ subject: 'A' }, tasks), create({ subject: 'B', addBlockedBy: [1] }, tasks)]);
  put('1.json', content);
  expect(store.all().get(1)).toMatchObject({ status: 'damaged', problem: expect.stringMatching(problem) });
  await expect(store.change((tasks) => update(1, { status: 'deleted' }, ada, tasks))).rejects.toThrow(path('1.json'));
  expect(await store.change((tasks) => claimNext(ada, true, tasks))).toBeUndefined();
  expect((await store.change((tasks) => create({ subject: 'C' }, tasks))).id).toBe(3);
  expect(text('1.json')).toBe(content);
});

test('a file saved with a byte order mark, CRLF and a field of its own is read, and keeps the field', async () => {
  const { root, text } = scratch({
    '1.json': '\uFEFF{\r\n"subject": "Ünï", "status": "pending", "note": "mine"\r\n}\r\n',
  });
  await openTasks(root).change((tasks) => claimNext(ada, true, tasks));
  expect(JSON.parse(text('1.json'))).toMatchObject({ version: 1, subject: 'Ünï', note: 'mine', status: 'in_progress' });
});

test('a number is never given out twice, whichever store deleted its task', async () => {
  const { root } = scratch();
  const [one, other] = [openTasks(root), openTasks(root)];
  const add = async (store) => (await store.change((tasks) => create({ subject: 'A' }, tasks))).id;
  expect([await add(one), await add(other), await add(other)]).toEqual([1, 2, 3]);
  await other.change((tasks) => [3, 2].map((id) => update(id, { status: 'deleted' }, undefined, tasks)));
  expect([await add(one), await add(openTasks(root))]).toEqual([4, 5]);
});

test.for([
  ['as UTF-16', (json) => Buffer.from(`\uFEFF${json}`, 'utf16le')],
  ['with a comment and a trailing comma', (json) => `// mended\n${json.replace(/}$/, ',}')}`],
])('a task file that was repaired by hand and saved %s is read', ([, saved]) => {
  const { root } = scratch({ '1.json': saved('{"subject": "Ünï", "status": "pending"}') });
  expect(openTasks(root).get(1)).toMatchObject({ subject: 'Ünï', status: 'pending' });
});
