import { expect, test } from 'vitest';
import { eachWithPanel } from './each-with-panel.mjs';
import { mention, PNG, said } from './fixtures.mjs';
import { transfer } from './transfer.mjs';

let panel, page, button, box;
eachWithPanel((opened) => ({ page, button, box } = panel = opened));

const typed = () => box('Message').inputValue();
const chips = () => page.locator('.composer .chip').allInnerTexts();
const sent = async () => (await panel.posted()).filter(({ type }) => type === 'send');
const options = () => page.getByRole('option').allInnerTexts();
async function press(...keys) {
  for (const key of keys) await page.keyboard.press(key);
}

test('a mention is picked by keyboard, never from an older answer, and becomes a chip', async () => {
  await panel.reset();
  await box('Message').fill('Mail me@acc about  please');
  await press(...Array(7).fill('ArrowLeft'), '@', 'a');
  await expect.poll(async () => (await panel.posted()).at(-1)).toEqual({ type: 'mention', query: 'a' });
  await panel.send({ type: 'mentions', query: 'a', mentions: [mention('all.js')] });
  await press('c', 'Enter');
  expect(await chips()).toEqual([]);
  await panel.send({ type: 'mentions', query: 'ac', mentions: [mention('act.js'), mention('account.js')] });
  await press('ArrowDown', 'Enter', 'Enter');
  expect(await sent()).toEqual([
    { type: 'send', text: 'Mail me@acc about @account.js please', attachments: [mention('account.js').attachment] },
  ]);
});

test('commands complete, show their help, and run at once only when they take nothing more', async () => {
  await panel.reset([], { status: 'working' });
  await box('Message').fill('/c');
  expect(await options()).toEqual([expect.stringMatching(/^\/clear/), expect.stringMatching(/^\/compact \[focus]/)]);
  await press('Escape');
  expect([await options(), await panel.posted()]).toEqual([[], []]);
  await press('o', 'Enter');
  expect(await typed()).toBe('/compact ');
  await page.getByText('Summarise the conversation').waitFor();
  for (const text of ['/cl', '/model', '/usr/bin is odd'])
    await box('Message')
      .fill(text)
      .then(() => press('Enter'));
  expect((await sent()).map(({ text }) => text)).toEqual(['/clear', '/model', '/usr/bin is odd']);
});

test('the open file is sent only while its chip shows', async () => {
  const activeFile = { kind: 'open', path: '/code/bank/a.js' };
  await panel.reset([], { activeFile });
  expect(await button('Send').isDisabled()).toBe(true);
  await box('Message').fill('Explain');
  expect(await chips()).toEqual(['a.js']);
  await press('Enter', '!', 'l', 's');
  expect(await chips()).toEqual([]);
  await press('Enter');
  expect((await sent()).map(({ attachments }) => attachments)).toEqual([[activeFile], []]);
  await button('Stop Sharing the Open File').click();
  await panel.update([], { activeFile: null, shareOpenFile: false });
  await button('Share the Open File').click();
  expect((await panel.posted()).map(({ on }) => on)).toEqual([false, true]);
});

test('a selection that was removed or left out stays out until another is made', async () => {
  const activeFile = { kind: 'selection', path: '/code/bank/a.js', startLine: 2, endLine: 5, text: 'code' };
  await panel.reset([], { activeFile });
  await panel.send({ type: 'compose', attachments: [activeFile], text: 'First' });
  await button('Remove a.js:2-5').click();
  await press('Enter');
  await panel.update([], { activeFile: { ...activeFile, endLine: 6 } });
  await button('Leave Out the Open File').click();
  await press('x', 'Enter');
  expect((await sent()).map(({ attachments }) => attachments)).toEqual([[], []]);
});

test('a large paste becomes a chip that can be read, and one past the limit is refused', async () => {
  await panel.reset();
  expect(await transfer(box('Message'), 'paste', { texts: { 'text/plain': ['short'] } })).toBe(true);
  for (const line of ['one\n', 'two\n'])
    await transfer(box('Message'), 'paste', { texts: { 'text/plain': [line, 40] } });
  await transfer(box('Message'), 'paste', { texts: { 'text/plain': ['x', 10_000_000] } });
  expect(await page.getByRole('alert').innerText()).toMatch(/10,000,000 characters.*holds 1,000,000/);
  await page.getByRole('link', { name: 'Pasted 40 lines' }).last().click();
  expect(await page.locator('.preview').textContent()).toBe('two\n'.repeat(40));
  await button('Send').click();
  expect((await sent())[0].attachments.map(({ text }) => text)).toEqual(['one\n'.repeat(40), 'two\n'.repeat(40)]);

  for (const letter of 'ab') await transfer(box('Message'), 'paste', { texts: { 'text/plain': [letter, 600_000] } });
  await button('Send').click();
  expect(await page.getByRole('alert').innerText()).toContain('1,200,000 characters');
  expect([await sent(), (await chips()).length]).toEqual([[], 2]);
});

test('dropped files become chips, and each that cannot is named', async () => {
  await panel.reset();
  const files = [
    { name: 'good.png', type: 'image/png', base64: PNG },
    { name: 'notes.txt', type: 'text/plain', base64: btoa('\xEF\xBB\xBFhello') },
    { name: 'broken.png', type: 'image/png', base64: btoa('no picture') },
    { name: 'huge.pdf', type: 'application/pdf', size: 31 * 2 ** 20 },
    { name: 'a.out', type: '', size: 10 },
  ];
  await transfer(box('Message'), 'drop', { files });
  expect(await page.getByRole('alert').innerText()).toMatch(
    /^broken.png is not.*\nhuge.pdf is larger than 30 MB.\na.out is not/,
  );
  await transfer(box('Message'), 'drop', { texts: { 'text/uri-list': ['# files\r\nfile:///a.js\r\nfile:///b.js'] } });
  await button('Send').click();
  const attachments = [
    { kind: 'media', label: 'good.png', mediaType: 'image/png', data: PNG },
    { kind: 'text', label: 'notes.txt', text: 'hello' },
  ];
  expect(await panel.posted()).toEqual([
    { type: 'drop', uris: ['file:///a.js', 'file:///b.js'] },
    { type: 'send', text: '', attachments },
  ]);
});

test('Up recalls earlier prompts, also after a reload, and never replaces typed text', async () => {
  await panel.reset([said(1, 'first')]);
  await box('Message').fill('second');
  await press('Enter');
  await page.reload();
  await panel.reset([said(1, 'first'), said(2, 'second')]);
  await box('Message').focus();
  const seen = [];
  for (const key of ['ArrowUp', 'ArrowUp', 'ArrowDown', 'ArrowDown', 'x', 'ArrowUp'])
    await press(key).then(async () => seen.push(await typed()));
  expect(seen).toEqual(['second', 'first', 'second', '', 'x', 'x']);
});

test('a queued message is edited or sent now, and an edit that comes too late is kept', async () => {
  await panel.reset([], { status: 'working', queue: [{ id: 7, text: 'Later', chips: [], later: true }] });
  await button('Edit in queue').click();
  await press('!', 'Enter', 'a', 'Control+Enter');
  await button('Send Now').click();
  expect(await panel.posted()).toEqual([
    { type: 'requeue', id: 7, text: 'Later!' },
    { type: 'send', text: 'a', attachments: [], now: true },
    { type: 'requeue', id: 7, now: true },
  ]);
  await button('Edit in queue').click();
  await press('?');
  await panel.update([], { queue: [] });
  await expect.poll(typed).toBe('Later?');
});

test('effort is offered for the models that have it', async () => {
  await panel.reset();
  await button('Model: Opus 5.6').click();
  expect(await page.getByRole('menuitemradio', { checked: true }).allInnerTexts()).toEqual(['Opus 5.6', 'High']);
  await press('End', 'Enter');
  expect(await panel.posted()).toEqual([{ type: 'choose', choices: { effort: 'max' } }]);
  await panel.update([], { choices: { mode: 'default', model: 'claude-haiku-5-5', effort: 'max' } });
  await button('Model: Haiku 5.5').click();
  expect(await page.getByRole('menuitemradio').count()).toBe(2);
});
