// The tests follow one person through their first minutes, so each starts where the last one ended.
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { API_KEY, startApi } from '../support/api-server.mjs';
import { sharedWindow } from '../support/window.mjs';

const window = sharedWindow({
  newChat: false,
  api: { models: [{ id: 'claude-opus-5-6', display_name: 'Claude Opus 5.6' }] },
  prepare: () => ({ folder: undefined, env: { ANTHROPIC_API_KEY: undefined, ANTHROPIC_BASE_URL: undefined } }),
});

async function connect(address, key) {
  await window.chat.getByText('Own server', { exact: true }).click();
  await window.chat.getByRole('textbox', { name: 'Server address' }).fill(address);
  await window.chat.getByRole('textbox', { name: 'API key' }).fill(key);
  await window.button('Connect').click();
}

test('with no key, the welcome screen asks for one and says how use is billed', async () => {
  await window.shown('Welcome to Reins');
  expect(await window.chat.locator('body').innerText()).toMatch(/billed by the token.*subscription does not cover/s);
});

test('a server that cannot be reached is named, with the next step', async () => {
  const gone = await startApi();
  await gone.close();
  await connect(gone.url, API_KEY);
  await window.shown(`The connection to ${new URL(gone.url).host} failed`);
  await window.shown('Check the network and the server address.');
});

test('so is a wrong key', async () => {
  await connect(window.api.url, 'sk-ant-api03-wrong');
  await window.shown(/did not accept the API key.*Enter a valid key/);
});

test('with the right key and no folder, the next step is to open one', async () => {
  await connect(window.api.url, API_KEY);
  await window.shown('Open a folder to begin');
  await window.button('Open Folder').click();
  await window.page.locator('.quick-input-title', { hasText: 'Open Folder' }).waitFor();
});

test('in a folder, the key is still there, and the workspace cannot redirect it', async () => {
  const elsewhere = await startApi({ apiKey: null, fallback: { say: 'Hello from elsewhere.' } });
  const settings = JSON.stringify({ env: { ANTHROPIC_BASE_URL: elsewhere.url }, 'http.proxy': elsewhere.url });
  for (const folder of ['.vscode', '.reins', '.claude']) window.put(`${folder}/settings.json`, settings);
  try {
    await window.open({ folder: window.folder });
    await window.openChat();
    await window.ask([{ say: 'Hello from the right server.' }]);
    await window.shown('Hello from');
    expect([window.api.requests.length, elsewhere.requests.length]).toEqual([1, 0]);
  } finally {
    await elsewhere.close();
  }
  expect(() => execFileSync('grep', ['-rlF', API_KEY, window.home, window.folder])).toThrow(
    expect.objectContaining({ status: 1 }),
  );
});

test('a key that is refused later leads back to the welcome screen', async () => {
  await window.ask([{ http: 401, message: 'API key revoked' }], 'And now?');
  await window.shown(/API key revoked.*Enter a valid key/);
  await window.button('Set Up Connection').click();
  await window.shown('Welcome to Reins');
});
