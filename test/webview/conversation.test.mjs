import { describe, expect, test } from 'vitest';
import { eachWithPanel } from './each-with-panel.mjs';
import { changed, commandCard, PNG, put, read, said, SPENDING, step, text, texts, tool } from './fixtures.mjs';

let panel, page, button, box;
eachWithPanel((opened) => ({ page, button, box } = panel = opened));

const posted = async (type) => (await panel.posted()).filter((message) => message.type === type);
const turn = (fields) => ({ kind: 'turn', id: 'turn', message: 1, ms: 14_000, spending: SPENDING, ...fields });

describe('rows', () => {
  test('reads and searches fold into a line that follows them', async () => {
    await panel.reset([
      read('a.js'),
      read('b.js', { status: 'running' }),
      tool('grep', { tool: 'Grep', status: 'failed' }),
    ]);
    await button('Exploring 2 files, 1 search').waitFor();
    await panel.update([put(read('b.js'))]);
    await page.getByText('1 failed').waitFor();
    expect(await page.getByRole('link').count()).toBe(0);
    await button('Explored 2 files, 1 search').click();
    expect(await page.getByRole('link').allInnerTexts()).toEqual(['a.js', 'b.js']);
  });

  test('output has colours and no codes, an edit grows, and only pictures that came along are shown', async () => {
    const output = '\u001B[31mred\u001B[0m \u001B]8;;http://localhost/x\u001B\\link\u001B]8;;\u001B\\ \u001B[2Kend';
    const images = [`data:image/png;base64,${PNG}`, 'http://localhost/remote.png'];
    await panel.reset([
      read('a.png', { view: { images } }),
      tool('run', { status: 'failed', text: output, view: { summary: 'exit 2' }, ms: 1240 }),
      read('a.js', { tool: 'Edit', status: 'pending', writing: { removed: ['old'], added: ['new'] } }),
    ]);
    await button('Bash npm test').click();
    expect(await page.locator('.failed').innerText()).toMatch(/exit 2\s+1.2 s.*\nred link end$/s);
    expect(await page.locator('.ansi.ink').allInnerTexts()).toEqual(['red']);
    expect(await page.locator('.diff-text').allInnerTexts()).toEqual(['old', 'new']);
    expect(await page.locator('img').evaluateAll((all) => all.map(({ src }) => src))).toEqual([images[0]]);
  });

  test('a subagent is one row that can be stopped after its call is done, and its cards name it', async () => {
    const agent = { id: 'a1', role: 'explorer', state: 'working', step: 'Read a.js', calls: 12, usd: null };
    const asking = commandCard(1);
    asking.card.agent = 'explorer: Look';
    await panel.reset([tool('call', { tool: 'Agent', subject: 'Look', status: 'done', agent }), asking]);
    await page.getByText('Asked by explorer: Look').waitFor();
    for (const name of ['Open Agent', 'Stop Agent']) await button(name).click();
    expect(await page.locator('.agent-step').textContent()).toBe('Read a.js12 calls · cost unknown');
    expect((await posted('act')).map(({ action }) => action.args)).toEqual(['a1', 'stop a1']);
  });

  test('a long run lets go of its old rows, but not while they are being read', async () => {
    const asks = () => page.evaluate(() => window.posted.filter(({ type }) => type === 'ready').length - 1);
    await panel.reset(texts(0, 100));
    await page.getByText('row 99').waitFor();
    await page.mouse.move(6, 200);
    await page.mouse.wheel(0, -300);
    await button('Latest').waitFor();
    await panel.update(texts(100, 500).map(put));
    await button('Latest').hover();
    expect(await asks()).toBe(0);
    await button('Latest').click();
    await expect.poll(asks).toBe(1);
    await panel.reset(texts(400, 501), {}, 400);
    await page.getByText('row 500').waitFor();
    expect(await button('Latest').count()).toBe(0);
  });

  test('a server’s tool is named in full where there is room', async () => {
    await panel.reset([tool('call', { tool: 'mcp__all__get-a-tiny-image-now', subject: '', status: 'done' })]);
    expect(
      await page.getByText('all: get-a-tiny-image-now').evaluate((name) => name.scrollWidth - name.clientWidth),
    ).toBe(0);
  });

  test('a line of 5 MB is all there, and typing goes on', async () => {
    await panel.reset([text('a', 'x'.repeat(5_000_000)), said(1, 'y'.repeat(1_000_000))]);
    await box('Message').pressSequentially('still here');
    expect(await box('Message').inputValue()).toBe('still here');
    expect(await page.locator('.said').evaluate(({ textContent }) => textContent.length)).toBe(1_000_000);
  });

  test('an unknown cost is never shown as a sum', async () => {
    const spending = { ...SPENDING, usd: null };
    const meter = { tokens: 50_000, window: 200_000, compactsAt: 160_000 };
    await panel.reset([turn({ spending })], {
      status: 'working',
      meter,
      costs: { turn: spending, conversation: spending },
    });
    await button('Turn: 14 s · cost unknown').waitFor();
    await button('Context and cost: 25%').click();
    await panel.send({
      type: 'breakdown',
      breakdown: { ...meter, parts: [{ label: 'Tools', tokens: 6100 }], largest: [] },
    });
    expect(await page.getByRole('dialog').innerText()).toMatch(/50k of 200k.*Tools\s+6.1k.*92%.*Cost\s+unknown/s);
    expect(await page.locator('#root').innerText()).not.toContain('$');
    await button('Compact').click();
    expect(await panel.posted()).toEqual([{ type: 'breakdown' }, { type: 'remedy', remedy: 'compact' }]);
  });

  test('only the latest summary can be corrected', async () => {
    await panel.reset(['old', 'new'].map((id) => ({ kind: 'summary', id, text: id })));
    for (const index of [0, 1]) await button('Summary').nth(index).click();
    await button('Correct').click();
    expect(await box('Summary').inputValue()).toBe('new');
    await box('Summary').fill('Use cents');
    await button('Save').click();
    expect(await panel.posted()).toEqual([{ type: 'correctSummary', text: 'Use cents' }]);
  });

  test('a screen reader hears of cards and of the last reply, and of no token', async () => {
    const heard = () => page.locator('[aria-live]').textContent();
    await page.evaluate(() => document.body.classList.add('vscode-using-screen-reader'));
    await panel.reset([text('a', 'It', true)], { status: 'working' });
    await panel.update([{ op: 'append', id: 'a', text: ' works' }]);
    await page.getByText('It works').waitFor();
    expect(await heard()).toBe('');
    await panel.update([put(commandCard(1))], { status: 'waiting' });
    await expect.poll(heard).toBe('Reins asks to run npm test');
    await panel.update([{ op: 'remove', id: 'card 1' }], { status: 'idle' });
    await expect.poll(heard).toBe('Reins is done. It works');
  });

  test('the sound is two notes', async () => {
    await page.evaluate(
      () =>
        void (OscillatorNode.prototype.start = function () {
          window.posted.push(this.frequency.value);
        }),
    );
    await page.evaluate(() => void (OscillatorNode.prototype.stop = () => undefined));
    await panel.send({ type: 'sound' });
    expect(await panel.posted()).toEqual([660, 880]);
  });
});

describe('find', () => {
  /** The row of the current match and the text before it, if that match is in view. */
  const current = () =>
    page.evaluate(() => {
      const [range] = CSS.highlights.get('current-match') ?? [];
      const { x, y, height } = range?.getBoundingClientRect() ?? { x: 0, y: 0, height: 0 };
      const row = document.elementFromPoint(x + 1, y + height / 2)?.closest('[data-row]');
      return range && row?.contains(range.startContainer) && `${row.dataset.row} ${range}`;
    });

  test('reaches each match: far down in output, in a folded run, and in rows that are not loaded', async () => {
    const output = `Need.le\n${'hay\n'.repeat(200)}NEED.LE\n${'hay\n'.repeat(200)}needle`;
    await panel.reset([...texts(100, 150), read('a.js'), read('b.js', { text: output }), ...texts(150, 200)], {}, 100);
    await box('Message').press('Control+f');
    await page.keyboard.type('need.le');
    await expect.poll(async () => (await posted('find')).at(-1)?.query).toBe('need.le');
    await panel.send({ type: 'found', query: 'need.le', rows: ['far', 'read b.js'] });
    await expect.poll(current).toBe('read b.js NEED.LE');
    await page.keyboard.press('Enter');
    await expect.poll(current).toBe('read b.js Need.le');
    await page.keyboard.press('Enter');
    await expect
      .poll(() => posted('loadEarlier'))
      .toContainEqual({ type: 'loadEarlier', before: 'row 100', through: 'far' });
    await panel.send({
      type: 'earlier',
      rows: [...texts(0, 30), text('far', 'a **need**.le'), ...texts(31, 100)],
      earlier: 0,
    });
    await expect.poll(current).toBe('far need.le');
    await page.getByText('1 of 2').waitFor();
    await page.keyboard.press('Escape');
    await expect
      .poll(() => page.evaluate(() => [CSS.highlights.size, document.activeElement.ariaLabel]))
      .toEqual([0, 'Message']);
  });

  test('goes straight from the end to a match 10,000 rows back', async () => {
    await panel.reset(texts(10_000, 10_100), {}, 10_000);
    await page.getByText('row 10099').waitFor();
    await panel.send({ type: 'openFind' });
    await box('Find').fill('row 0');
    await panel.send({ type: 'found', query: 'row 0', rows: ['row 0'] });
    await expect.poll(() => posted('loadEarlier')).toHaveLength(1);
    await panel.send({ type: 'earlier', rows: texts(0, 10_000), earlier: 0 });
    await expect.poll(current).toBe('row 0 row 0');
  });
});

describe('undo', () => {
  test('changes are kept or undone by file, by turn and all at once, and that is taken back', async () => {
    const changes = [changed('a.js'), ...Array.from({ length: 4999 }, (_, index) => changed(`src/${index}.js`))];
    await panel.reset([turn()], { changes });
    await button('5,000 files +15000 −10000').click();
    await page.getByRole('link', { name: 'a.js' }).click();
    expect(await page.locator('.file-line').count()).toBeLessThan(30);
    for (const name of ['Open All Changes', 'Undo a.js', 'Keep Turn', 'Undo All']) await button(name).click();
    await panel.update([], { changes: [], lastAction: { kind: 'undo', paths: [changes[0].path] } });
    await page.getByText('Undid a.js').waitFor();
    await button('Take Back').click();
    expect(await button('Keep Turn').count()).toBe(0);
    expect(await panel.posted()).toEqual([
      { type: 'openChanges', path: changes[0].path },
      { type: 'openChanges' },
      { type: 'decideChanges', keep: false, scope: { kind: 'file', path: changes[0].path } },
      { type: 'decideChanges', keep: true, scope: { kind: 'turn', message: 1 } },
      { type: 'decideChanges', keep: false, scope: { kind: 'all' } },
      { type: 'takeBack' },
    ]);
  });

  test('a restore waits for its own preview, and names the plan that was shown', async () => {
    const preview = {
      revision: 'r1',
      steps: [step('a.js', 'change'), step('b.js', 'delete')],
      refused: [],
      yours: ['/a.js'],
    };
    await panel.reset([said(1, 'Go')]);
    await button('Restore to Here').click();
    await panel.send({ type: 'restorePreview', message: 2, overwrite: false, preview });
    expect(await button('Restore').isDisabled()).toBe(true);
    await panel.send({ type: 'restorePreview', message: 1, overwrite: false, preview });
    await expect.poll(() => page.locator('.file-line').allTextContents()).toEqual(['b.jsDelete', 'a.jsChange']);
    await page.getByLabel('Restore the conversation').uncheck();
    await page.getByLabel('Take back my own edits').check();
    expect(await button('Restore').isDisabled()).toBe(true);
    await panel.send({ type: 'restorePreview', message: 1, overwrite: true, preview: { ...preview, revision: 'r2' } });
    await button('Restore').click();
    expect(await posted('restore')).toEqual([
      { type: 'restore', request: { message: 1, files: true, conversation: false, overwrite: true, revision: 'r2' } },
    ]);
  });

  test('a message is forked from, or edited and sent again', async () => {
    await panel.reset([said(1, 'Go')]);
    for (const name of ['Fork from Here', 'Fork', 'Edit Message']) await button(name).click();
    await page.keyboard.type(' slowly');
    await page.getByLabel('Restore the files').uncheck();
    await box('New text').press('Enter');
    const request = { message: 1, files: false, conversation: true };
    expect(await posted('restore')).toEqual([
      { type: 'restore', request, fork: true },
      { type: 'restore', request, resend: 'Go slowly' },
    ]);
  });
});
