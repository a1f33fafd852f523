import { expect, test } from 'vitest';
import { anthropicClient } from '../../../src/extension/adapters/anthropic/client.ts';
import { call, startApi } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

/** Presses Retry Now at each countdown, and returns the countdowns as { text, ms }. */
function skipWaits(reins) {
  const waits = [];
  reins.conversation.log.listen({
    live({ type, text, until }) {
      if (type !== 'waiting' || !until) return;
      waits.push({ text, ms: until - Date.now() });
      reins.session.endurance.retryNow();
    },
  });
  return waits;
}

const times = (count, step) => Array.from({ length: count }, () => step);
const models = (reins) => reins.api.requests.map(({ model }) => model);
const OVERLOADED = { http: 529, message: 'Overloaded' };

test.for([
  ['overload', OVERLOADED],
  ['a server error', { http: 500 }],
  ['a rate limit', { http: 429 }],
  ...['drop', 'eof', 'error'].map((fault) => [
    `a stream's ${fault}`,
    { calls: [call('Write', { file_path: 'a', content: 'HALF' })], fault },
  ]),
])('sends the same request again after %s', async ([, step]) => {
  const reins = await harness({ mode: 'acceptEdits' });
  const waits = skipWaits(reins);
  expect(await reins.run([step, { say: 'Done.' }])).toMatchObject({ outcome: 'done' });
  expect(waits).toHaveLength(1);
  expect(reins.api.requests[1]).toEqual(reins.api.requests[0]);
  expect(reins.text('a')).toBeNull();
});

test('waits longer each time, and a script gives up in the end with the cause', async () => {
  const reins = await harness({ host: { attended: false }, api: { fallback: { http: 429, message: 'Slow down' } } });
  const waits = skipWaits(reins);
  const end = await reins.run([]);
  expect(end.notice).toMatchObject({
    text: expect.stringMatching(/Slow down.*gave up after 13 tries/),
    remedy: 'continue',
  });
  expect(waits[3].text).toContain('Retry 4 of 12');
  expect(waits[3].ms).toBeGreaterThan(waits[0].ms);
  expect(Math.max(...waits.map(({ ms }) => ms))).toBeLessThanOrEqual(40_001);
});

test('counts down what retry-after asks for, but does not sit out hours', async () => {
  const reins = await harness();
  const waits = skipWaits(reins);
  const end = await reins.run(['120', '7200'].map((seconds) => ({ http: 429, headers: { 'retry-after': seconds } })));
  expect(waits.map(({ ms }) => Math.round(ms / 60_000))).toEqual([2]);
  expect(end.notice.text).toContain('120 minutes');
});

test('Stop ends a countdown', async () => {
  const reins = await harness();
  const shown = [];
  reins.conversation.log.listen({
    live({ type, text }) {
      if (type === 'waiting' && shown.push(text) === 1) reins.conversation.lead.stop();
    },
  });
  expect(await reins.run([{ http: 429, headers: { 'retry-after': '600' } }])).toMatchObject({ outcome: 'stopped' });
  expect(shown).toEqual([expect.stringContaining('rate limit'), undefined]);
});

test.for([
  [{ http: 401 }, /API key/],
  [{ http: 429, errorCode: 'enforced_spend_limit_reached' }, /limit/],
  [{ http: 400, message: 'Unknown field' }, /Unknown field/],
])('stops at once on %j', async ([step, text]) => {
  const reins = await harness();
  expect((await reins.run([step])).notice.text).toMatch(text);
  expect(reins.api.requests).toHaveLength(1);
});

test('soon gives up on a server that has never answered', async () => {
  const gone = await startApi();
  await gone.close();
  const reins = await harness({ host: { model: anthropicClient({ baseUrl: gone.url, apiKey: 'key' }) } });
  const waits = skipWaits(reins);
  expect((await reins.run([])).notice.text).toContain(new URL(gone.url).host);
  expect(waits).toHaveLength(2);
});

test('keeps trying a server that has answered before', async () => {
  const reins = await harness();
  skipWaits(reins);
  expect(await reins.run([...times(6, { say: 'Half', fault: 'drop' }), { say: 'Done.' }])).toMatchObject({
    outcome: 'done',
  });
});

test('a fallback model finishes the turn, and the person is told', async () => {
  const reins = await harness();
  skipWaits(reins);
  await reins.run([...times(3, OVERLOADED), { calls: [call('Glob', { pattern: '*' })] }, { say: 'Done.' }]);
  await reins.run([{ say: 'Again.' }]);
  expect(models(reins)).toEqual([...times(3, 'claude-opus-5-6'), ...times(2, 'claude-opus-5-5'), 'claude-opus-5-6']);
  expect(reins.entries('notice').map(({ notice }) => notice.text)).toEqual([
    expect.stringContaining('claude-opus-5-5 takes over'),
  ]);
});

test('goes back to the chosen model when the server has no such fallback', async () => {
  const reins = await harness();
  skipWaits(reins);
  const end = await reins.run([...times(3, OVERLOADED), { http: 404 }, ...times(4, OVERLOADED), { say: 'Done.' }]);
  expect(end.outcome).toBe('done');
  expect(models(reins).filter((model) => model !== 'claude-opus-5-6')).toHaveLength(1);
});

test.for([
  ['claude-sonnet-5-6', 'claude-sonnet-5-6'],
  ['', 'claude-opus-5-6'],
])('with fallbackModel set to "%s", %s goes on', async ([fallbackModel, expected]) => {
  const reins = await harness();
  reins.put(`${reins.host.home}/settings.json`, JSON.stringify({ fallbackModel }));
  skipWaits(reins);
  await reins.run([...times(3, OVERLOADED), { say: 'Done.' }]);
  expect(models(reins).at(-1)).toBe(expected);
});
