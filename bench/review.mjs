// Times the inline review of a large file in a real editor, with the packaged extension.
//
//   npm run package && node bench/review.mjs [LINES...]
//
// Every fortieth line changes. The clock for opening starts when the model's reply ends. A small file goes first, as a
// baseline that also loads the editor's own code.
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder } from '../scripts/lib/example.mjs';
import { API_KEY, call, startApi } from '../test/support/api-server.mjs';
import { chatControls } from '../test/support/chat-controls.mjs';
import { launchEditor } from '../test/support/editor.mjs';

const LINES_PER_HUNK = 40;
const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [80, 80, 20_000, 200_000];

function lineOf(index) {
  if (index % LINES_PER_HUNK === 5) return `  return oldName(value, ${index});`;
  return [`function step${index}(value) {`, `  log(value + ${index});`, '}', ''][index % 4];
}

async function until(holds) {
  while (!(await holds())) await sleep(10);
}

const folder = scratchFolder();
const api = await startApi();
const editor = await launchEditor({ folder, env: { ANTHROPIC_BASE_URL: api.url, ANTHROPIC_API_KEY: API_KEY } });
const { send, shown } = chatControls(editor);
const onScreen = (selector, text, present = true) =>
  editor.page.waitForFunction(
    (wanted) =>
      [...document.querySelectorAll(wanted.selector)].some((each) => each.textContent.includes(wanted.text)) ===
      wanted.present,
    { selector, text, present },
  );

async function measure(lines) {
  const file = join(folder, `${crypto.randomUUID()}.js`);
  fs.writeFileSync(file, Array.from({ length: lines }, (_, index) => lineOf(index)).join('\n'));
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  const edit = call('Edit', { file_path: file, old_string: 'oldName', new_string: 'newName', replace_all: true });
  await editor.reset();
  api.reset();
  api.play([{ calls: [edit], hold }, { say: 'Finished.' }]);
  await send('Rename it.');
  await until(() => api.requests.length);
  await sleep(1000);

  console.log(`${lines} lines, ${lines / LINES_PER_HUNK} hunks`);
  let start = performance.now();
  const mark = (name) => console.log(`  ${name}: ${Math.round(performance.now() - start)} ms`);
  const click = async (label) => {
    await sleep(1000);
    await editor.codeLens(label).first().hover();
    start = performance.now();
    await editor.page.mouse.down();
    await editor.page.mouse.up();
  };
  release();
  await onScreen('.view-line', 'newName');
  await editor.page.waitForFunction(() => document.querySelector('.view-overlays [class*=TextEditorDecorationType]'));
  mark('open');
  await onScreen('.codelens-decoration', 'Comment');
  mark('lenses');
  await click('Accept');
  await onScreen('.view-line', 'oldName(value,\u00A05)', false);
  mark('accept one');
  await click('Accept All');
  await shown('Finished.');
  mark('accept all');
  if (fs.readFileSync(file, 'utf8').includes('oldName')) throw new Error('Not every hunk was written.');
}

try {
  await editor.openChat();
  for (const lines of sizes) await measure(lines);
} finally {
  await editor.close();
  await api.close();
  fs.rmSync(folder, { recursive: true, force: true });
}
