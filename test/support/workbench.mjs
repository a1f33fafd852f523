import path from 'node:path';

/** A window takes about 10 s on two idle cores, and 50 s on two busy ones. */
export const START_TIMEOUT = 120_000;

const RESET_KEY = 'Control+Alt+F9';
/** Screencast mode adds an element to the page and takes no focus, so a flash of it shows that the rest has run. */
const FLASH = ['workbench.action.toggleScreencastMode', 'workbench.action.toggleScreencastMode'];
const RESET = [
  'workbench.action.closeQuickOpen',
  'workbench.action.files.saveFiles',
  'workbench.action.closeAllGroups',
  'reins.stop',
  'workbench.action.closePanel',
  'notifications.clearAll',
  'reins.newChat',
];
export const KEYBINDINGS = [{ key: 'ctrl+alt+f9', command: 'runCommands', args: { commands: [...RESET, ...FLASH] } }];

/** Repeats `act` until `done` shows, for controls that drop input while they are still opening. */
async function repeatUntil(act, done) {
  const deadline = Date.now() + START_TIMEOUT / 2;
  for (;;) {
    try {
      await act();
      return await done({ timeout: 2000 });
    } catch (error) {
      if (error.name !== 'TimeoutError' || Date.now() > deadline) throw error;
    }
  }
}

/** What a person can see and do in the editor's window. */
export function workbench(page) {
  const chat = page
    .frameLocator('iframe.webview.ready[src*="extensionId=reins.reins&"]')
    .frameLocator('iframe#active-frame');
  const tab = (name) => page.locator('.tabs-container .tab', { hasText: name });

  const activationFailure = new Promise((_, reject) => {
    page.on('console', (message) => {
      if (message.text().includes("Activating extension 'reins.reins' failed")) reject(new Error(message.text()));
    });
  });
  activationFailure.catch(() => undefined); // openChat reports it

  async function quickPick(text, label) {
    const input = page.locator('.quick-input-widget input');
    const row = page.locator('.quick-input-list .monaco-list-row').filter({ hasText: label }).first();
    await repeatUntil(
      async () => {
        await page.keyboard.press('F1');
        await input.fill(text, { timeout: 2000 });
      },
      (limit) => row.waitFor(limit),
    );
    await row.click();
  }

  return {
    /** The document inside the Reins view. It stays valid across reloads. */
    chat,

    /** Shows the Reins view and returns `chat` once it has loaded. */
    async openChat() {
      const icon = page.locator('.activitybar').getByRole('tab', { name: 'Reins' });
      await icon.waitFor({ timeout: START_TIMEOUT });
      if ((await icon.getAttribute('aria-selected')) !== 'true') await icon.click(); // a second click would hide it
      await Promise.race([chat.locator('body').waitFor({ timeout: START_TIMEOUT }), activationFailure]);
      return chat;
    },

    /** Stops the agent, saves and closes every editor, and starts a new chat. One key is faster than the palette. */
    async reset() {
      // A dialog that a failed test left would fail every later one.
      if (await page.locator('.monaco-dialog-box').count()) await page.keyboard.press('Escape');
      await page.evaluate(() => {
        globalThis.flashed = false;
        const observer = new MutationObserver((changes) => {
          if (!changes.some(({ addedNodes }) => addedNodes[0]?.className === 'screencast-mouse')) return;
          globalThis.flashed = true;
          observer.disconnect();
        });
        observer.observe(document.querySelector('.monaco-workbench'), { childList: true });
        document.querySelector('.part.statusbar').focus(); // a terminal would take the key
      });
      await page.keyboard.press(RESET_KEY);
      await page.waitForFunction(() => globalThis.flashed);
    },

    /** Drags the side bar's edge until it is `width` pixels wide. */
    async resizeSideBar(width) {
      const bar = await page.locator('.part.sidebar').boundingBox();
      const y = bar.y + bar.height / 2;
      await page.mouse.move(bar.x + bar.width, y);
      await page.mouse.down();
      await page.mouse.move(bar.x + width, y, { steps: 4 });
      await page.mouse.up();
    },

    /** Answers the dialog that `workspaceTrust: true` brings up for a new folder. */
    answerTrust: (trusted) =>
      page.getByRole('button', { name: trusted ? /^Yes, I trust/ : /^No, I don't/ }).click({ timeout: START_TIMEOUT }),

    runCommand: (title) => quickPick(`>${title}`, title),

    /** Ctrl+K, then `key`. */
    async chord(key) {
      await page.keyboard.press('ControlOrMeta+k');
      await page.keyboard.press(key);
    },

    async openFile(file) {
      await quickPick(file, path.basename(file));
      await tab(path.basename(file)).and(page.locator('.active')).first().waitFor();
    },

    async contextMenu(target, item) {
      await target.click({ button: 'right' });
      const entry = page.getByRole('menuitem', { name: item });
      await entry.waitFor();
      await repeatUntil(
        () => entry.click({ delay: 150, timeout: 2000 }),
        (limit) => entry.waitFor({ state: 'hidden', ...limit }),
      );
    },

    tab,
    /** One syntax token. Only the lines on screen are in the page. */
    token: (text) => page.locator('.editor-instance .view-line').getByText(text, { exact: true }).first(),
    /** The lenses with exactly this label, so "Accept" does not match "Accept All". */
    codeLens: (label) =>
      page.locator('.codelens-decoration a:visible', {
        hasText: new RegExp(`^\\s*${label.replace(/ /g, '\\s')}\\s*$`),
      }),
    titleButton: (name) => page.locator('.editor-actions').getByRole('button', { name }),
    notification: (text) => page.locator('.notification-list-item', { hasText: text }),
  };
}
