// Drives the packaged extension in a real VS Code (code-server) with Playwright.
//
//   const editor = await launchEditor({ folder, env: { ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY } });
//   const chat = await editor.openChat();
//   await chat.getByRole('button', { name: 'Accept' }).click();
//   await editor.close();
//
// A start takes ten seconds or more, so the tests of a file share one editor.
import fs from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/chromium.mjs';
import { startCodeServer } from '../../scripts/lib/code-server.mjs';
import { scratchFolder } from '../../scripts/lib/example.mjs';
import { QUIET_SETTINGS, writeSettings } from '../../scripts/lib/profile.mjs';
import { vsixFile } from '../../scripts/lib/vsix.mjs';
import { KEYBINDINGS, START_TIMEOUT, workbench } from './workbench.mjs';

const SETTINGS = {
  ...QUIET_SETTINGS,
  'files.autoSave': 'off', // code-server's default is afterDelay, the desktop's is off
  'editor.cursorBlinking': 'solid',
  'editor.minimap.enabled': false,
  'extensions.autoCheckUpdates': false,
  'git.openRepositoryInParentFolders': 'never',
  'typescript.disableAutomaticTypeAcquisition': true,
  'workbench.reduceMotion': 'on',
  'workbench.colorTheme': 'Default Dark Modern',
};

async function launchBrowser() {
  return chromium.launch({
    executablePath: await findChromium(),
    args: ['background-networking', 'component-update', 'sync', 'quic', 'gpu'].map((name) => `--disable-${name}`),
  });
}

/**
 * @param {object} [options]
 * @param {string} [options.folder] the folder to open
 * @param {string[]} [options.folders] the roots of a multi-root workspace; with neither, the window is empty
 * @param {object} [options.settings] user settings
 * @param {object} [options.env] variables for the extension host, which inherits only PATH
 * @param {boolean} [options.workspaceTrust] leave workspace trust on, so a new folder starts untrusted
 * @param {object} [options.browser] Playwright context options, such as `viewport` and `deviceScaleFactor`
 * @param {string} [options.vsix] the package to install, by default `reins.vsix`
 */
export async function launchEditor(options = {}) {
  const home = scratchFolder();
  const profile = path.join(home, 'profile');
  let settings = { ...SETTINGS, ...options.settings };
  function save(extra) {
    writeSettings(profile, settings);
    // code-server does not notice a change to the user's file, but it watches the machine's, which ranks above it.
    writeSettings(profile, { ...settings, ...extra }, 'Machine');
  }
  save();
  fs.writeFileSync(path.join(profile, 'User/keybindings.json'), JSON.stringify(KEYBINDINGS));

  const launching = launchBrowser();
  launching.catch(() => undefined); // awaited below, after the server has started
  let server, page;
  const visit = (go) =>
    go().then(() => page.locator('.monaco-workbench .part.statusbar').waitFor({ timeout: START_TIMEOUT }));

  /** Replaces what the window shows. Takes `folder`, `folders` or neither. */
  function open({ folder, folders } = {}) {
    let query = folder ? { folder } : { ew: 'true' };
    if (folders) {
      query = { workspace: path.join(fs.mkdtempSync(path.join(home, 'roots-')), 'test.code-workspace') };
      fs.writeFileSync(query.workspace, JSON.stringify({ folders: folders.map((each) => ({ path: each })) }));
    }
    return visit(() => page.goto(`${server.url}?${new URLSearchParams(query)}`));
  }

  async function close() {
    await launching.then(
      (browser) => browser.close(),
      () => undefined,
    );
    await server?.stop();
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }

  try {
    server = await startCodeServer({
      profile,
      vsix: options.vsix ?? vsixFile,
      env: { PATH: process.env.PATH, HOME: home, EXTENSIONS_GALLERY: '{}', REINS_MANAGED_FOLDER: home, ...options.env },
      flags: ['--auth', 'none', ...(options.workspaceTrust ? [] : ['--disable-workspace-trust'])],
    });
    const browser = await launching;
    page = await browser.newPage({ viewport: { width: 1400, height: 850 }, ...options.browser });
    page.setDefaultNavigationTimeout(START_TIMEOUT);
    page.on('dialog', (dialog) => dialog.accept()); // "Leave site?", when a file is unsaved
    await open(options);
  } catch (error) {
    await close();
    throw error;
  }

  const controls = workbench(page);
  return {
    ...controls,
    page,
    home,
    open,
    close,
    serverLog: server.log,

    /** The editor's own Reload Window, which ends the extension host and starts a new one. */
    reload: () =>
      visit(() => Promise.all([page.waitForEvent('load'), controls.runCommand('Developer: Reload Window')])),

    /** Merges settings and resolves once the window has read them. Those of `application` scope need a reload. */
    async updateSettings(changes) {
      // The title is written in the same save and is visible, so it shows when the others have arrived.
      const mark = `settings ${crypto.randomUUID()}`;
      settings = { ...settings, ...changes };
      save({ 'window.title': mark });
      await page.waitForFunction((title) => document.title.includes(title), mark);
      save();
      await page.waitForFunction((title) => !document.title.includes(title), mark);
    },
  };
}
