import { expect, test } from 'vitest';
import { headerOf } from '../../src/extension/adapters/patches/header.ts';
import { COMMIT, FILES, sh } from '../features/delivery/support.mjs';
import { sharedWindow } from '../support/window.mjs';

const TEXT = FILES['text.txt'];

const window = sharedWindow({
  prepare({ folder, put }) {
    put('notes.txt', TEXT);
    put('gone.txt', 'gone\n');
    sh(folder, COMMIT);
    put('notes.txt', TEXT.replace('line 2\n', 'second\n').replace('line 9\n', 'ninth\n'));
    const diff = sh(folder, 'rm gone.txt; git diff; git checkout -q .');
    put('fix.patch', headerOf({ Task: 'Name two lines', Evidence: 'Checks passed\nnpm test: passed' }) + diff);
  },
});

test('a patch opens from the explorer, is reviewed hunk by hunk, and is undone', async () => {
  await window.runCommand('View: Show Explorer');
  await window.contextMenu(window.page.getByRole('treeitem', { name: 'fix.patch' }), 'Review Patch with Reins');
  await window.shown('It claims “Checks passed”');
  await window.codeLens('Accept').first().waitFor();
  await window.codeLens('Accept').first().click();
  await expect.poll(() => window.text('notes.txt')).toContain('second');
  await window.codeLens('Reject All').click();
  await window.shown('gone.txt: delete');
  await window.button('Accept').click();
  await window.shown('1 file of fix.patch not applied, or only in part.');
  expect([window.text('notes.txt'), window.text('gone.txt')]).toEqual([TEXT.replace('line 2\n', 'second\n'), null]);

  await window.chat.getByText('/patch fix.patch').hover();
  await window.button('Restore to Here').click();
  await window.answer('Restore', 'Restore');
  await expect.poll(() => ['notes.txt', 'gone.txt'].map(window.text)).toEqual([TEXT, 'gone\n']);
});

test('from the palette, a patch that no longer applies says so', async () => {
  window.put('notes.txt', 'mine\n');
  await window.openFile('fix.patch');
  await window.runCommand('Reins: Review Patch with Reins');
  await window.notification('fix.patch does not apply, so nothing was changed.').waitFor();
  expect(window.text('notes.txt')).toBe('mine\n');
});
