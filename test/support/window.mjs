// One real editor for the tests of a file, on a copy of the example, with the strict server as its model.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, afterEach, beforeAll, beforeEach, expect } from 'vitest';
import { copyExample, scratchFolder } from '../../scripts/lib/example.mjs';
import { API_KEY, startApi } from './api-server.mjs';
import { chatControls } from './chat-controls.mjs';
import { launchEditor } from './editor.mjs';

/**
 * Returns an object that is filled in before the first test. Each test starts with a new chat, no open editor and
 * the example's files as they were; other files stay.
 * `prepare(window)` runs before the editor starts, and may return options for `launchEditor`.
 */
export function sharedWindow({ prepare, api: apiOptions, newChat = true } = {}) {
  const window = {
    path: (name) => join(window.folder, name),
    text: (name) => (fs.existsSync(window.path(name)) ? fs.readFileSync(window.path(name), 'utf8') : null),
    put(name, content) {
      fs.mkdirSync(dirname(window.path(name)), { recursive: true });
      fs.writeFileSync(window.path(name), content);
    },
    /** Sends a message that the model answers with these steps. */
    ask(steps, text = 'Please do the task.') {
      window.api.play(steps);
      return window.send(text);
    },
    /** The text on screen in the editor that has the focus. */
    async activeText() {
      const lines = window.page.locator('.editor-group-container.active .editor-instance .view-lines').last();
      return (await lines.innerText()).replaceAll('\u00A0', ' ');
    },
  };
  let editor;

  beforeAll(async () => {
    window.parent = scratchFolder();
    window.folder = copyExample(window.parent);
    window.api = await startApi(apiOptions);
    const env = { ANTHROPIC_BASE_URL: window.api.url, ANTHROPIC_API_KEY: API_KEY };
    const { env: more, ...options } = (await prepare?.(window)) ?? {};
    editor = await launchEditor({ folder: window.folder, env: { ...env, ...more }, ...options });
    Object.assign(window, editor, chatControls(editor));
    if (!options.workspaceTrust) await editor.openChat();
  });

  let first = true;
  beforeEach(async () => {
    if (first || !newChat) return void (first = false);
    await window.reset();
    await window.chat.locator('.row').first().waitFor({ state: 'detached' });
    copyExample(window.parent);
    window.api.reset();
  });

  afterEach(async ({ task }) => {
    if (task.result?.state === 'fail')
      await window.page.screenshot({ path: `.cache/failures/${task.name.replaceAll(/\W+/g, '-')}.png` });
    expect(window.api.problems).toEqual([]);
  });

  afterAll(async () => {
    await editor?.close();
    await window.api?.close();
    fs.rmSync(window.parent, { recursive: true, force: true, maxRetries: 5 });
  });
  return window;
}
