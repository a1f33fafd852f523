// Times the chat panel in a real editor. Run `npm run package` first.
//
//   npm run bench:editor [-- activation streaming memory mentions]
//
// The editor is code-server in headless Chromium, so each message between extension and panel also crosses a socket.
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { copyExample, scratchFolder } from '../scripts/lib/example.mjs';
import { API_KEY } from '../test/support/api-server.mjs';
import { chatControls } from '../test/support/chat-controls.mjs';
import { launchEditor } from '../test/support/editor.mjs';
import { longLog, startStreamer, timedTokens, untimedReply } from './editor-load.mjs';

const FRAME_MS = 1000 / 60;
const TOKENS = 200;
/** An hour at 60 tokens a second, played without the pauses. */
const HOUR = { turns: 360, tokens: 600 };

const quantile = (numbers, share) => numbers.toSorted((a, b) => a - b)[Math.floor(numbers.length * share)];
const spread = (times) =>
  `median ${quantile(times, 0.5).toFixed(1)} ms, 95% within ${quantile(times, 0.95).toFixed(1)} ms`;
const report = (what, figure) => console.log(`${what}: ${figure}`);

const parent = scratchFolder();
const model = await startStreamer();
const editor = await launchEditor({
  folder: copyExample(parent),
  env: { ANTHROPIC_BASE_URL: model.url, ANTHROPIC_API_KEY: API_KEY },
  settings: { 'workbench.reduceMotion': 'off' },
});
const { page, chat } = editor;
const { send, composer, button, card, shown } = chatControls(editor);
const inPanel = (work, argument) => chat.locator('body').evaluate(work, argument);
const tools = await page.context().newCDPSession(page);
await tools.send('Performance.enable', { timeDomain: 'threadTicks' });

/** Processor time of the thread that runs the panel and the editor's window. */
async function busyMs() {
  const { metrics } = await tools.send('Performance.getMetrics');
  return metrics.find(({ name }) => name === 'ThreadTime').value * 1000;
}

/** Resolves when the next turn has ended. It listens in the panel, since polling from here would add to the load. */
function turnEnd() {
  return inPanel(
    () =>
      new Promise((resolve) => {
        const listening = new AbortController();
        const hear = ({ data }) => data.patches?.some(({ row }) => row?.kind === 'turn') && resolve(listening.abort());
        addEventListener('message', hear, listening);
      }),
  );
}

/** Streams tokens that carry the time at which they were sent. `meanwhile` runs from the first on. */
async function stream(meanwhile) {
  await inPanel((body) => {
    const seen = (globalThis.seen = { lags: [], last: performance.timeOrigin + performance.now() });
    globalThis.watcher?.disconnect();
    globalThis.watcher = new MutationObserver(() => {
      const tail = body.querySelector('.rows').lastElementChild.textContent.slice(-400);
      const sent = [...tail.matchAll(/t(\d{13})/g)].map((match) => Number(match[1])).filter((time) => time > seen.last);
      seen.last = sent.at(-1) ?? seen.last;
      requestAnimationFrame(() =>
        seen.lags.push(...sent.map((time) => performance.timeOrigin + performance.now() - time)),
      );
    });
    globalThis.watcher.observe(body, { subtree: true, childList: true, characterData: true });
  });
  const ended = turnEnd();
  const started = model.next(timedTokens(TOKENS));
  await send('Go on.');
  await started;
  const before = await busyMs();
  const [result] = await Promise.all([meanwhile?.(), ended]);
  return { result, cost: ((await busyMs()) - before) / TOKENS, lags: await inPanel(() => globalThis.seen.lags) };
}

async function typing() {
  await inPanel(() => {
    const frames = (globalThis.frameTimes = []);
    const note = (time) => frames.push(time) && globalThis.frameTimes === frames && requestAnimationFrame(note);
    requestAnimationFrame(note);
  });
  await page.keyboard.type('the quick brown fox jumps over a lazy dog', { delay: 80 });
  const times = await inPanel(() => [globalThis.frameTimes, (globalThis.frameTimes = null)][0]);
  const due = Math.round((times.at(-1) - times[0]) / FRAME_MS) + 1;
  return `${due - times.length} of ${due} frames dropped`;
}

/** From the click in the history to the frame that shows the last row. */
async function open(title) {
  await send('/resume');
  await card(title).waitFor();
  return card(title)
    .getByRole('button')
    .first()
    .evaluate(async (opener, last) => {
      const start = performance.now();
      opener.click();
      const done = () => [...document.querySelectorAll('.row-text')].at(-1)?.textContent === last;
      while (!done()) await new Promise(requestAnimationFrame);
      return performance.now() - start;
    }, `The end of ${title}`);
}

const PARTS = {
  async activation() {
    const [times, others, firstUses] = [[], [], []];
    for (let round = 0; round < 3; round++) {
      await editor.runCommand('View: Show Explorer');
      await editor.reload();
      await editor.runCommand('Developer: Show Running Extensions');
      const line = page
        .locator('.runtime-extensions-editor .extension', { hasText: 'Reins' })
        .locator('.activation-time', { hasText: /\dms/ });
      times.push(Number(/(\d+)ms/.exec(await line.innerText())[1]));
      const all = await page.locator('.activation-time').allInnerTexts();
      others.push(...all.flatMap((text) => /(\d+)ms/.exec(text)?.[1] ?? []).map(Number));
      const start = performance.now();
      await editor.openChat();
      await composer.waitFor();
      firstUses.push(Math.round(performance.now() - start));
      await editor.reset();
    }
    report('activation, loading the code included', `${times.join(', ')} ms`);
    report('activation of all extensions in those windows', spread(others));
    report('from the first click on the icon to the composer, which loads the rest', `${firstUses.join(', ')} ms`);
  },

  async streaming() {
    await Promise.all([turnEnd(), model.next(untimedReply(50)), send('Warm up.')]);
    await stream();
    const projects = join(editor.home, '.reins/projects');
    const project = join(projects, fs.readdirSync(projects)[0]);
    const costs = { 10: [], 10_000: [] };
    const [lags, opens] = [structuredClone(costs), structuredClone(costs)];
    for (let round = 1; round <= 3; round++) {
      for (const rows of [10, 10_000]) {
        const title = `${rows} rows, round ${round}`;
        fs.writeFileSync(join(project, `${crypto.randomUUID()}.jsonl`), longLog(title, rows));
        opens[rows].push(await open(title));
        // Finding the first message loads every row into the panel.
        await composer.press('Control+f');
        await chat.getByRole('textbox', { name: 'Find' }).fill(`Start of ${title}`);
        await shown(`Start of ${title}`);
        await button('Close Find').click();
        const { cost, lags: more } = await stream();
        costs[rows].push(cost);
        lags[rows].push(...more);
      }
    }
    for (const rows of [10, 10_000]) {
      report(`${rows} rows: opens in`, `${opens[rows].map(Math.round).join(', ')} ms`);
      report(`${rows} rows: from the server's write to the token's frame`, spread(lags[rows]));
      report(
        `${rows} rows: the window's processor time for a token`,
        `${costs[rows].map((ms) => ms.toFixed(2)).join(', ')} ms`,
      );
    }
    report(
      'cost of a token at 10,000 rows against 10',
      (quantile(costs[10_000], 0.5) / quantile(costs[10], 0.5)).toFixed(2),
    );
    report('typing while a reply streams', (await stream(typing)).result);
    report('typing while nothing streams', await typing());
    await composer.clear();
  },

  async memory() {
    await editor.reset();
    const sizes = [];
    for (let turn = 1; turn <= HOUR.turns; turn++) {
      await Promise.all([turnEnd(), model.next(untimedReply(HOUR.tokens)), send('Go on.')]);
      if (turn % (HOUR.turns / 6)) continue;
      await tools.send('HeapProfiler.collectGarbage');
      sizes.push(((await tools.send('Runtime.getHeapUsage')).usedSize / 2 ** 20).toFixed(1));
    }
    report('heap of the panel and the window, after each ten minutes’ worth of tokens', `${sizes.join(', ')} MB`);
  },

  async mentions() {
    const folder = join(parent, 'large');
    const words = ['account', 'ledger', 'report', 'session', 'widget', 'parser', 'gateway'];
    for (let index = 0; index < 200_000; index++) {
      const path = join(folder, `package-${index % 40}/module-${index % 1000}/${words[index % 7]}-${index}.txt`);
      if (index < 1000) fs.mkdirSync(dirname(path), { recursive: true });
      fs.writeFileSync(path, '');
    }
    await editor.open({ folder });
    await editor.openChat();
    await composer.fill('@');
    const start = performance.now();
    await chat.getByRole('option', { name: 'package-1' }).first().waitFor();
    report('the first @ in 200,000 files', `${Math.round(performance.now() - start)} ms`);
    await inPanel(() => {
      let typed;
      globalThis.times = [];
      addEventListener(
        'input',
        ({ target }) => (typed = { query: target.value.slice(1), at: performance.now() }),
        true,
      );
      addEventListener('message', ({ data }) => {
        if (data.type !== 'mentions' || data.query !== typed?.query) return;
        globalThis.times.push(performance.now() - typed.at);
        typed = undefined;
      });
    });
    for (const query of ['ledger-1234', 'mod77gate', 'pkg3/wdgt99', 'nothingzz']) {
      await composer.fill('@');
      await page.keyboard.type(query, { delay: 200 });
    }
    report('from a key to its mentions in 200,000 files', spread(await inPanel(() => globalThis.times)));
  },
};

try {
  await editor.openChat();
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) await PARTS[name]();
} finally {
  await editor.close();
  model.close();
  fs.rmSync(parent, { recursive: true, force: true });
}
