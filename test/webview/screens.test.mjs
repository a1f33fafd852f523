import { expect, test } from 'vitest';
import { eachWithPanel } from './each-with-panel.mjs';

let panel, page, button, box;
eachWithPanel((opened) => ({ page, button, box } = panel = opened));

test('each provider sends its own fields, and no other’s key', async () => {
  await panel.reset([], { screen: 'welcome' });
  await page.getByLabel('API key').fill('dummy-key');
  const forms = {
    'Own server': { 'Server address': 'http://localhost:8080' },
    Bedrock: { Region: 'eu-west-1' },
    Vertex: { 'Project ID': 'bank' },
    Foundry: { 'Resource name': 'bank', 'API key': 'other' },
  };
  for (const [name, fields] of Object.entries(forms)) {
    await page.getByRole('radio', { name }).check();
    expect(await button('Connect').isDisabled()).toBe(true);
    for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    await page.keyboard.press('Enter');
  }
  expect((await panel.posted()).map(({ setup }) => setup)).toEqual([
    { provider: 'server', baseUrl: 'http://localhost:8080', apiKey: '' },
    { provider: 'bedrock', region: 'eu-west-1', profile: '', apiKey: '' },
    { provider: 'vertex', project: 'bank', region: '' },
    { provider: 'foundry', resource: 'bank', apiKey: 'other' },
  ]);
});

test('history puts active conversations first, and works by keyboard', async () => {
  const items = Array.from({ length: 1000 }, (_, index) => ({
    id: `c${index}`,
    title: `Chat ${index}`,
    status: index === 900 ? 'waiting' : 'idle',
    updatedAt: 1e12 - index,
  }));
  await panel.reset([], { screen: 'history' });
  await panel.send({ type: 'history', query: '', items });
  expect(await page.getByRole('group').first().innerText()).toMatch(/Chat 900\s+Waiting/);
  expect(await page.getByRole('group').count()).toBeLessThan(60);
  for (const key of ['ArrowDown', 'ArrowDown', 'F2', 'N', 'Enter']) await page.keyboard.press(key);
  await page.locator('.opener:focus').waitFor();
  for (const key of 'Enter Tab Enter Tab Tab Enter Tab Enter'.split(' ')) await page.keyboard.press(key);
  expect(await panel.posted()).toEqual([
    { type: 'rename', id: 'c0', title: 'N' },
    ...['open', 'openInTab', 'export', 'delete'].map((action) => ({ type: 'history', action, id: 'c0' })),
  ]);
  await box('Search conversations').fill('fees');
  await expect.poll(panel.posted).toEqual([{ type: 'listHistory', query: 'fees' }]);
  await page.keyboard.press('Escape');
  expect(await panel.posted()).toEqual([{ type: 'showChat' }]);
});

test('a page draws few of its 1,000 items, and keeps a half-typed answer when the host changes it', async () => {
  const action = { label: 'Rename', command: 'task', args: 'rename 1', ask: 'New name' };
  const items = Array.from({ length: 1000 }, (_, index) => ({
    label: `Task ${index}`,
    text: 'log',
    actions: [action],
  }));
  const pageOf = (all) => ({ title: 'Tasks', sections: [{ title: 'Open', items: all }] });
  await panel.reset([], { screen: 'page', page: pageOf(items) });
  await button('Details').nth(1).click();
  await button('Rename…').nth(1).click();
  await page.keyboard.type('Pay');
  await panel.update([], { page: pageOf([{ label: '<b>New</b>' }, ...items]) });
  await page.getByText('<b>New</b>').waitFor();
  await page.keyboard.type(' fees\n');
  expect(await page.getByRole('group', { name: 'Task 1', exact: true }).innerText()).toContain('log');
  expect(await page.getByRole('group').count()).toBeLessThan(60);
  expect(await panel.posted()).toEqual([
    { type: 'act', action: { label: 'Rename', command: 'task', args: 'rename 1 Pay fees' } },
  ]);
});

test('a notice unfolds its detail and runs its actions', async () => {
  const action = { label: 'Restart', command: 'mcp', args: 'restart' };
  await panel.reset([
    {
      kind: 'notice',
      id: 'n',
      notice: { level: 'warning', text: 'Stopped', detail: 'Port in use', actions: [action] },
    },
  ]);
  for (const name of ['Details', 'Restart']) await button(name).click();
  await page.getByText('Port in use').waitFor();
  expect(await panel.posted()).toEqual([{ type: 'act', action }]);
});
