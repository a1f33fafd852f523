import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { exampleFolder } from '../../scripts/lib/example.mjs';
import { FIX_PROMPT, FIX_STEPS } from '../support/bank-account.mjs';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow();

test.for(['off', 'afterDelay'])('three failing tests become five passing, with autosave %s', async (autoSave) => {
  await window.updateSettings({ 'files.autoSave': autoSave });
  await window.ask(FIX_STEPS, FIX_PROMPT);
  await window.answer('Run command', 'Accept');
  await window.codeLens('Accept All').click();
  await window.answer('Run command', 'Accept');
  await window.shown('All five tests pass');
});
