// Times the trace of long conversations. Run `npm run package` first.
//
//   node bench/trace.mjs [process editor]
//
// `process` times each stage for 10,000 and 100,000 entries. `editor` times the first from the choice of the
// conversation to its first drawn row, in code-server, beside a conversation of one turn. In brackets is how long of
// that the browser waited for the editor's own service worker, before any page can load.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { build } from 'esbuild';
import { copyExample, scratchFolder } from '../scripts/lib/example.mjs';
import { launchEditor } from '../test/support/editor.mjs';
import { traceTab } from '../test/trace/tab.mjs';

const STEPS_A_TURN = 8;
const TURNS_A_CONTEXT = 20;
const ROUNDS = 5;
const FILE = 'export const line = "of a file that the agent reads";\n'.repeat(40);

/** Turns of reads and approved commands, with a compaction now and then. */
function logOf(title, length) {
  const lines = [];
  let at = Date.now() - length * 2000;
  let context = 0;
  function add(event) {
    const id = lines.length + 1;
    return lines.push(JSON.stringify({ id, parent: id - 1 || null, agent: 'lead', at: (at += 900), ...event }));
  }
  function reply(content) {
    const cached = { cache_read_input_tokens: context, cache_creation_input_tokens: 700 };
    const usage = { input_tokens: 3, output_tokens: 150, ...cached };
    const facts = { sent: { at, firstMs: 400 } };
    add({ type: 'reply', reply: { model: 'claude-opus-5-6', content, stop: 'end_turn', usage }, facts });
    context += 700;
  }
  add({ type: 'start', version: 1, roots: [] });
  for (let turn = 1; lines.length < length; turn++) {
    const text = turn === 1 ? title : `Question ${turn}`;
    const input = { from: 'person', content: [{ type: 'text', text }], shown: { text, chips: [] } };
    add({ type: 'input', queued: add({ type: 'queued', input }), input });
    for (let step = 0; step < STEPS_A_TURN; step++) {
      const call = `toolu_${lines.length}`;
      const request = step % 4 === 3 && { kind: 'command', command: 'npm test', cwd: '/', sandboxed: true };
      const made = request
        ? { name: 'Bash', input: request }
        : { name: 'Read', input: { file_path: `src/${step}.js` } };
      reply([{ type: 'tool_use', id: call, ...made }]);
      const decision = { verdict: request ? 'ask' : 'allow', by: 'default', reason: '' };
      add({ type: 'decision', call, decision });
      if (request) {
        const proposal = add({ type: 'proposal', proposal: { calls: [call], request, decision } });
        add({ type: 'answer', proposal, answer: { kind: 'accept' }, by: 'person', closed: true });
        add({ type: 'started', call });
      }
      add({ type: 'result', call, status: 'done', content: [{ type: 'text', text: FILE }] });
    }
    reply([{ type: 'text', text: `Answer ${turn}` }]);
    add({ type: 'end', outcome: 'done' });
    if (turn % TURNS_A_CONTEXT) continue;
    add({ type: 'compaction', summary: 'So far.', content: [{ type: 'text', text: 'So far.' }] });
    context = 0;
  }
  return `${lines.join('\n')}\n`;
}

const parent = scratchFolder();
const parts = process.argv.length > 2 ? process.argv.slice(2) : ['process', 'editor'];
const outfile = join(parent, 'sources.cjs');
const contents = `export * from './extension/trace/feed'; export * from './extension/trace/request';
  export * from './extension/adapters/store/log-file'; export * from './extension/adapters/store/project';
  export * from './webview/trace/lines';`;
const stdin = { contents, resolveDir: join(import.meta.dirname, '../src') };
await build({ stdin, outfile, bundle: true, platform: 'node', loader: { '.md': 'text' } });
const { TraceFeed, bodyAt, linesOf, projectFolder, readLog } = createRequire(import.meta.url)(outfile);

function inProcess(length) {
  const folder = join(parent, String(length));
  fs.writeFileSync(`${folder}.jsonl`, logOf('Long', length));
  let sent;
  const feed = new TraceFeed({
    folder,
    prices: {},
    title: () => '',
    post: (message) => (sent = JSON.stringify(message)),
  });
  let spans;
  const stages = {
    'read, fold and send': () => feed.ready(),
    'receive and lay out': () =>
      linesOf((spans = JSON.parse(sent).spans), { shown: 'Everything', words: '' }, new Set()),
    'follow one entry'() {
      fs.appendFileSync(
        `${folder}.jsonl`,
        `${JSON.stringify({ id: 2 * length, agent: 'lead', at: 0, type: 'facts' })}\n`,
      );
      feed.refresh();
    },
    audit: () => feed.wantAudit(),
    CSV: () => feed.csv({ words: '' }),
    'last request': () => bodyAt(readLog(folder).entries, spans.findLast(({ kind }) => kind === 'model').entry),
  };
  const times = Object.entries(stages).map(([name, work]) => {
    const began = performance.now();
    work();
    return `${name} ${Math.round(performance.now() - began)} ms`;
  });
  const megabytes = Math.round(fs.statSync(`${folder}.jsonl`).size / 1e6);
  console.log(`${length} entries (${megabytes} MB): ${times.join(', ')}`);
}

/** Runs in each new frame, since a locator looks again only now and then. */
function noteFirstRow() {
  globalThis.drawnAt = new Promise((resolve) => {
    const look = () => (document.querySelector('.tree .span') ? resolve(Date.now()) : setTimeout(look, 10));
    look();
  });
}

async function inEditor() {
  const folder = copyExample(parent);
  const home = join(parent, 'store');
  const project = projectFolder(home, folder);
  fs.mkdirSync(project, { recursive: true });
  const times = { 10_000: [], 40: [] };
  for (const length of Object.keys(times)) {
    fs.writeFileSync(join(project, `${length}.jsonl`), logOf(`${length} entries`, Number(length)));
  }
  const editor = await launchEditor({ folder, env: { REINS_HOME: home } });
  try {
    await editor.openChat();
    await editor.page.addInitScript(noteFirstRow);
    for (let round = 0; round < ROUNDS; round++) {
      for (const length of ['10000', '40']) {
        await editor.runCommand('Reins: Show Trace');
        const choice = editor.page.locator('.quick-input-list .monaco-list-row', { hasText: `${length} entries` });
        await choice.waitFor();
        await editor.page.evaluate(() => addEventListener('click', () => (globalThis.chosenAt = Date.now()), true));
        await choice.click();
        const row = traceTab(editor.page).trace.getByRole('treeitem').first();
        const drawnAt = await row.evaluate(() => globalThis.drawnAt);
        const waited = await row.evaluate(() => performance.getEntriesByType('navigation')[0].workerStart);
        const took = drawnAt - (await editor.page.evaluate(() => globalThis.chosenAt));
        times[length].push(`${took} (${Math.round(waited)})`);
        await editor.runCommand('View: Close All Editors');
      }
    }
  } finally {
    await editor.close();
  }
  for (const [length, each] of Object.entries(times)) console.log(`${length} entries open in ${each.join(', ')} ms`);
}

try {
  if (parts.includes('process')) for (const length of [10_000, 100_000]) inProcess(length);
  if (parts.includes('editor')) await inEditor();
} finally {
  fs.rmSync(parent, { recursive: true, force: true, maxRetries: 5 });
}
