import { describe, expect, onTestFinished, test } from 'vitest';
import { card, commandCard, editCard, HUNKS, put, text, texts, tool } from './fixtures.mjs';
import { eachWithPanel } from './each-with-panel.mjs';

let panel, page;
eachWithPanel((opened) => ({ page } = panel = opened));

const button = (name) => panel.button(name);
const box = (name) => panel.box(name);
const focused = () => page.evaluate(() => document.activeElement.ariaLabel);
const answers = async () => (await panel.posted()).map(({ proposal, answer }) => [proposal, answer]);
const settled = () => button('Accept').last().click({ trial: true });
const inView = (words) =>
  page.evaluate((wanted) => {
    const row = [...document.querySelectorAll('.row')].find((each) => each.textContent.endsWith(wanted));
    const [bottom, view] = [
      row?.getBoundingClientRect().bottom,
      document.querySelector('.scroller').getBoundingClientRect(),
    ];
    return bottom > view.top && bottom <= view.bottom + 1 && row.checkVisibility({ visibilityProperty: true });
  }, words);
const attachment = { kind: 'selection', path: '/code/bank/a.js', startLine: 2, endLine: 5, text: 'code' };

async function wheel(by) {
  await page.mouse.move(6, 200);
  await page.mouse.wheel(0, by);
}

describe('composer', () => {
  test('shows nothing until the host speaks, and keeps a selection that came first', async () => {
    await panel.send({ type: 'compose', attachments: [attachment], text: 'Fix this' });
    expect(await page.locator('#root').innerHTML()).toBe('');
    await panel.reset();
    await expect.poll(focused).toBe('Message');
    await page.keyboard.type('!');
    await page.keyboard.press('Enter');
    expect(await panel.posted()).toEqual([{ type: 'send', text: 'Fix this!', attachments: [attachment] }]);
    expect(await box('Message').inputValue()).toBe('');
  });

  test('a draft and its chips survive a reload, and are never overwritten', async () => {
    await panel.reset();
    await box('Message').fill('Half a thought');
    const other = { ...attachment, path: '/code/bank/b.js' };
    for (const each of [attachment, other, other]) await panel.send({ type: 'compose', attachments: [each] });
    await page.reload();
    await panel.reset();
    await button('Remove a.js:2-5').click();
    await button('Send').click();
    expect(await panel.posted()).toEqual([{ type: 'send', text: 'Half a thought', attachments: [other] }]);
  });

  test.each(['Message', 'Note for Reins'])(
    'Enter and Escape in %s belong to the input method while it composes',
    async (name) => {
      await panel.reset([commandCard(1)], { status: 'waiting' });
      await box(name).click();
      const input = await page.context().newCDPSession(page);
      await input.send('Input.imeSetComposition', { text: 'にほん', selectionStart: 3, selectionEnd: 3 });
      for (const key of ['Enter', 'Escape']) await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key });
      await input.send('Input.insertText', { text: '日本' });
      await input.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', key: 'Enter', windowsVirtualKeyCode: 229 });
      expect(await panel.posted()).toEqual([]);
      await page.keyboard.press('Enter');
      expect((await panel.posted()).map((message) => message.text ?? message.answer.note)).toEqual(['日本']);
    },
  );

  test('each control tells the host what it says', async () => {
    const notice = { kind: 'notice', id: 'n', notice: { level: 'error', text: 'No key', remedy: 'setup' } };
    await panel.reset([notice], {
      status: 'working',
      pause: { text: 'Busy', until: Date.now() + 9000 },
      queue: [{ id: 7, text: 'Later', chips: [], later: true }],
    });
    for (const name of ['Set Up Connection', 'Retry Now', 'Remove from queue', 'Stop', 'Sandbox on', 'Mode: Ask first'])
      await button(name).click();
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    expect(await panel.posted()).toEqual([
      { type: 'remedy', remedy: 'setup' },
      { type: 'retryNow' },
      { type: 'withdraw', id: 7 },
      { type: 'stop' },
      { type: 'remedy', remedy: 'permissions' },
      { type: 'choose', choices: { mode: 'acceptEdits' } },
    ]);
  });
});

describe('text from the model', () => {
  test('markup, images and other schemes stay inert', async () => {
    const markup = '<img src="x.png" onerror="throw 1"> <b>bold</b>';
    const body = `${markup} &lt;i&gt; [one](javascript:void(0)) [two](command:x) ![picture](http://localhost/a.png)\n\n<script>throw 2</script>`;
    await panel.reset([text('a', body), tool('b', { text: markup })]);
    await page.getByText('<script>throw 2</script>').waitFor();
    expect(await page.locator('.markdown p').first().innerText()).toBe(`${markup} <i> one two [picture]`);
    expect(await page.locator('#root :is(img, script, b, i, [href], [src])').count()).toBe(0);
    expect(await page.getByRole('link').allInnerTexts()).toEqual(['[picture]']);
  });

  test('links and paths open through the host', async () => {
    await panel.reset([text('a', '[docs](https://example.com/) [`b.ts`](src/b.ts#L12) `src/c.ts:3`')]);
    for (const name of ['docs', 'b.ts', 'src/c.ts:3']) await page.getByRole('link', { name }).click();
    expect(await panel.posted()).toEqual([
      { type: 'openLink', url: 'https://example.com/' },
      { type: 'openFile', path: 'src/b.ts', line: 12 },
      { type: 'openFile', path: 'src/c.ts', line: 3 },
    ]);
  });

  test('streamed code is coloured across lines, and copied exactly', async () => {
    await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
    await panel.reset([text('a', '```ts\n/*\n', true)]);
    await panel.update([{ op: 'append', id: 'a', text: '\nreturn */\nreturn 1;' }]);
    const colours = () =>
      page.locator('pre [style]', { hasText: 'return' }).evaluateAll((all) => all.map((each) => each.style.color));
    await expect
      .poll(colours)
      .toEqual(['var(--vscode-descriptionForeground)', 'var(--vscode-debugTokenExpression-name)']);
    await button('Copy').click();
    await button('Copied').waitFor();
    expect(await page.evaluate(() => navigator.clipboard.readText())).toBe('/*\n\nreturn */\nreturn 1;');
  });

  test('Markdown nested past the stack is shown as text', async () => {
    await panel.reset([text('a', `${'>'.repeat(20_000)} deep`), text('after')]);
    await expect.poll(() => inView('after')).toBe(true);
    expect(await page.locator('.row').first().innerText()).toMatch(/> deep$/);
  });
});

describe('conversation', () => {
  test('follows a growing reply, stays put after scrolling up, and has a way back', async () => {
    await panel.reset([...texts(0, 2000), text('reply', 'start', true)]);
    const grow = (last) => panel.update([{ op: 'append', id: 'reply', text: `${'\n\nline'.repeat(40)} ${last}` }]);
    await grow('first');
    await expect.poll(() => inView('first')).toBe(true);
    expect(await page.locator('.row').count()).toBeLessThan(100);
    await wheel(-300);
    await button('Latest').waitFor();
    await grow('second');
    await panel.update([put(text('third'))]);
    await page.getByText('line second').waitFor();
    expect(await inView('second')).toBe(false);
    await button('Latest').click();
    await expect.poll(() => inView('third')).toBe(true);
  });

  test('opens at the end of rows of very different heights, and lets the keyboard leave it', async () => {
    const rows = texts(0, 200).map(({ id }, index) => text(id, `${'line\n\n'.repeat((index * 7) % 40)}${id}`));
    await panel.reset(rows);
    await expect.poll(() => inView('row 199')).toBe(true);
    await panel.update([put(editCard(1)), put(text('last'))]);
    await expect.poll(() => inView('last')).toBe(true);
    await page.getByRole('region', { name: 'Conversation' }).press('Home');
    await button('Waiting for you').waitFor();
    await expect.poll(() => inView('last')).toBe(false);
  });

  test('loads earlier rows at the top without moving what is being read', async () => {
    await panel.reset(texts(100, 200), {}, 100);
    await expect.poll(() => inView('row 199')).toBe(true);
    expect(await panel.posted()).toEqual([]);
    await wheel(-100_000);
    await expect.poll(panel.posted).toEqual([{ type: 'loadEarlier', before: 'row 100' }]);
    await expect.poll(() => inView('row 100')).toBe(true);
    await panel.send({ type: 'earlier', rows: texts(0, 100), earlier: 0 });
    await expect.poll(() => page.locator('.scroller').evaluate((list) => list.scrollTop)).toBeGreaterThan(2000);
    await expect.poll(() => inView('row 103')).toBe(true);
  });

  test('a running command shows its last lines, and unfolds to all of them', async () => {
    await panel.reset([tool('run', { text: '1\n2\n3\n4\n5\n' })]);
    await panel.update([{ op: 'append', id: 'run', text: '\u001B[32m6\u001B[0m\r\n10%\r99%' }]);
    await expect.poll(() => page.locator('.output').innerText()).toBe('3\n4\n5\n6\n99%');
    await button('Bash npm test').click();
    expect(await page.locator('.output').allInnerTexts()).toEqual(['npm test', '1\n2\n3\n4\n5\n6\n99%']);
  });
});

describe('cards', () => {
  test('a card that appears takes neither the focus nor typed keys', async () => {
    await panel.reset([text('a')], { status: 'working' });
    await box('Message').fill('a');
    await panel.update([put(commandCard(1)), put(editCard(2)), put(editCard(3))], { status: 'waiting' });
    await button('Accept All').waitFor();
    await page.keyboard.type(' 1y');
    await page.keyboard.press('Enter');
    expect(await panel.posted()).toEqual([{ type: 'send', text: 'a 1y', attachments: [] }]);
    expect(await focused()).toBe('Message');
  });

  test('a note keeps the focus while cards pile up below it and a lost update is made good', async () => {
    const more = [2, 3, 4, 5, 6, 7, 8, 9].map((id) => editCard(id));
    await panel.reset([commandCard(1)]);
    await box('Note for Reins').fill('not');
    await panel.update(more.map(put));
    await button('Waiting for you').waitFor();
    await panel.send({ type: 'update', serial: 99, patches: [] });
    await panel.reset([commandCard(1), ...more]);
    await page.keyboard.type(' now\n');
    expect(await answers()).toEqual([[1, { kind: 'reject', note: 'not now' }]]);
  });

  test('a note does not pass to the card with the same number in another conversation', async () => {
    await panel.reset([commandCard(1)]);
    await box('Note for Reins').fill('For the first');
    await panel.reset([commandCard(1, { command: 'make' })]);
    await page.getByText('make').waitFor();
    expect(await box('Note for Reins').inputValue()).toBe('');
  });

  test('a click meant for one card does not answer the next', async () => {
    onTestFinished(() => page.close());
    await page.clock.install();
    await panel.reset([commandCard(1)]);
    await button('Accept').click();
    await page.clock.pauseAt(Date.now() + 600_000);
    await panel.update([{ op: 'remove', id: 'card 1' }, put(commandCard(2, { command: 'npm publish' }))]);
    await page.getByText('npm publish').waitFor();
    const press = (clickCount) => page.mouse.down({ clickCount }).then(() => page.mouse.up({ clickCount }));
    await press(1);
    await page.clock.resume();
    await settled();
    await press(2);
    expect(await answers()).toEqual([[1, { kind: 'accept' }]]);
    await press(1);
    expect(await answers()).toEqual([[2, { kind: 'accept' }]]);
  });

  test('the focus never passes to the next card, whoever answered', async () => {
    await panel.reset([commandCard(1)]);
    await settled();
    await button('Accept').focus();
    await panel.update([put({ ...commandCard(2), id: 'card 1' })]);
    await settled();
    await page.keyboard.press('Enter');
    expect(await answers()).toEqual([]);
    await button('Accept').press('Enter');
    expect(await answers()).toEqual([[2, { kind: 'accept' }]]);
    expect(await focused()).toBe('Message');
  });

  test('a half-typed note survives scrolling away, and goes with Reject', async () => {
    await panel.reset([...texts(0, 300), commandCard(1)]);
    await box('Note for Reins').fill('Use pnpm');
    await wheel(-5000);
    await box('Note for Reins').waitFor({ state: 'detached' });
    await button('Waiting for you').click();
    await button('Reject').click();
    expect(await answers()).toEqual([[1, { kind: 'reject', note: 'Use pnpm' }]]);
  });

  test('hunks are answered one by one, and files all at once', async () => {
    await panel.reset([
      editCard(1),
      editCard(2, { path: '/code/bank/b.js', hunks: [{ ...HUNKS[0], omitted: 9 }], hunkCount: 1 }),
    ]);
    const second = page.getByRole('group', { name: 'Edit b.js' });
    await button('Accept hunk 2').click();
    await panel.update([put(editCard(1, {}, { 1: 'accepted' }))]);
    await page.getByText('Accepted').waitFor();
    expect(await page.getByRole('button', { name: /hunk 2/ }).count()).toBe(0);
    expect(await second.innerText()).toMatch(/9 more changed lines not shown.*leaves lines out/s);
    await second.getByRole('button', { name: 'Edit Proposal' }).click();
    await second.getByRole('textbox').fill('Too big');
    await button('Accept All').click();
    await button('Reject All').click();
    expect(await panel.posted()).toEqual([
      { type: 'answer', proposal: 1, answer: { kind: 'accept', hunks: [1] } },
      { type: 'review', proposal: 2, edit: true },
      { type: 'answerEdits', proposals: [1, 2], accept: true },
      { type: 'answer', proposal: 2, answer: { kind: 'reject', note: 'Too big' } },
      { type: 'answerEdits', proposals: [1], accept: false },
    ]);
  });

  test('edits that wait together show their common offers once', async () => {
    const offers = [{ label: 'Allow edits', grant: { scope: 'conversation', kind: 'rule', values: ['Edit'] } }];
    const cards = [1, 2].map((id) => card(id, editCard(id).card.request, { offers }));
    await panel.reset(cards);
    await button('Allow edits Edit').click();
    await panel.update([{ op: 'remove', id: 'card 1' }]);
    await button('Allow edits Edit').click();
    expect((await answers()).map(([proposal]) => proposal)).toEqual([1, 2]);
  });

  test('a cut line is warned of', async () => {
    await panel.reset([editCard(1, { hunks: [{ ...HUNKS[0], clipped: true }], hunkCount: 1 })]);
    expect(await page.getByRole('group').innerText()).toMatch(/cut short.*leaves lines out/s);
  });

  test('a very long diff is cut, and says so', async () => {
    const hunks = Array.from({ length: 50 }, () => ({ ...HUNKS[0], added: Array(199).fill('line') }));
    await panel.reset([editCard(1, { hunks, hunkCount: 50 })]);
    expect(await page.getByRole('group').innerText()).toMatch(/47 more hunks not shown.*leaves lines out/s);
  });

  test('a command can be granted, run in a terminal or changed', async () => {
    const grant = { scope: 'always', kind: 'rule', values: ['Bash(npm test:*)'] };
    await panel.reset([commandCard(1, {}, { offers: [{ label: 'Always allow', grant }] })]);
    for (const name of ['Always allow Bash(npm test:*)', 'Run in Terminal', 'Edit Command']) await button(name).click();
    await box('Command').fill('npm test -- a');
    expect(await page.getByRole('button', { name: /Always|Terminal/ }).count()).toBe(0);
    await button('Accept').click();
    expect(await answers()).toEqual([
      [1, { kind: 'accept', grant }],
      [1, { kind: 'terminal' }],
      [1, { kind: 'amend', command: 'npm test -- a' }],
    ]);
  });

  test('invisible characters are spelled out wherever they stand', async () => {
    const sly = 'a\u202Eb\u200B\u001B\r';
    const offers = [{ label: sly, grant: { scope: 'always', kind: 'rule', values: [sly] } }];
    await panel.reset([
      commandCard(1, { command: sly, cwd: sly }, { reason: sly, warnings: [sly], offers }),
      editCard(2, { path: sly, hunks: [{ ...HUNKS[0], added: [sly] }], hunkCount: 1 }),
      card(3, { kind: 'access', title: sly, subject: sly }),
    ]);
    const spelled = async () =>
      (await page.locator('#root').textContent()).split('aU+202EbU+200BU+001BU+000D').length - 1;
    await expect.poll(spelled).toBe(10);
  });

  test('a plan is approved with its options, or sent back with a note', async () => {
    await panel.reset([card(1, { kind: 'plan', text: '1. Fix it', path: '/plans/1.md' })]);
    await page.getByLabel('Pause after each step').check();
    await button('Approve, Ask First').click();
    await box('Note for Reins').fill('Shorter');
    await page.keyboard.press('Enter');
    expect(await answers()).toEqual([
      [1, { kind: 'approve', mode: 'default', fresh: false, pauses: 'steps' }],
      [1, { kind: 'reject', note: 'Shorter' }],
    ]);
  });

  test('questions take an option, several, or words', async () => {
    const options = [{ label: 'A' }, { label: 'B' }];
    const questions = [
      { question: 'One?', options },
      { question: 'Many?', options, multiSelect: true },
      { question: 'Own?', options },
    ];
    await panel.reset([card(1, { kind: 'question', questions })]);
    const field = (name) => page.getByRole('group', { name });
    await field('One?').getByLabel('B', { exact: true }).check();
    for (const name of ['B', 'A']) await field('Many?').getByLabel(name, { exact: true }).check();
    expect(await button('Submit').isDisabled()).toBe(true);
    await field('Own?').getByLabel('A', { exact: true }).check();
    await field('Own?').getByRole('textbox').fill('Neither');
    await button('Submit').click();
    expect(await answers()).toEqual([[1, { kind: 'reply', answers: ['B', 'A, B', 'Neither'] }]]);
  });
});

describe('screens', () => {
  test('the welcome screen hands the key to the host and stores nothing', async () => {
    await panel.reset([], { screen: 'welcome' });
    await page.getByLabel('API key', { exact: true }).fill(' dummy-key ');
    await button('Connect').click();
    expect(await panel.posted()).toEqual([{ type: 'connect', setup: { provider: 'anthropic', apiKey: 'dummy-key' } }]);
    expect(await page.evaluate(() => JSON.stringify(sessionStorage))).not.toContain('dummy-key');
  });

  test('a tried command shows its verdict only while it is the one in the box', async () => {
    await panel.reset([], { screen: 'permissions' });
    await box('Command to try').fill('git push');
    await button('Try').click();
    expect(await panel.posted()).toEqual([{ type: 'tryCommand', command: 'git push' }]);
    await panel.send({
      type: 'tried',
      command: 'git push',
      decision: { verdict: 'deny', by: 'rule', reason: 'A rule.' },
    });
    await expect.poll(() => page.getByRole('status').textContent()).toBe('DenyA rule.');
    await box('Command to try').fill('git status');
    expect(await page.getByRole('status').textContent()).not.toContain('Deny');
  });
});
