import { afterAll, expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { sharedWindow } from '../support/window.mjs';
import { startReceiver } from '../telemetry/receiver.mjs';

const receiver = await startReceiver();
afterAll(receiver.close);

const window = sharedWindow({
  prepare({ put }) {
    const terminal = { OTEL_SERVICE_NAME: 'from-the-project' };
    put('.vscode/settings.json', JSON.stringify({ 'terminal.integrated.env.linux': terminal }));
    return { env: { ...receiver.env, OTEL_BSP_SCHEDULE_DELAY: '50' } };
  },
});

const touch = (name) => [{ calls: [call('Bash', { command: `touch ${name}` })] }, { say: `Made ${name}.` }];

test('the insights page offers a rule that removes a prompt, and the turns reach the collector', async () => {
  await window.ask(touch('one'));
  await window.button('Accept').click();
  await window.shown('Made one.');

  await window.runCommand('Reins: Show Insights');
  await window.shown('1 of 1 task (100%)');
  await window.shown('Allow Bash(touch *)');
  await window.page.screenshot({ path: '.cache/screenshots/insights.png' });
  await window.button('Always Allow').click();
  await window.shown('Saved for');
  await window.button('Back to Chat').click();

  await window.ask(touch('two'));
  await window.shown('Made two.');
  expect(window.text('two')).toBe('');
  await window.send('/stats 7');
  await window.shown('2 of 2 tasks (100%)');

  await expect.poll(() => receiver.named('invoke_agent reins')).toHaveLength(2);
  expect(receiver.named('wait command')).toMatchObject([{ resource: { 'service.name': 'reins' } }]);
});
