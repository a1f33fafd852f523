import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { SERVER, bash, freePort, shell, sleeper } from './support.mjs';

const AWAIT_GO = 'until [ -e go ]; do sleep 0.02; done';
const wait = async (reins, input) => (await reins.call(call('Job', input)))[0].text;
const type = (reins, text) => reins.session.composer.submit({ text });

test.each([true, false])('the agent waits for a text or a port (sandbox: %s)', async (enabled) => {
  const reins = await shell({ files: { 'server.cjs': SERVER }, settings: { sandbox: { enabled } } });
  const port = await freePort();
  const id = await reins.job(`echo early; ${AWAIT_GO}; node server.cjs ${port}`);
  expect(await wait(reins, { id, text: 'early' })).toBe('early\n[running]');
  expect(await wait(reins, { id, text: 'early', port, timeout: 50 })).toBe(
    `[running]\n["early" did not appear and port ${port} did not open within 0.05 s]`,
  );
  reins.put('go', '');
  expect(await wait(reins, { id, text: 'ready', port })).toBe(`ready\n[running]\n[port ${port} is open]`);
});

test('a wait ends with the job, which is then not announced again', async () => {
  const reins = await shell();
  const id = await reins.job(`${AWAIT_GO}; echo broken; exit 3`);
  reins.start([{ calls: [call('Job', { id, text: 'ready' })] }, { say: 'Done.' }]);
  await expect.poll(() => reins.entries('decision').length).toBe(2);
  reins.put('go', '');
  await reins.finish();
  expect(reins.api.results().at(-1).text).toBe('broken\n[exit 3]\n["ready" did not appear before the job ended]');
  expect(JSON.stringify(reins.entries('queued'))).not.toContain('is over');
});

test('a running command moves to the background, shows in a terminal, and reports its end', async () => {
  let shown = '';
  const showOutput = (_, follow) => void follow((text) => (shown += text));
  const reins = await shell({ host: () => ({ showOutput }) });
  let live = '';
  reins.conversation.log.listen({ live: (event) => event.type === 'output' && (live += event.text) });
  reins.start([{ calls: [bash(`echo one; ${AWAIT_GO}; echo two`)] }, { say: 'Moved.' }, { say: 'Heard.' }]);
  await expect.poll(() => live).toBe('one\n');
  await type(reins, `/background ${reins.entries('decision')[0].call}`);
  await reins.finish();
  const [, id] = /^one\n\[The user moved this to the background\. Started job (\w+)/.exec(reins.api.results()[0].text);
  await expect(type(reins, '/background')).rejects.toThrow('not running');

  await type(reins, `/job open ${id}`);
  reins.put('go', '');
  await expect.poll(() => reins.entries('end').length).toBe(2);
  expect([shown, live]).toEqual(['one\ntwo\n\n[exit 0]\n', 'one\n']);
  expect(await reins.readJob(id)).toBe('two\n[exit 0]');
});

test('one page lists the turn, jobs and schedules, and Stop All stops them', async () => {
  const reins = await shell();
  const { command, running } = sleeper();
  await wait(reins, { id: await reins.job(`echo up; ${command}`), text: 'up' });
  await type(reins, '/schedule 1d Look');
  reins.start([{ say: 'Slow.', hold: new Promise(() => undefined) }]);
  const page = await type(reins, '/running');
  const states = () => page().sections.map(({ items }) => items.map(({ state }) => state).join());
  expect(states()).toEqual(['busy', 'busy', 'ok']);
  expect(page().sections[1].items[0].text).toBe('up');

  const [stopAll] = page().actions;
  await type(reins, `/${stopAll.command} ${stopAll.args}`);
  await reins.finish();
  expect([states(), running(), reins.conversation.busy]).toEqual([['', 'off', 'off'], false, false]);
});
