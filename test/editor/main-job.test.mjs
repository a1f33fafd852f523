import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { exampleFolder } from '../../scripts/lib/example.mjs';
import { call } from '../support/api-server.mjs';
import { ACCOUNT_FILE, FIXES, FIX_PROMPT, FIX_STEPS } from '../support/bank-account.mjs';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow();

const TESTS = 'test/account.test.js';
const CARD = `Edit ${ACCOUNT_FILE}`;
const DONE = { say: 'That is all.' };
const EDITS = FIXES.map((fix) => call('Edit', { file_path: ACCOUNT_FILE, ...fix }));
const example = (name) => fs.readFileSync(join(exampleFolder, name), 'utf8');
const fixed = (...indexes) =>
  indexes.reduce(
    (text, index) => text.replace(FIXES[index].old_string, FIXES[index].new_string),
    example(ACCOUNT_FILE),
  );
const onDisk = () => window.text(ACCOUNT_FILE);
const hunkLenses = () => window.codeLens('Accept').count();
const tally = () =>
  spawnSync(process.execPath, ['--test', '--test-reporter=tap'], { cwd: window.folder, encoding: 'utf8', env: {} })
    .stdout.match(/(pass|fail) \d+/g)
    .join();

async function propose() {
  await window.ask([{ calls: EDITS }, DONE]);
  await expect.poll(hunkLenses).toBe(2);
}

async function lastResult() {
  await window.shown(DONE.say);
  return window.api.results().at(-1).text;
}

/** Starts a reply that stays unfinished until the function that this returns is called. */
async function holdReply(calls) {
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  await window.ask([{ calls, hold }, DONE]);
  await expect.poll(() => window.api.requests).toHaveLength(1);
  return release;
}

/** Types one key after another until `done` holds and a little beyond, and returns all that was typed. */
async function typeUntil(done, keys = 'y 1') {
  let typed = '';
  for (let after = 0; after < 3; after += (await done()) ? 1 : 0) {
    await window.page.keyboard.type(keys, { delay: 25 });
    typed += keys;
  }
  return typed;
}

async function typeIntoProposal(text) {
  await window.page.locator('.editor.modified .view-line', { hasText: 'recipient.deposit' }).last().click();
  await window.page.keyboard.press('ControlOrMeta+Home');
  await window.page.keyboard.insertText(text);
}

describe.for(['afterDelay', 'off'])('with autosave %s', (autoSave) => {
  beforeAll(() => window.updateSettings({ 'files.autoSave': autoSave, 'files.autoSaveDelay': 100 }));

  test('three failing tests become five passing, through inline approvals', async () => {
    expect(tally()).toBe('pass 2,fail 3');
    await window.ask(FIX_STEPS, FIX_PROMPT);
    await window.answer('Run command', 'Accept');
    await expect.poll(hunkLenses).toBe(2);
    expect(onDisk()).toBe(fixed());
    await window.codeLens('Accept').first().click();
    await expect.poll(hunkLenses).toBe(1);
    expect(onDisk()).toBe(fixed(0));
    await window.codeLens('Accept').click();
    await window.answer('Run command', 'Accept');
    await window.shown('All five tests pass');
    expect([tally(), window.text(TESTS)]).toEqual(['pass 5,fail 0', example(TESTS)]);
    expect(await window.tab('(review)').count()).toBe(0);
  });

  test('a proposal can be edited before it is accepted', async () => {
    await propose();
    await window.codeLens('Edit').click();
    await typeIntoProposal('mine;\n');
    if (autoSave !== 'off') await window.card(CARD).getByText('mine;').waitFor();
    expect(onDisk()).toBe(fixed());
    await window.answer(CARD, 'Accept');
    expect(await lastResult()).toContain('+mine;');
    expect(onDisk()).toBe(`mine;\n${fixed(0, 1)}`);
    await window.tab('account.js').first().waitFor({ state: 'detached' });
  });

  test('typing in the file goes on while its review opens, and is kept', async () => {
    const release = await holdReply(EDITS);
    await window.openFile(ACCOUNT_FILE);
    await window.page.keyboard.press('ControlOrMeta+Home');
    await window.page.keyboard.insertText('\n');
    await window.page.keyboard.press('ArrowUp');
    await window.page.keyboard.type('// ');
    release();
    const typed = await typeUntil(hunkLenses);
    await window.answer(CARD, 'Accept');
    await window.shown(DONE.say);
    await window.tab('(review)').waitFor({ state: 'detached' });
    await window.runCommand('File: Save All');
    await expect.poll(onDisk).toBe(`// ${typed}\n${fixed(0, 1)}`);
  });
});

describe('approvals', () => {
  test('the lenses and the card stay in step', async () => {
    await propose();
    await window.codeLens('Reject').first().click();
    await window.card(CARD).getByText('Rejected').waitFor();
    await window.answer(CARD, 'Accept hunk 2');
    expect(await lastResult()).toMatch(/Written:.*\+ +recipient\.deposit.*Not written.*\+ +if \(amount > /s);
    expect(onDisk()).toBe(fixed(1));
  });

  test('shortcuts decide one hunk after another', async () => {
    await propose();
    await window.answer(CARD, 'Review in Editor');
    await window.page.locator('.editor-instance .monaco-editor.focused').waitFor();
    await window.chord('y');
    await expect.poll(hunkLenses).toBe(1);
    await window.chord('n');
    await window.shown(DONE.say);
    expect(onDisk()).toBe(fixed(0));
  });

  test('edits to several files open in turn, and can be accepted at once', async () => {
    const writes = ['one', 'two'].map((name) => call('Write', { file_path: `${name}.txt`, content: name }));
    await window.ask([{ calls: [...writes, ...EDITS] }, DONE]);
    await window.tab('one.txt (review)').waitFor();
    await window.codeLens('Reject All').click();
    await window.tab('two.txt (review)').waitFor();
    await window.answer('Pending edits', 'Accept All');
    await window.shown(DONE.say);
    expect([window.text('one.txt'), window.text('two.txt'), onDisk()]).toEqual([null, 'two', fixed(0, 1)]);
  });

  test('a hunk far down a long review has its lenses', async () => {
    const lines = (word) => Array.from({ length: 200 }, (_, index) => `${word} ${index}\n\n`).join('');
    window.put('long.txt', lines('old'));
    const edit = call('Edit', { file_path: 'long.txt', old_string: 'old', new_string: 'new', replace_all: true });
    await window.ask([{ calls: [edit] }, DONE]);
    await window.token('old 0').click();
    await window.page.keyboard.press('ControlOrMeta+End');
    await window.token('new 195').waitFor();
    await window.codeLens('Accept').last().click();
    await expect.poll(() => window.text('long.txt').match(/new \d+/g)).toEqual([expect.stringMatching(/ 1[89]\d$/)]);
  });

  test('a note goes to the model with a Reject', async () => {
    await propose();
    await window.card(CARD).getByRole('textbox').fill('Fix the tests instead.');
    await window.answer(CARD, 'Reject');
    expect(await lastResult()).toMatch(/rejected.*note: Fix the tests instead\.$/s);
    expect(onDisk()).toBe(fixed());
  });

  test('an edited command runs in place of the proposed one', async () => {
    await window.ask([{ calls: [call('Bash', { command: 'touch theirs.txt' })] }, DONE]);
    await window.answer('Run command', 'Edit Command');
    await window.card('Run command').getByRole('textbox', { name: 'Command' }).fill('touch mine.txt');
    await window.answer('Run command', 'Accept');
    expect(await lastResult()).toContain('touch mine.txt');
    expect([window.text('theirs.txt'), window.text('mine.txt')]).toEqual([null, '']);
  });

  test('Stop closes the review and its unsaved draft with no question, and keeps what was accepted', async () => {
    await propose();
    await window.answer(CARD, 'Accept hunk 1');
    await expect.poll(hunkLenses).toBe(1);
    await window.codeLens('Edit').click();
    await typeIntoProposal('mine;\n');
    await window.runCommand('Reins: Stop');
    await expect.poll(() => window.tab('account.js').count()).toBe(0);
    expect(await window.page.locator('.monaco-dialog-box').count()).toBe(0);
    expect(onDisk()).toBe(fixed(0));
  });

  test('an accepted change is one step of Undo in the open file', async () => {
    await window.openFile(ACCOUNT_FILE);
    await propose();
    await window.answer(CARD, 'Accept');
    await window.tab('(review)').waitFor({ state: 'detached' });
    await expect.poll(window.activeText).toContain(FIXES[1].new_string);
    await window.tab('account.js').click();
    await window.page.keyboard.press('ControlOrMeta+z');
    await window.page.keyboard.press('ControlOrMeta+s');
    await expect.poll(onDisk).toBe(fixed());
  });
});

describe('the keyboard', () => {
  test('stays in the terminal while a review opens and closes', async () => {
    const release = await holdReply(EDITS);
    await window.runCommand('Terminal: Create New Terminal');
    await expect.poll(() => window.page.evaluate(() => document.activeElement.className)).toContain('xterm');
    await window.page.keyboard.type('echo ');
    release();
    const before = await typeUntil(hunkLenses, 'ab');
    // A dispatched click takes no focus, as when the review ends for another reason.
    await window.button('Accept', window.card(CARD)).dispatchEvent('click');
    const after = await typeUntil(async () => !(await window.tab('(review)').count()), 'cd');
    await window.page.keyboard.type(' > typed.txt; exit\n');
    await expect.poll(() => window.text('typed.txt')).toBe(`${before}${after}\n`);
  });

  test.for([
    ['a command', [call('Bash', { command: 'touch ran.txt' })], 'Run command'],
    ['an edit', EDITS, CARD],
  ])('stays in the composer when %s asks, and no key approves', async ([, calls, card]) => {
    const release = await holdReply(calls);
    await window.composer.click();
    release();
    const typed = await typeUntil(async () => (card === CARD ? hunkLenses() : window.card(card).count()));
    expect(await window.composer.inputValue()).toBe(typed);
    await window.composer.fill('');
    await window.page.keyboard.press('Enter');
    await window.answer(card, 'Reject');
    expect(await lastResult()).toContain('rejected');
    expect([window.text('ran.txt'), onDisk()]).toEqual([null, fixed()]);
  });
});

describe('from the editor to the chat', () => {
  const chips = () => window.chat.getByRole('list', { name: 'Attachments' });

  test('Ask Agent About Selection makes a chip, and the cursor follows', async () => {
    await window.openFile(ACCOUNT_FILE);
    await window.token('withdraw').dblclick();
    await window.contextMenu(window.token('withdraw'), 'Ask Agent About Selection');
    await chips().getByText('account.js:14').waitFor();
    window.api.play([DONE]);
    // The editor hands the focus to a webview after a pause, and may take it from the box for a moment as it does.
    let steady = 0;
    const hasCursor = () => window.composer.evaluate((box) => document.hasFocus() && document.activeElement === box);
    await expect.poll(async () => (steady = (await hasCursor()) ? steady + 1 : 0)).toBeGreaterThan(3);
    await window.page.keyboard.type('What is this?\n');
    await window.shown(DONE.say);
    expect(window.api.history()).toMatch(/src\/account\.js.*14-14.*\\nwithdraw\\n.*What is this\?/);
  });

  test('its shortcut does too, and a removed chip is not sent', async () => {
    await window.openFile(ACCOUNT_FILE);
    await window.page.keyboard.press('ControlOrMeta+a');
    await window.chord('a');
    await chips()
      .getByRole('button', { name: /^Remove/ })
      .click();
    await window.ask([DONE]);
    await window.shown(DONE.say);
    expect(window.api.history()).not.toContain('withdraw');
  });

  test('Fix with Reins is a quick fix that hands over the problem', async () => {
    window.put('broken.json', '{ "a": 1 "b": 2 }\n');
    await window.openFile('broken.json');
    await window.page.locator('.squiggly-error').waitFor({ state: 'attached' });
    await window.token('"b"').click();
    await window.page.keyboard.press('ControlOrMeta+.');
    await window.page.locator('.action-widget .focused', { hasText: 'Fix with Reins' }).waitFor();
    await window.page.keyboard.press('Enter');
    await expect.poll(() => window.composer.inputValue()).toContain('Expected comma');
    window.api.play([DONE]);
    await window.page.keyboard.press('Enter');
    await window.shown(DONE.say);
    expect(window.api.history()).toMatch(/broken\.json.*Expected comma/);
  });
});

test('a half-decided edit and unsaved typing in it wait through a reload', async () => {
  await propose();
  await window.codeLens('Accept').first().click();
  await expect.poll(hunkLenses).toBe(1);
  await window.reload();
  await window.card(CARD).getByText('Accepted').waitFor();
  await expect.poll(hunkLenses).toBe(1);
  await window.answer(CARD, 'Edit Proposal');
  await typeIntoProposal('unsaved;\n');
  // The editor backs up unsaved typing a moment later, and in a browser it cannot do so while it reloads.
  await expect.poll(() => spawnSync('grep', ['-rqs', '^unsaved;$', window.home]).status).toBe(0);
  await window.reload();
  await expect.poll(window.activeText).toContain('unsaved;');
  await window.answer(CARD, 'Accept');
  await window.shown(DONE.say);
  expect(onDisk()).toBe(`unsaved;\n${fixed(0, 1)}`);
  expect(window.api.requests).toHaveLength(2);
});
