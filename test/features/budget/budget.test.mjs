import { expect, test } from 'vitest';
import { costOf, priceOf } from '../../../src/extension/features/budget/prices.ts';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

/** One dollar on Opus 5.6. */
const DOLLAR = { input_tokens: 0, output_tokens: 50_000 };
const work = { calls: [call('Glob', { pattern: '*' })], usage: DOLLAR };
const done = { say: 'Done.', usage: DOLLAR };
const cached = (read, written) => ({
  input_tokens: 1000,
  output_tokens: 2000,
  cache_read_input_tokens: read,
  cache_creation_input_tokens: written,
});

function aside(reins, model = 'claude-opus-5-6') {
  const messages = [{ role: 'user', content: [{ type: 'text', text: 'Judge this.' }] }];
  return reins.conversation.lead.aside(
    'test',
    { model, system: '', tools: [], messages },
    new AbortController().signal,
  );
}

test('prices each kind of token, and a long prompt at its own rate', () => {
  expect(costOf(cached(100_000, 10_000), priceOf('claude-opus-5-6', {}))).toBeCloseTo(0.004 + 0.04 + 0.02 + 0.05, 9);
  const haiku = priceOf('claude-haiku-5-5', {});
  expect(costOf({ input_tokens: 100_000, output_tokens: 0 }, haiku)).toBeCloseTo(0.01, 9);
  expect(costOf({ input_tokens: 200_000, output_tokens: 0 }, haiku)).toBeCloseTo(0.1, 9);
});

test.for([
  ['opus', 1],
  ['us.anthropic.claude-opus-5-6-v1:0', 1],
  ['anthropic/claude-opus-5.6', 1],
  ['claude-opus-5-7', null],
  ['qwen', null],
])('a reply from %s costs %s', async ([model, usd]) => {
  const reins = await harness({ host: { defaults: { model }, caps: { usd: usd && 5 } } });
  await reins.run([done]);
  expect(reins.session.endurance.costs().conversation).toMatchObject({ usd, output: 50_000 });
});

test('adds up the turn and the conversation, with side calls and cache misses, also after a reload', async () => {
  const reins = await harness();
  await reins.run([{ say: 'One.', usage: cached(0, 9000) }]);
  await reins.run([{ ...work, usage: cached(9000, 0) }, { say: 'Two.', usage: cached(0, 9000) }, done]);
  await aside(reins);
  await reins.reload();
  const { turn, conversation } = reins.session.endurance.costs();
  expect(turn).toMatchObject({
    calls: 3,
    input: 2000,
    output: 54_000,
    cacheRead: 9000,
    cacheHitRate: 0.45,
    cacheMisses: 1,
  });
  expect(conversation).toMatchObject({
    calls: 4,
    cacheWrite: 18_000,
    usd: expect.closeTo(1 + 3 * 0.044 + 0.09 + 0.0018, 9),
  });
});

test('a side call to a model without a price does not slip past the spending cap', async () => {
  const reins = await harness({ host: { caps: { usd: 5 }, attended: false } });
  await reins.run([done, done]);
  await aside(reins, 'qwen');
  expect((await reins.run([])).notice.text).toContain('price of qwen is not known');
});

test('pauses at the spending cap, through a reload, and goes on for as much again', async () => {
  const reins = await harness({ host: { caps: { usd: 2 } }, api: { fallback: work } });
  reins.start([]);
  const [asked] = await reins.proposals();
  expect(asked).toMatchObject({
    calls: [],
    request: { title: 'Spending cap reached', subject: expect.stringContaining('$2.00') },
  });
  await reins.reload();
  await expect
    .poll(async () => {
      await reins.conversation.approvals.answer(asked.id, { kind: 'accept' });
      return reins.api.requests.length;
    })
    .toBe(4);
  await reins.answer({ kind: 'reject' });
  expect((await reins.finish()).notice.text).toContain('$4.00');
  expect(reins.api.requests).toHaveLength(4);
});

test('side calls count towards the cap, and many that meet it share one question', async () => {
  const reins = await harness({ host: { caps: { usd: 1 } }, api: { fallback: done } });
  await reins.run([]);
  const verifiers = Promise.allSettled(Array.from({ length: 20 }, () => aside(reins)));
  await reins.answer({ kind: 'reject' });
  expect((await verifiers).map(({ status }) => status)).not.toContain('fulfilled');
  expect(reins.entries('proposal')).toHaveLength(1);
  expect(reins.api.requests).toHaveLength(1);
});

test('the turn cap counts from each message', async () => {
  const reins = await harness({ host: { caps: { turns: 2 } } });
  expect(await reins.run([work, done])).toMatchObject({ outcome: 'done' });
  reins.start([work, work, done]);
  expect((await reins.answer({ kind: 'accept' })).request.title).toBe('Turn cap reached');
  expect(await reins.finish()).toMatchObject({ outcome: 'done' });
});

test('a cap that is raised before a reload asks no more', async () => {
  const reins = await harness({ host: { caps: { usd: 1 } } });
  reins.start([work, done]);
  await reins.proposals();
  reins.host.caps = { usd: 10 };
  await reins.reload();
  expect(await reins.finish()).toMatchObject({ outcome: 'done' });
  expect(reins.entries('answer')).toMatchObject([{ by: 'default', closed: true }]);
});

test('asks once before using a model that the spending cap cannot count', async () => {
  const reins = await harness({ host: { caps: { usd: 1 }, defaults: { model: 'qwen' } } });
  reins.start([work, work, done]);
  expect((await reins.answer({ kind: 'accept' })).request.title).toBe('Unknown price');
  expect(await reins.finish()).toMatchObject({ outcome: 'done' });
});

test('a resumed conversation sends the same bytes again, whatever has changed around it', async () => {
  const reins = await harness({ files: { 'CLAUDE.md': 'Use tabs.' } });
  await reins.run([{ think: 'Hm.', ...work }, done]);
  reins.put('CLAUDE.md', 'Use spaces.');
  reins.host.rules.deny.push('Grep');
  await reins.reload();
  await reins.run([done]);
  const [, before, after] = reins.api.requests;
  expect(JSON.stringify([after.tools, after.system])).toBe(JSON.stringify([before.tools, before.system]));
  expect(after.messages[0].content.map(({ text }) => text)).toEqual(before.messages[0].content.map(({ text }) => text));
});

test("takes prices from the person's settings at once, and never from the project's", async () => {
  const prices = (output) => JSON.stringify({ prices: { qwen: { input: 0, output } } });
  const reins = await harness({ files: { '.claude/settings.json': prices(0) }, host: { defaults: { model: 'qwen' } } });
  const cost = () => reins.session.endurance.costs().conversation.usd;
  await reins.run([done]);
  expect(cost()).toBeNull();
  reins.put(`${reins.host.home}/settings.json`, prices(10));
  expect(cost()).toBe(0.5);
});

test.for(['4', { input: 1 }, { input: -1, output: 1 }, { input: 1, output: 1, cache_read: 1 }])(
  'a price of %j is reported and unknown',
  async (price) => {
    const reins = await harness();
    reins.put(`${reins.host.home}/settings.json`, JSON.stringify({ prices: { 'claude-opus-5-6': price } }));
    await reins.run([work, done]);
    expect(reins.session.endurance.costs().conversation.usd).toBeNull();
    expect(reins.entries('notice').map(({ notice }) => notice.text)).toEqual([
      expect.stringContaining('no valid price'),
    ]);
  },
);

const delegate = (more) => ({
  calls: [call('Agent', { description: 'Work', prompt: 'Work.', ...more })],
  usage: DOLLAR,
});

test('one Reject at a cap that a child met stops the whole run', async () => {
  const reins = await harness({ host: { caps: { usd: 1 } } });
  reins.start([delegate()]);
  await reins.answer({ kind: 'reject' });
  expect(await reins.finish()).toMatchObject({ agent: 'lead', outcome: 'stopped' });
  expect(reins.entries('proposal')).toHaveLength(1);
});

test('a turn that a report begins costs what was spent since the turn before', async () => {
  const reins = await harness();
  let release;
  reins.api.route('Work.', [{ ...done, hold: new Promise((resolve) => (release = resolve)) }]);
  reins.start([delegate({ run_in_background: true }), done, done]);
  await expect.poll(() => reins.entries('end').length).toBe(1);
  release();
  await reins.finish();
  const turns = reins.entries('end').filter(({ agent }) => agent === 'lead');
  expect(turns.map(({ recap }) => recap.spending.usd)).toEqual([2, 2]);
  expect(reins.session.endurance.costs().turn.usd).toBe(4);
});
