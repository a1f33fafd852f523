import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { briefOf, commit, complete, task, teammate } from '../features/teams/support.mjs';
import { call } from '../support/api-server.mjs';
import { sharedWindow } from '../support/window.mjs';

const NAMES = ['ada', 'bob', 'cy'];
/** For each task, those that it builds on. Its module adds its own number to theirs. */
const GRAPH = [[], [], [], [1, 2], [2, 3], [1, 3], [4, 5], [5, 6], [4, 6], [7, 8, 9]];
const TEST = `import assert from 'node:assert';
import { value } from './10.js';
assert.equal(value, 88);
`;

const moduleOf = (id) =>
  [
    ...GRAPH[id - 1].map((each) => `import { value as v${each} } from './${each}.js';`),
    `export const value = ${[id, ...GRAPH[id - 1].map((each) => `v${each}`)].join(' + ')};`,
    `console.log('Checked in', process.cwd());\n`,
  ].join('\n');

const window = sharedWindow({
  api: {
    fallback: (body) => ({ say: JSON.stringify(body).includes('Tasks: 10 completed') ? 'All done.' : 'Waiting.' }),
  },
  prepare({ folder, put }) {
    put('sums/sums.test.js', TEST);
    commit(folder);
    return { settings: { 'reins.defaultMode': 'acceptEdits' } };
  },
});

test('three teammates work through ten tasks in worktrees, across a reload', async () => {
  const { chat, api, page } = window;
  const shoot = (name) =>
    process.env.SCREENSHOTS && page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}.png` });
  let stalls = true;
  const stalled = new Set();
  function work({ messages }) {
    const history = JSON.stringify(messages);
    const id = Number([...history.matchAll(/You have claimed this task[^#]*#(\d+)/g)].at(-1)?.[1]);
    if (!id || history.includes(`#${id} Sum ${id} [completed`)) return { say: 'Ready.' };
    const file_path = `sums/${id}.js`;
    if (!history.includes(`node ${file_path}`))
      return {
        calls: [call('Write', { file_path, content: moduleOf(id) }), call('Bash', { command: `node ${file_path}` })],
      };
    if (!stalls || id <= 3) return { calls: [complete(id)] };
    stalled.add(id);
    return { say: 'Nearly there.', hold: new Promise(() => {}) };
  }
  for (const name of NAMES) api.route(briefOf(name), Array(60).fill(work));
  const tasks = GRAPH.map((blockedBy, at) => task(`Sum ${at + 1}`, { blockedBy }));
  const team = NAMES.map((name) => teammate(name, { isolation: 'worktree', description: 'Writes sums' }));
  await window.ask([{ calls: [...tasks, ...team] }], 'Have a team write the sums.');

  await expect.poll(() => stalled.size, { timeout: 90_000 }).toBe(3);
  await shoot('rows');
  expect(window.text('sums/4.js')).toBeNull();
  await window.send('/tasks ');
  await window.shown('3 in progress, 4 blocked, 3 completed.');
  await window.card('#7 Sum 7').getByText('waits for #4, #5 · blocks #10').waitFor();
  await shoot('board');
  await window.button('Back to Chat').click();
  // Otherwise the message box would take the focus from the command palette.
  await chat.locator('textarea:focus').waitFor();

  await window.reload();
  await window.openChat();
  await window.shown('The team was interrupted: ada, bob, cy.');
  await shoot('interrupted');
  stalls = false;
  await window.button('Resume Team').click();
  await chat.getByText('All done.').first().waitFor({ timeout: 90_000 });

  execFileSync(process.execPath, ['--test', 'sums/sums.test.js'], { cwd: window.folder });
  const folders = JSON.stringify(api.requests).match(/Checked in \/[^\\"]+/g);
  expect(new Set(folders).size).toBe(3);
  expect(folders).not.toContain(`Checked in ${window.folder}`);

  await window.send('/team ');
  api.route('How did it go?', [{ say: 'It went well.' }]);
  await window.answer('bob: Writes sums', 'Message…');
  await shoot('team');
  await chat.getByRole('textbox', { name: 'Your message to bob' }).fill('How did it go?');
  await page.keyboard.press('Enter');
  await window.button('Back to Chat').click();
  await window.shown('bob to you: It went well.');
  await shoot('done');
});
