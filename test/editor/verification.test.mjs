import { expect, test } from 'vitest';
import { ACCOUNT_FILE } from '../support/bank-account.mjs';
import { MEMORY, TEAM_PROMPT, TESTS_FILE, edit, teamSteps } from '../support/bank-team.mjs';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow();
const evidence = () => window.chat.getByRole('region', { name: 'Evidence' }).last();

test('a weakened test is flagged, the checks are confirmed from the card, and a review comments on lines', async () => {
  const { page, button } = window;
  const weaken = edit(
    { old_string: "test('a transfer reaches", new_string: "test.skip('a transfer reaches" },
    TESTS_FILE,
  );
  await window.ask([{ calls: [weaken] }, { say: 'All tests pass.' }], 'Make transfers work');
  await window.answer(`Edit ${TESTS_FILE}`, 'Accept');
  await expect.poll(() => evidence().innerText()).toMatch(/Not verified[^]*npm test not run[^]*Test skipped/);
  await button('Always Run Checks', evidence()).click();
  await window.shown('npm test: failed (exit 1) on the final files');

  const findings = [16, 28].map((line) => ({ path: ACCOUNT_FILE, line, text: `Line ${line} is [wrong](command:x).` }));
  await window.openFile(ACCOUNT_FILE);
  await window.ask([{ say: JSON.stringify({ pass: false, summary: 'Two faults remain.', findings }) }], '/review');
  const threads = page.locator('.review-widget');
  const first = threads.filter({ hasText: findings[0].text });
  await first.waitFor();
  window.api.play([{ say: 'I will fix that line.' }]);
  await button('Fix', first).click();
  await window.shown('I will fix that line.');
  expect(window.api.history()).toContain(`${ACCOUNT_FILE}:16: Line 16`);
  await expect.poll(() => first.count()).toBe(0);
});

test('a lead and three workers take the example from three failures to five passes', async () => {
  const { page, api, chat, button } = window;
  const [code, tests] = [ACCOUNT_FILE, TESTS_FILE].map(window.text);
  await window.send(`/remember ${MEMORY}`);
  await window.shown(MEMORY);
  await window.send('/checks confirm');
  await window.shown('Reins now runs npm test');
  await window.ask(teamSteps(api), `/plan ${TEAM_PROMPT}`);

  const step = page.locator('.view-line', { hasText: /Run\sthe\stests/ });
  await step.click();
  await window.runCommand('Add Comment on Current Selection');
  await page.locator('.review-widget .monaco-editor').click();
  await page.keyboard.insertText('All five of them');
  await page.locator('.review-widget').getByText('Add Comment').click();
  await expect.poll(window.activeText).toContain('> Comment: All five of them');
  await chat.getByLabel('Pause for my review at the end').check();
  await button('Approve, Edit Freely').click();

  await window.shown('Review the result');
  await window.answer('Review the result', 'Accept');
  await expect.poll(() => evidence().innerText()).toMatch(/^Checks passed\s+npm test passed on the final files$/);
  expect(api.history()).toContain('All five of them');
  expect(api.history()).toContain(MEMORY);
  expect(api.results().find(({ text }) => text.startsWith('pass')).text).toContain('pass 5, fail 0');
  expect(window.text(TESTS_FILE)).toBe(tests);

  await button('Open Agent').nth(1).click();
  await window.shown('Both are fixed.');
  await button('Back to Chat').click();
  await button('Undo Turn').click();
  await expect.poll(() => window.text(ACCOUNT_FILE)).toBe(code);
});
