import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { config, everything, via } from '../features/mcp/support.mjs';
import { sharedWindow } from '../support/window.mjs';

const EXTENSION = `exports.activate = async (context) => {
  const vscode = require('vscode');
  const reins = await vscode.extensions.getExtension('reins.reins').activate();
  context.subscriptions.push(reins.registerTool({ name: 'shout', description: 'Shouts.', run: ({ text }) => text.toUpperCase() }));
  vscode.window.setStatusBarMessage('Registered');
};`;

const window = sharedWindow({ prepare: ({ put }) => put('.mcp.json', config({ all: everything })) });

test('the page connects a server, whose image then shows in the chat', async () => {
  const { chat } = window;
  await window.send('/mcp ');
  await window.answer('all', 'Connect');
  await window
    .card('all')
    .getByText(/^Connected\. \d+ tools/)
    .waitFor();
  await window.answer('all', 'Details');
  await window.shown('get-tiny-image');
  await window.button('Back to Chat').click();

  await window.ask([
    { calls: [via('mcp__all__get-tiny-image'), via('mcp__all__trigger-elicitation-request')] },
    { say: 'Seen.' },
  ]);
  await window.answer('mcp__all__get-tiny-image', 'Accept');
  await chat.locator('img[src^="data:image/png"]').waitFor();
  await window.answer('mcp__all__trigger-elicitation-request', 'Accept');
  await window.answer('Questions', 'Skip');
  await window.shown('Seen.');
});

test('another extension registers a tool', async () => {
  const folder = join(window.home, 'profile/extensions/sample.shout-1.0.0');
  const manifest = {
    name: 'shout',
    publisher: 'sample',
    version: '1.0.0',
    engines: { vscode: '^1.100.0' },
    main: 'main.js',
    activationEvents: ['*'],
  };
  mkdirSync(folder);
  writeFileSync(join(folder, 'package.json'), JSON.stringify(manifest));
  writeFileSync(join(folder, 'main.js'), EXTENSION);
  const registry = join(folder, '../extensions.json');
  const added = {
    identifier: { id: 'sample.shout' },
    version: '1.0.0',
    location: { scheme: 'file', path: folder },
    relativeLocation: 'sample.shout-1.0.0',
  };
  writeFileSync(registry, JSON.stringify([...JSON.parse(readFileSync(registry, 'utf8')), added]));
  await window.reload();
  await window.openChat();
  await window.page.getByText('Registered').waitFor();

  await window.ask([{ calls: [via('shout', { text: 'hey' })] }, { say: 'Heard.' }]);
  await window.answer('shout', 'Accept');
  await window.shown('Heard.');
  expect(window.api.results().at(-1).text).toBe('HEY');
});
