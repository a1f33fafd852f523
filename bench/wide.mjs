// Times each feature at its usual size and at ten times that, through the command line and the editor. Linux only.
//
//   npm run package && node bench/wide.mjs [--host cli|editor] [--only skills,turns] [--causes]
//
// The model answers at once, so a wait that a real model's thinking would hide is here in full. A turn is ten reads and a
// write, and is a checkpoint. In the editor, all but `files` are in one folder together. `block` is the longest that
// Reins then kept the extension host busy at the larger size, and --causes says with what. A round includes the test
// server's checks of the request, which take longer the longer the history is.
import fs from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { scratchFolder } from '../scripts/lib/example.mjs';
import { startApi } from '../test/support/api-server.mjs';
import { loadReins } from './in-process.mjs';
import { probedEditor } from './probed-editor.mjs';
import { put } from './support.mjs';
import { cliMeasures } from './wide-cli.mjs';
import { editorMeasures } from './wide-editor.mjs';
import { FIXTURES } from './wide-fixtures.mjs';

const { values } = parseArgs({
  options: { host: { type: 'string' }, only: { type: 'string' }, causes: { type: 'boolean' } },
});
const SCALES = [1, 10];
const base = scratchFolder();
const reins = loadReins(base);
const api = await startApi();
const rows = new Map();
const chosen = values.only?.split(',') ?? Object.keys(FIXTURES);

function note(host, fixture, name, ms, block) {
  const key = [host, fixture, name].join();
  const { figures = [] } = rows.get(key) ?? {};
  rows.set(key, { host, fixture, name, figures: [...figures, ms], block });
}

/** A folder with these fixtures. One with `files` takes long to make, so both hosts use it, each with its own home. */
async function placeWith(names, scale, userHome) {
  const place = { reins, userHome, root: join(base, `${names.join('-')}-${scale}`) };
  if (fs.existsSync(place.root)) return place;
  fs.mkdirSync(place.root);
  for (const name of names) await FIXTURES[name]?.fill(place, FIXTURES[name].usual * scale);
  return place;
}

async function inCli() {
  const measures = cliMeasures(api);
  for (const name of ['nothing', ...chosen]) {
    for (const scale of name in FIXTURES ? SCALES : [1]) {
      const place = await placeWith([name], scale, fs.mkdtempSync(join(base, 'home-')));
      for (const [measure, ms] of Object.entries(await measures[name](place))) note('CLI', name, measure, ms);
    }
  }
}

async function inEditor() {
  const editor = await probedEditor(api, { settings: { 'git.enabled': false } });
  try {
    put(editor.home, '.reins/settings.json', { permissions: { allow: ['Bash'] } });
    const measures = editorMeasures(editor, api, (...args) => note('Editor', ...args));
    const others = Object.keys(FIXTURES).filter((name) => name !== 'files');
    for (const scale of chosen.includes('files') ? SCALES : [])
      await measures.large((await placeWith(['files'], scale, editor.home)).root, FIXTURES.files.usual * scale);
    for (const scale of chosen.some((name) => others.includes(name)) ? SCALES : [])
      await measures.crowded((await placeWith(others, scale, editor.home)).root);
  } catch (error) {
    await editor.page.screenshot({ path: '.cache/failures/wide.png' });
    throw error;
  } finally {
    await editor.close();
  }
}

function printTable() {
  const number = (value) => value?.toLocaleString('en', { maximumFractionDigits: value < 10 ? 1 : 0 }) ?? '';
  const line = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  line('Host', 'Usual size', 'Measure', 'Usual, ms', 'Ten times, ms', 'Ratio', 'Block, ms');
  line('---', '---', '---', '--:', '--:', '--:', '--:');
  for (const { host, fixture, name, figures, block } of rows.values()) {
    const [usual, large] = figures;
    const size = `${number(FIXTURES[fixture]?.usual)} ${fixture}`.trim();
    line(
      host,
      size,
      name,
      number(usual),
      number(large),
      number(large && large / usual),
      block ? number(block.ran || undefined) || '<25' : '',
    );
  }
  for (const { name, block } of values.causes ? rows.values() : [])
    if (block?.ran) console.log(`${name}: ${block.cause}`);
}

try {
  if (values.host !== 'editor') await inCli();
  if (values.host !== 'cli') await inEditor();
} finally {
  printTable();
  await api.close();
  fs.rmSync(base, { recursive: true, force: true });
}
