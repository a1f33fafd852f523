import fs from 'node:fs';
import { dirname } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { ACCOUNT_FILE } from '../support/bank-account.mjs';
import { sharedWindow } from '../support/window.mjs';
import { traceTab } from '../trace/tab.mjs';
import { cached, startWiretap } from '../trace/wiretap.mjs';
import { COLOUR_RULES, violationsIn } from '../webview/axe.mjs';

let wire;
const window = sharedWindow({
  newChat: false,
  async prepare({ api }) {
    wire = await startWiretap(() => api.url);
    const browser = { permissions: ['clipboard-read', 'clipboard-write'] };
    return { env: { ANTHROPIC_BASE_URL: wire.url }, browser };
  },
});
afterAll(() => wire?.close());

const tab = () => traceTab(window.page);
const row = (name) => tab().trace.getByRole('treeitem', { name });
const figure = (name) => tab().trace.locator('.totals > div', { hasText: name }).locator('dd').innerText();
const frame = async () => (await tab().trace.locator('body').elementHandle()).ownerFrame();
async function press(...keys) {
  for (const key of keys) await window.page.keyboard.press(key);
}

test('/trace follows a running turn, and its totals are what the server reported', async () => {
  const { trace, sideBar } = tab();
  window.api.route('Look.', [
    { say: 'Half', fault: 'eof' },
    { say: 'Seen.', usage: cached(700, 30) },
  ]);
  const calls = [call('Read', { file_path: ACCOUNT_FILE }), call('Agent', { description: 'Look', prompt: 'Look.' })];
  await window.ask(
    [
      { calls, usage: cached(0, 9000) },
      { calls: [call('Bash', { command: 'touch =1+1' })], usage: cached(0, 9500) },
      { say: 'That is all.', usage: cached(9500, 80) },
    ],
    'Please look around this project, and tell me in a few words what you make of the account class.',
  );
  await window.button('Reject').waitFor();
  await window.send('/trace');
  await row(/Approval.*running/).waitFor();
  await sideBar.button('Reject').click();
  await row(/Bash.*rejected/).waitFor();
  await row(/Side call: title/).waitFor();

  const { input, cacheRead, cacheWrite, output } = wire.reported();
  expect(await figure('Tokens in')).toBe((input + cacheRead + cacheWrite).toLocaleString('en'));
  expect(await figure('Tokens out')).toBe(String(output));
  expect(await figure('Model calls')).toBe('5, 1 failed');
  expect(await trace.getByRole('img').getAttribute('aria-label')).toContain('From 9,003 to 9,583 tokens in 3 requests');
});

test('the keyboard leads to a cache miss, and to its request as it was sent', async () => {
  const { trace } = tab();
  await trace.getByTitle('Show the cache misses').press('Enter');
  await expect.poll(() => trace.getByRole('treeitem').count()).toBe(2);
  await trace.getByRole('tree').focus();
  await press('Home', 'ArrowRight');
  await trace.getByRole('region', { name: 'Details' }).getByText('the server or a gateway dropped').waitFor();
  expect(await violationsIn(await frame())).toEqual([]);

  await press('Tab', 'Tab', 'Tab', 'Tab', 'Enter');
  await window.tab('as-sent.json').waitFor();
  const { body } = wire.exchanges.find(({ answer }) => answer.includes('"cache_creation_input_tokens":9500'));
  const copied = async () => {
    await press('ControlOrMeta+a', 'ControlOrMeta+c');
    return window.page.evaluate(() => navigator.clipboard.readText());
  };
  await expect.poll(copied).toBe(body);
  await window.runCommand('View: Close Editor');
});

test('the palette opens a conversation from the history, whose audit is filtered and exported', async () => {
  const { trace } = tab();
  await window.reset();
  await window.runCommand('Reins: Show Trace');
  await row(/Bash.*rejected/).click();
  await window.updateSettings({ 'workbench.colorTheme': 'Default Light Modern' });
  await trace.locator('body.vscode-light').waitFor();
  expect(await violationsIn(await frame(), COLOUR_RULES)).toEqual([]);

  await trace.getByRole('tab', { name: 'Timeline' }).press('ArrowRight');
  await trace.getByRole('cell', { name: 'rejected' }).waitFor();
  expect(await violationsIn(await frame())).toEqual([]);
  await trace.getByRole('combobox', { name: 'Kind' }).selectOption('Your answer');
  await trace.getByRole('button', { name: 'Export CSV' }).click();
  const name = window.page.locator('.quick-input-widget input');
  await expect.poll(() => name.inputValue()).toContain('reins-audit-');
  const file = await name.inputValue();
  expect(dirname(file)).toBe(window.home);
  // The dialog drops keys while it reads the folder.
  await expect.poll(async () => (await name.isVisible()) && press('Enter')).toBe(false);
  await expect
    .poll(() => fs.existsSync(file) && fs.readFileSync(file, 'utf8').split('\r\n').slice(1))
    .toEqual([expect.stringContaining('"answer","Bash","touch =1+1","rejected","person"'), '']);
});
