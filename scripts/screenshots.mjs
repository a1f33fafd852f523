// Takes the README's picture from the packaged extension in a real editor, with a scripted model.
import fs from 'node:fs';
import { join } from 'node:path';
import { API_KEY, startApi } from '../test/support/api-server.mjs';
import { FIX_PROMPT, FIX_STEPS } from '../test/support/bank-account.mjs';
import { chatControls } from '../test/support/chat-controls.mjs';
import { launchEditor } from '../test/support/editor.mjs';
import { copyExample, scratchFolder } from './lib/example.mjs';
import { root } from './lib/run.mjs';

const parent = scratchFolder();
const api = await startApi();
const editor = await launchEditor({
  folder: copyExample(parent),
  env: { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY },
  browser: { viewport: { width: 1280, height: 860 } },
});
try {
  const { page } = editor;
  const { send, answer, shown } = chatControls(editor);
  const save = async (name) => {
    await page.mouse.move(1000, 800);
    await page.waitForTimeout(1500); // for syntax colours, which arrive without a signal
    await page.screenshot({ path: join(root, 'docs/images', `${name}.png`) });
  };
  await editor.openChat();
  await editor.resizeSideBar(440);
  api.play(FIX_STEPS);
  await send(FIX_PROMPT);
  await answer('Run command', 'Accept');
  await editor.codeLens('Accept').nth(1).waitFor();
  await save('review');
  await editor.codeLens('Accept All').click();
  await answer('Run command', 'Accept');
  await shown('All five tests pass');
  await editor.chat.getByText('account.js:16').click();
  await editor.chat
    .getByRole('button', { name: /npm test/ })
    .last()
    .click();
  await save('fixed');
} finally {
  await editor.close();
  await api.close();
  fs.rmSync(parent, { recursive: true, force: true });
}
