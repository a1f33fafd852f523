// The built panel in Chromium, under the editor's content security policy, with the test playing the host.
import path from 'node:path';
import { build } from 'esbuild';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/lib/chromium.mjs';
import { STATE } from './fixtures.mjs';

const ORIGIN = 'http://localhost';
const POLICY = "default-src 'none'; script-src 'self'; style-src 'self'; font-src 'self'; img-src data:";
const pageIn = (theme) => `<!doctype html><html lang="en"><meta charset="utf-8"><title>Reins</title>
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="stylesheet" href="theme.css"><link rel="stylesheet" href="main.css">
<body class="${theme.classes}"><div id="root"></div><script type="module" src="main.js"></script>`;
const NO_THEME = { classes: '', css: ':root { --vscode-font-size: 13px; --vscode-font-family: sans-serif }' };

async function bundle() {
  const { outputFiles } = await build({
    entryPoints: [path.join(import.meta.dirname, '../../src/webview/main.tsx')],
    outdir: 'unwritten',
    write: false,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    jsx: 'automatic',
    loader: { '.ttf': 'file' },
  });
  return new Map(outputFiles.map((file) => [path.basename(file.path), Buffer.from(file.contents)]));
}

function standInForEditor() {
  if (location.search === '?fresh') sessionStorage.clear();
  window.posted = [];
  window.acquireVsCodeApi = () => ({
    postMessage: (message) => window.posted.push(message),
    getState: () => JSON.parse(sessionStorage.getItem('state')) ?? undefined,
    setState: (state) => sessionStorage.setItem('state', JSON.stringify(state)),
  });
}

export async function launchPanels() {
  const built = await bundle();
  const browser = await chromium.launch({
    executablePath: await findChromium(),
    args: ['background-networking', 'component-update', 'sync', 'quic', 'gpu'].map((name) => `--disable-${name}`),
  });

  /** A fresh panel that has said `ready`. `faults` collects errors, policy violations and requests for anything else. */
  async function open({ theme = NO_THEME, ...options } = {}) {
    const files = new Map([...built, ['index.html', pageIn(theme)], ['theme.css', theme.css]]);
    const page = await browser.newPage({ viewport: { width: 320, height: 700 }, ...options });
    const faults = [];
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    await page.route('**/*', (route) => {
      const url = new URL(route.request().url());
      const name = path.basename(url.pathname);
      if (url.origin !== ORIGIN || !files.has(name)) {
        faults.push(`requested ${url}`);
        return route.abort();
      }
      const contentType = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' }[path.extname(name)];
      return route.fulfill({ body: files.get(name), contentType });
    });
    await page.addInitScript(standInForEditor);
    await page.goto(`${ORIGIN}/index.html`);

    let serial = 0;
    const send = (message) =>
      page.evaluate((data) => void dispatchEvent(new MessageEvent('message', { data })), message);
    return {
      page,
      faults,
      send,
      /** Changes the theme, and leaves the panel as it is. */
      async wear({ css, classes }) {
        files.set('theme.css', css);
        await page.evaluate((names) => {
          document.body.className = names;
          const link = document.querySelector('link');
          link.href = `theme.css?${crypto.randomUUID()}`;
          return new Promise((resolve) => (link.onload = () => resolve()));
        }, classes);
      },
      /** Loads the panel afresh, which is quicker than a new page. */
      async restart() {
        await page.mouse.move(0, 0);
        await page.goto(`${ORIGIN}/index.html?fresh`);
        await page.evaluate(() => history.replaceState(null, '', 'index.html'));
      },
      button: (name) => page.getByRole('button', { name, exact: true }),
      box: (name) => page.getByRole('textbox', { name, exact: true }),
      reset: (rows = [], state = {}, earlier = 0) =>
        send({ type: 'reset', serial: ++serial, rows, earlier, state: { ...STATE, ...state } }),
      update: (patches, state) => send({ type: 'update', serial: ++serial, patches, state }),
      /** What the panel told the host since the last call, `ready` aside. */
      posted: () => page.evaluate(() => window.posted.splice(0).filter((message) => message.type !== 'ready')),
    };
  }

  return { open, close: () => browser.close() };
}
