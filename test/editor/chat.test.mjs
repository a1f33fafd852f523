import fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import { describe, expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { ACCOUNT_FILE } from '../support/bank-account.mjs';
import { sharedWindow } from '../support/window.mjs';
import { COLOUR_RULES, violationsIn } from '../webview/axe.mjs';
import { PNG } from '../webview/fixtures.mjs';
import { launchPanels } from '../webview/panel-page.mjs';
import { STATES } from '../webview/states.mjs';
import { readThemes } from '../webview/themes.mjs';
import { transfer } from '../webview/transfer.mjs';

const window = sharedWindow();

const DONE = { say: 'That is all.' };
const bash = (command) => call('Bash', { command });
const read = (file_path) => call('Read', { file_path });
const box = (name) => window.chat.getByRole('textbox', { name, exact: true });
const chips = () => window.chat.locator('.composer .chip').allInnerTexts();
const status = (name) => window.page.locator('.part.statusbar').getByRole('button', { name });
const lastMessage = () => JSON.stringify(window.api.requests.at(-1).messages.at(-1));
const turnsEnded = (count) => expect.poll(() => window.chat.locator('.row-turn').count()).toBe(count);
const panelFrame = async () => (await window.chat.locator('body').elementHandle()).ownerFrame();
async function press(...keys) {
  for (const key of keys) await window.page.keyboard.press(key);
}

/** Asks for a first reply that stays unfinished until the function that this returns is called. */
async function hold(first, ...rest) {
  let release;
  await window.ask([{ ...first, hold: new Promise((resolve) => (release = resolve)) }, ...rest]);
  await expect.poll(() => window.api.requests).toHaveLength(1);
  return release;
}

async function reloadPanel() {
  const frame = await panelFrame();
  await window.runCommand('Developer: Reload Webviews');
  await expect.poll(() => frame.isDetached()).toBe(true);
}

describe('composer', () => {
  // First, while no other test's files come and go in the Explorer.
  test('the Explorer and the terminal add to the chat', async () => {
    await window.runCommand('View: Show Explorer');
    await window.contextMenu(window.page.getByRole('treeitem', { name: 'src' }), 'Add to Reins Chat');
    await window.button('Remove src').click();
    await window.runCommand('Terminal: Create New Terminal');
    await window.contextMenu(window.page.locator('.xterm-screen').last(), 'Add Last Command to Reins Chat');
    await window.button('Remove Terminal output').click();
  });

  test('the model gets the mentioned lines, the dropped file, the image and the paste, also after a reload', async () => {
    await window.composer.fill('See @accjs:16-17');
    await window.chat.getByRole('option', { name: /^account\.js/ }).click();
    await transfer(window.composer, 'drop', {
      texts: { 'text/uri-list': [pathToFileURL(window.path('package.json')).href] },
    });
    await expect.poll(chips).toHaveLength(2);
    await transfer(window.composer, 'paste', { texts: { 'text/plain': ['a line of the log\n', 50] } });
    await transfer(window.composer, 'paste', { files: [{ name: 'shot.png', type: 'image/png', base64: PNG }] });
    await expect.poll(chips).toHaveLength(4);
    await reloadPanel();
    await expect.poll(chips).toEqual(['account.js:16-17', 'package.json', 'Pasted 50 lines', 'shot.png']);

    window.api.play([DONE]);
    await window.composer.press('Enter');
    await turnsEnded(1);
    expect(lastMessage()).toMatch(
      /Insufficient funds.*node --test.*a line of the log.*"type":"image".*See @account.js/,
    );
    expect(lastMessage()).not.toContain('recipient');
    await press('ArrowUp');
    expect(await window.composer.inputValue()).toBe('See @account.js');
    await window.composer.clear();
  });

  test('the open file goes along until it is switched off, and so does the output of a ! command', async () => {
    await window.openFile('package.json');
    await expect.poll(chips).toEqual(['package.json']);
    await window.send('!echo answer $((6 * 7))');
    await window.shown('answer 42');
    await window.ask([DONE]);
    await turnsEnded(1);
    expect(lastMessage()).toMatch(/answer 42/);
    expect(lastMessage()).toMatch(/package\.json/);

    await window.button('Stop Sharing the Open File').click();
    await window.button('Share the Open File').waitFor();
    await window.ask([DONE]);
    await turnsEnded(2);
    expect(lastMessage()).not.toContain('package.json');
    await window.button('Share the Open File').click();
    await expect.poll(chips).toEqual(['package.json']);
  });

  test('queued messages are edited, removed or sent into the running turn', async () => {
    const release = await hold({ calls: [read(ACCOUNT_FILE)] }, { say: 'First turn.' }, DONE);
    for (const text of ['Afterwards', 'Never', 'At once']) await window.send(text);
    const queued = (text) =>
      window.chat.getByRole('list', { name: 'Queue' }).getByRole('listitem').filter({ hasText: text });
    await window.button('Remove from queue', queued('Never')).click();
    await window.button('Send Now', queued('At once')).click();
    await window.button('Edit in queue', queued('Afterwards')).click();
    await press('!', 'Enter');
    await queued('Afterwards!').waitFor();
    release();
    await window.shown(DONE.say);
    const told = window.api.requests.map(({ messages }) =>
      JSON.stringify(messages.at(-1)).match(/Afterwards!?|Never\b|At once/g),
    );
    expect(told.slice(1)).toEqual([['At once'], ['Afterwards!']]);
  });
});

describe('conversation', () => {
  test('reads fold, output is live, an edit grows, and find reaches folded text', async () => {
    const waits = `printf '\\033[31mred\\033[0m\\n'; until [ -e go ]; do sleep 0.05; done; exit 3`;
    const writes = {
      calls: [call('Write', { file_path: 'new.txt', content: `${'two\n'.repeat(20)}three` })],
      cutAt: 'three',
      fault: 'stall',
    };
    await window.ask([{ calls: [read(ACCOUNT_FILE), call('Grep', { pattern: 'deposit' }), bash(waits)] }, writes]);
    await window.button('Explored 1 file, 1 search').waitFor();
    await window.chat.locator('.ansi.ink', { hasText: 'red' }).waitFor();
    window.put('go', '');
    await window.chat.locator('.tool.failed', { hasText: /exit 3[\d.]+ s/ }).waitFor();
    await window.chat.locator('.growing .added', { hasText: 'two' }).first().waitFor();
    await window.button('Stop').click();

    await press('Control+f');
    await box('Find').fill('insufficient FUNDS');
    await window.shown('1 of 1');
    await window.chat.locator('.output', { hasText: 'Insufficient funds' }).waitFor();
    await press('Escape');
  });

  test('a turn ends with its changes and cost, code is inserted, and an edited message starts over', async () => {
    await window.button('Mode: Ask first').click();
    await press('ArrowDown', 'Enter');
    await window.button('Mode: Edit freely').waitFor();
    await window.ask([
      { calls: [call('Write', { file_path: 'notes.txt', content: 'Hello' })] },
      { say: '```\nSNIPPET\n```' },
    ]);
    await window.chat.getByRole('button', { name: /^Turn: 1 file changed · [\d.]+ s · \$0\.\d+$/ }).waitFor();
    await window.button('Undo Turn').click();
    await expect.poll(() => window.text('notes.txt')).toBeNull();
    await window.button('Take Back').click();
    await window.button('Keep All').waitFor();
    expect(await violationsIn(await panelFrame())).toEqual([]);

    await window.openFile('package.json');
    await window.button('Insert at Cursor').click();
    await expect.poll(window.activeText).toContain('SNIPPET');

    window.api.play([{ ...DONE, rewrites: true }]);
    await window.button('Edit Message').click();
    await window.card('Edit and resend').getByText('Delete').waitFor();
    await box('New text').fill('Do nothing.');
    await press('Enter');
    await window.shown(DONE.say);
    expect(window.text('notes.txt')).toBeNull();
    expect(window.api.history()).not.toContain('SNIPPET');
  });

  test('conversations get titles, are listed with their state, and run side by side', async () => {
    await window.ask([DONE], 'Explain, at length and with examples, how this small project works.');
    await expect.poll(() => window.api.titleRequests).toHaveLength(1);
    await window.send('/clear');
    await window.chat.getByText('What shall we work on?').waitFor();
    await window.ask([{ calls: [bash('touch second')] }], 'The second');
    await window.card('Run command').waitFor();
    await window.send('/resume');
    await window.card('The second').getByText('Waiting').waitFor();
    await window.button('Open in a Tab', window.card(window.api.title)).click();
    await window.tab(window.api.title).waitFor();
    const inTab = window.page
      .frameLocator('iframe.webview.ready:not([src*="purpose=webviewView"])')
      .frameLocator('#active-frame');
    await inTab.getByText(DONE.say).waitFor();
    await window.tab(window.api.title).click({ button: 'middle' });
    await window.tab(window.api.title).waitFor({ state: 'detached' });
    await window.button('Back to Chat').click();
    await window.card('Run command').waitFor();
  });
});

describe('attention', () => {
  test('out of sight, a question shows as a badge, in the status bar and as a notification', async () => {
    const release = await hold({ calls: [bash('touch made')] }, DONE);
    await status('Reins is working').waitFor();
    await window.runCommand('View: Show Explorer');
    release();
    await status('Reins needs you').waitFor();
    const icon = window.page.locator('.activitybar').getByRole('tab', { name: 'Reins' });
    await expect.poll(() => icon.locator('.badge').innerText()).toBe('1');
    await window.notification('Reins needs you').getByRole('button', { name: 'Show' }).click();
    await window.answer('Run command', 'Accept');
    await window.shown(DONE.say);
    await status(/Reins/).first().waitFor({ state: 'hidden' });
  });

  test('a conversation that waits out of sight still asks after a reload', async () => {
    await window.ask([{ calls: [bash('touch later')] }, DONE]);
    await window.card('Run command').waitFor();
    await window.send('/clear');
    await window.chat.getByText('What shall we work on?').waitFor();
    await window.reload();
    await status('Reins needs you').click();
    await window.answer('Run command', 'Accept');
    await window.shown(DONE.say);
  });
});

describe('a dead or flooded panel', () => {
  test('a waiting card comes back with the panel, and Stop works without one', async () => {
    const kill = () => window.chat.owner().evaluate((frame) => frame.remove());
    await window.ask([{ calls: [bash('touch revived')] }, { say: 'Never ends', fault: 'stall' }]);
    await window.card('Run command').waitFor();
    await kill();
    await window.runCommand('Developer: Reload Webviews');
    await window.answer('Run command', 'Accept');
    await window.shown('Never ends');
    expect(fs.existsSync(window.path('revived'))).toBe(true);
    await kill();
    await status('Stop Reins').click();
    await status('Reins is working').waitFor({ state: 'hidden' });
    await window.runCommand('Developer: Reload Webviews');
    await window.shown('Stopped.');
  });

  test('in a long conversation a reply travels as deltas, and few rows are drawn', async () => {
    const blocks = Array.from({ length: 400 }, (_, index) => ({ type: 'text', text: `Paragraph ${index} of many.` }));
    await window.ask([{ blocks, ...DONE }]);
    await window.shown(DONE.say);
    const frame = await panelFrame();
    await frame.evaluate(() => {
      globalThis.received = '';
      addEventListener('message', ({ data }) => (globalThis.received += JSON.stringify(data)));
    });
    await window.ask([{ say: `${'word '.repeat(100)}end.` }]);
    await window.shown('word end.');
    expect(await frame.evaluate(() => globalThis.received)).not.toContain('Paragraph');
    expect(await window.chat.locator('.row').count()).toBeLessThan(80);
  });

  test('a subagent’s many calls are one row', async () => {
    const task = call('Agent', { description: 'Look around', prompt: 'Look at everything.' });
    const looks = Array.from({ length: 12 }, (_, index) => call('Glob', { pattern: `*${index}` }));
    await window.ask([{ calls: [task] }, { calls: looks }, { say: 'Nothing there.' }, DONE]);
    await window.shown(DONE.say);
    expect(await window.chat.locator('.row-tool, .row-run').allInnerTexts()).toEqual([
      expect.stringMatching(/Look around.*12 calls/s),
    ]);
  });
});

describe('for everyone', () => {
  test('Enter that picks a candidate does nothing else, in any box', async () => {
    const input = await window.page.context().newCDPSession(window.page);
    await window.ask([{ calls: [bash('touch never')] }, DONE]);
    await window.card('Run command').waitFor();
    for (const name of ['Message', 'Note for Reins']) {
      await box(name).click();
      await input.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
      await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter' });
      await input.send('Input.insertText', { text: '日本' });
      expect(await box(name).inputValue()).toBe('日本');
    }
    await press('Enter');
    await window.shown(DONE.say);
    expect(window.api.results()[0].text).toContain('日本');
    await window.composer.clear();
  });

  test('no shortcut takes a letter that is typed with AltGr', () => {
    const { keybindings } = JSON.parse(fs.readFileSync('package.json', 'utf8')).contributes;
    expect(keybindings.filter(({ key, win = key }) => /ctrl/.test(win) && /alt/.test(win))).toEqual([]);
  });

  test('a command is asked for and approved by keyboard alone, and a screen reader is told', async () => {
    await window.updateSettings({ 'editor.accessibilitySupport': 'on', 'reins.fontSize': 17 });
    const focused = () => window.chat.locator(':focus').evaluate((it) => it.ariaLabel ?? it.textContent);
    window.api.play([{ calls: [bash('touch typed')] }, { say: 'זה הכול.' }]);
    await window.runCommand('Reins: Focus Chat');
    await expect.poll(focused).toBe('Message');
    await press('G', 'o', 'Enter');
    await window.chat.locator('[aria-live]', { hasText: 'Reins asks to run touch typed' }).waitFor();
    expect(await window.chat.locator('body').evaluate((body) => getComputedStyle(body).fontSize)).toBe('17px');
    await window.button('Accept').click({ trial: true });
    for (let left = 12; left > 0 && (await focused()) !== 'Accept'; left--) await press('Shift+Tab');
    await press('Enter');
    await window.chat.locator('[aria-live]', { hasText: 'Reins is done. זה הכול.' }).waitFor();
    await window.chat.locator('.markdown p:dir(rtl)').waitFor();
    expect(await focused()).toBe('Message');
    await window.updateSettings({ 'editor.accessibilitySupport': 'off', 'reins.fontSize': 0 });
  });

  test('Doctor is completed from the composer, and the walkthrough opens', async () => {
    await window.composer.fill('/doc');
    await window.chat.getByRole('option', { name: '/doctor' }).waitFor();
    await press('Enter');
    for (const name of ['Key and server', 'Git', 'Ripgrep', 'Settings'])
      await window.card(name).getByRole('img', { name: 'OK' }).waitFor();
    await window.card('Sandbox').waitFor();
    await press('Escape');
    await window.composer.waitFor();
    await window.runCommand('Welcome: Open Walkthrough');
    await window.page.locator('.quick-input-list').getByText('Get Started with Reins').click();
    await window.page.locator('.getting-started-step', { hasText: 'Connect a model' }).waitFor();
  });
});

test('bad input stays inert, is spelled out or is refused', async () => {
  const say = `<img src=x onerror="document.body.remove()"> [one](command:reins.newChat) [two](javascript:void(0)) ![far](${window.api.url}/a.png)`;
  await window.ask([{ say, calls: [bash('touch a\u202Eb')] }]);
  await window.card('Run command').getByText('U+202E').waitFor();
  expect(await window.chat.locator('#root :is(img, [href])').count()).toBe(0);
  expect(await window.chat.locator('.markdown').getByRole('link').allInnerTexts()).toEqual(['[far]']);
  await transfer(window.composer, 'paste', { texts: { 'text/plain': ['x', 10_000_000] } });
  await window.shown('10,000,000 characters');
  await transfer(window.composer, 'paste', {
    files: [{ name: 'broken.png', type: 'image/png', base64: PNG.slice(0, 24) }],
  });
  await window.shown('broken.png is not a readable image.');
  expect(await chips()).toEqual([]);
  await window.button('Dismiss').click();
});

test('axe-core finds nothing in any main state, in the editor’s light, dark and high-contrast themes', async () => {
  const themes = await readThemes(window);
  const panels = await launchPanels();
  try {
    const panel = await panels.open({ theme: themes.dark });
    const found = [];
    for (const [state, enter] of Object.entries(STATES)) {
      await panel.restart();
      await enter(panel);
      for (const [name, theme] of Object.entries(themes)) {
        await panel.wear(theme);
        // A theme changes nothing but colours, so the other rules run in one.
        found.push(
          ...(await violationsIn(panel.page, name === 'dark' ? undefined : COLOUR_RULES)).map(
            (each) => `${state}, ${name}: ${each}`,
          ),
        );
      }
    }
    expect([...found, ...panel.faults]).toEqual([]);
  } finally {
    await panels.close();
  }
});
