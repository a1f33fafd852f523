// Takes the pictures in docs/images from the packaged extension in a real editor, with a scripted model. Then it draws
// each main state of the panel, in that editor's themes and at two widths, into .cache/screenshots.
import fs from 'node:fs';
import { join } from 'node:path';
import { API_KEY, startApi } from '../test/support/api-server.mjs';
import { FIX_PROMPT, FIX_STEPS } from '../test/support/bank-account.mjs';
import { chatControls } from '../test/support/chat-controls.mjs';
import { launchEditor } from '../test/support/editor.mjs';
import { launchPanels } from '../test/webview/panel-page.mjs';
import { STATES } from '../test/webview/states.mjs';
import { readThemes } from '../test/webview/themes.mjs';
import { copyExample, scratchFolder } from './lib/example.mjs';
import { root } from './lib/run.mjs';

const WIDTHS = [300, 600];
const STATES_FOLDER = join(root, '.cache/screenshots');

async function shootTheFix(editor, api) {
  const { page, chat } = editor;
  const { send, answer, shown, button } = chatControls(editor);
  const save = async (name) => {
    await page.mouse.move(1000, 800);
    await editor.token('isSafeInteger').waitFor({ timeout: 60_000 }); // a token of its own once the last lines are coloured
    await page.locator('.statusbar').getByText('Analyzing').waitFor({ state: 'hidden', timeout: 60_000 });
    await page.screenshot({ path: join(root, 'docs/images', `${name}.png`) });
  };
  await editor.resizeSideBar(460);
  api.play(FIX_STEPS);
  await send(FIX_PROMPT);
  await answer('Run command', 'Accept');
  await editor.codeLens('Accept').nth(1).waitFor();
  await save('review');
  await editor.codeLens('Accept All').click();
  await answer('Run command', 'Accept');
  await shown('All five tests pass');
  await chat.getByText('account.js:16').click();
  await button('Bash npm test').last().click();
  await chat.locator('.scroller').evaluate((list) => list.scrollBy(0, list.scrollHeight));
  await save('fixed');
}

async function shootStates(themes) {
  fs.rmSync(STATES_FOLDER, { recursive: true, force: true });
  const panels = await launchPanels();
  for (const width of WIDTHS) {
    const panel = await panels.open({ theme: themes.dark, viewport: { width, height: 720 } });
    for (const [state, enter] of Object.entries(STATES)) {
      await panel.restart();
      await enter(panel);
      for (const [name, theme] of Object.entries(themes)) {
        await panel.wear(theme);
        await panel.page.screenshot({ path: join(STATES_FOLDER, `${name}-${width}`, `${state}.png`) });
      }
    }
  }
  await panels.close();
}

const parent = scratchFolder();
const api = await startApi();
const editor = await launchEditor({
  folder: copyExample(parent),
  env: { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY },
  browser: { viewport: { width: 1280, height: 900 } },
});
let themes;
try {
  await editor.openChat();
  await shootTheFix(editor, api);
  themes = await readThemes(editor);
} finally {
  await editor.close();
  await api.close();
  fs.rmSync(parent, { recursive: true, force: true });
}
await shootStates(themes);
console.log(`Wrote docs/images and ${STATES_FOLDER}`);
