import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { bash, edit, numbered, write } from '../features/checkpoints/support.mjs';
import { sharedWindow } from '../support/window.mjs';

const TEXT = numbered(14);
const DONE = { say: 'All done.' };
const swap = (...pairs) => pairs.reduce((each, [from, to]) => each.replace(`line ${from}\n`, `${to}\n`), TEXT);

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=Test', '-c', 'user.email=test@example.com', ...args], {
    cwd,
    env: { PATH: process.env.PATH },
    encoding: 'utf8',
  });

const window = sharedWindow({
  prepare({ folder, path, put }) {
    put('../second/notes.txt', TEXT);
    git(folder, 'init', '-q');
    git(folder, 'add', '.');
    git(folder, 'commit', '-qm', 'Start');
    return { folders: [folder, path('../second')], settings: { 'reins.defaultMode': 'acceptEdits' } };
  },
});

const bar = () => window.card('Changes');
const textOf = (name) => expect.poll(() => window.text(name));
const lenses = (label) => expect.poll(() => window.codeLens(label).count());
const marks = () =>
  expect.poll(() => window.page.locator('.glyph-margin-widgets [class*=TextEditorDecoration]').count());

async function review(name) {
  const head = bar().locator('[aria-expanded]').first();
  if ((await head.getAttribute('aria-expanded')) === 'false') await head.click();
  await bar().getByText(name, { exact: true }).click();
  await window.tab(`${name} (review)`).waitFor();
}

async function fromMessage(text, action) {
  const row = window.chat.locator('.row', { hasText: text }).first();
  await row.locator('.bubble').hover();
  await window.button(action, row).click();
}

test('hunks are kept and undone while the agent works on, and an Undo is taken back', async () => {
  window.put('run.txt', TEXT);
  const release = [];
  const held = (step) => ({ ...step, hold: new Promise((resolve) => release.push(resolve)) });
  await window.ask([
    { calls: [edit('run.txt', 'line 2\n', 'two\n'), edit('run.txt', 'line 6\n', 'six\n')] },
    held({ calls: [edit('run.txt', 'line 11\n', 'eleven\n')] }),
    held({ calls: [bash('true')] }),
    DONE,
  ]);
  await review('run.txt');
  await lenses('Keep').toBe(2);
  await window.codeLens('Keep').first().click();
  await lenses('Keep').toBe(1);
  release[0]();
  await lenses('Keep').toBe(2);
  await window.codeLens('Undo').first().click();
  await textOf('run.txt').toBe(swap([2, 'two'], [11, 'eleven']));
  await lenses('Keep').toBe(1);
  release[1]();
  await window.shown('All done.');
  expect(window.api.history()).toMatch(/undid your unreviewed changes at line 6 in \\"run.txt/);

  await window.button('Take Back').click();
  await textOf('run.txt').toBe(swap([2, 'two'], [6, 'six'], [11, 'eleven']));
  await lenses('Keep').toBe(2);
  await window.token('line 14').click();
  await window.page.keyboard.press('Control+Z');
  await lenses('Keep').toBe(3);
  // For a moment the old lens is still there, and a click on it is refused, as it never showed the third hunk.
  await vi.waitFor(async () => {
    if (await window.tab('(review)').count()) await window.codeLens('Keep All').click({ timeout: 1000 });
    await window.tab('(review)').waitFor({ state: 'detached', timeout: 1000 });
  }, 20_000);
  await bar().waitFor({ state: 'detached' });
});

test("a command's changes in every root show as one diff, and are undone file by file", async () => {
  window.put('gone.txt', 'was here\n');
  const command = `rm gone.txt; printf '\\0' > made.bin; sed -i 's/line 3/three/' ../second/notes.txt`;
  await window.ask([{ calls: [bash(command)] }, DONE]);
  await bar().getByText('3 files').waitFor();
  await window.button('Open All Changes').click();
  for (const text of ['was here', 'three'])
    await window.page.locator('.multiDiffEditor').getByText(text).first().waitFor();

  await review('gone.txt');
  for (const next of ['This binary file or link was created.', 'three']) {
    await window.codeLens('Undo All').click();
    await expect.poll(() => window.activeText()).toContain(next);
  }
  await window.codeLens('Undo').click();
  await bar().waitFor({ state: 'detached' });
  expect(['gone.txt', 'made.bin', '../second/notes.txt'].map(window.text)).toEqual(['was here\n', null, TEXT]);
});

test("the gutter marks the agent's lines and not the person's, whose save during a command survives Undo", async () => {
  window.put('open.txt', TEXT);
  fs.mkdirSync(window.path('node_modules'), { recursive: true });
  await window.openFile('open.txt');
  const waits = 'touch node_modules/begun; until [ -e node_modules/go ]; do sleep 0.05; done';
  await window.ask([
    { calls: [edit('open.txt', 'line 3\n', 'three\nmore\n'), edit('open.txt', 'line 9\n', ''), bash(waits)] },
    DONE,
  ]);
  await marks().toBe(3);
  await textOf('node_modules/begun').toBe('');
  await window.token('line 12').click();
  await window.page.keyboard.press('End');
  await window.page.keyboard.type(' mine');
  await window.page.keyboard.press('Control+S');
  await textOf('open.txt').toContain('line 12 mine');
  window.put('node_modules/go', '');
  await window.shown('All done.');

  await window.titleButton('Review Changes in File').click();
  await lenses('Keep').toBe(2);
  await window.codeLens('Undo All').click();
  await textOf('open.txt').toBe(swap([12, 'line 12 mine']));
  await window.tab('(review)').waitFor({ state: 'detached' });
  await marks().toBe(0);
});

test('a restore shows its plan and names what it left, and a fork goes on from a message', async () => {
  window.put('.gitignore', '*.log\n');
  await window.ask([{ calls: [write('first.txt', 'first\n')] }, { say: 'One done.' }], 'Message one');
  await window.shown('One done.');
  const command = 'sed -i s/first/second/ first.txt; touch second.txt run.log';
  await window.ask([{ calls: [bash(command)] }, { say: 'Two done.' }], 'Message two');
  await window.shown('Two done.');

  await fromMessage('Message two', 'Restore to Here');
  await window.card('Restore').getByText('second.txt').waitFor();
  await window.answer('Restore', 'Restore');
  await window.notification('run.log: It is ignored').waitFor();
  expect(['first.txt', 'second.txt', 'run.log'].map(window.text)).toEqual(['first\n', null, '']);
  await expect.poll(() => window.composer.inputValue()).toBe('Message two');
  await window.chat.getByText('Two done.').waitFor({ state: 'detached' });

  await window.button('Take Back').click();
  await window.shown('Two done.');
  await fromMessage('Message two', 'Fork from Here');
  await window.answer('Fork', 'Fork');
  await window.chat.getByText('Two done.').waitFor({ state: 'detached' });
  await window.ask([{ ...DONE, rewrites: true }], 'Something else');
  await window.shown('All done.');
  expect(window.api.history()).toMatch(/Message one.*Something else/);
  expect(window.api.history()).not.toContain('Message two');
  expect(window.text('first.txt')).toBe('second\n');

  await window.runCommand('Reins: Show Checkpoint Status');
  const list = window.page.locator('.quick-input-widget', { hasText: /Checkpoints use [\d.]+ MB/ });
  await list.getByRole('option', { name: /run\.log.*ignored/ }).waitFor();
});

test('the button in Source Control writes the message, and commits nothing', async () => {
  await window.runCommand('Source Control: Focus on Changes View');
  const button = window.page.locator('.part.sidebar').getByRole('button', { name: 'Write Commit Message' });
  const box = window.page.locator('.scm-input .view-lines');
  async function press() {
    await box.hover();
    await button.click();
  }
  await press();
  await window.notification('Nothing is staged').waitFor();

  window.put('staged.txt', 'staged words\n');
  git(window.folder, 'add', 'staged.txt');
  await box.click();
  await window.page.keyboard.type('Mine');
  for (const subject of ['First', 'Second']) {
    window.api.play([{ say: subject }]);
    await press();
    await expect.poll(async () => (await box.innerText()).split(/\s+/)).toEqual(['Mine', subject]);
  }
  expect(window.api.history()).toContain('+staged words');
  expect(git(window.folder, 'log', '--format=%s')).toBe('Start\n');
});
