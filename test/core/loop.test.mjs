import { describe, expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { harness } from '../support/harness.mjs';

const files = { 'a.txt': 'alpha\n', 'b.txt': 'beta\n' };
const read = (file_path) => call('Read', { file_path });
const write = (file_path, content) => call('Write', { file_path, content });
const never = new Promise(() => undefined);

test('runs parallel calls and ends when the model has nothing more to ask', async () => {
  const reins = await harness({ files });
  const end = await reins.run([{ say: 'Looking.', calls: [read('a.txt'), read('b.txt')] }, { say: 'Done.' }]);
  expect(end.outcome).toBe('done');
  expect(reins.api.results().map(({ text }) => text)).toEqual(['1→alpha', '1→beta']);
});

test('marks the system prompt and the last two user messages for the cache', async () => {
  const reins = await harness({ files });
  await reins.run([{ calls: [read('a.txt')] }, { calls: [read('b.txt')] }, { say: 'Done.' }]);
  const { system, messages, thinking } = reins.api.requests.at(-1);
  expect(system[0].cache_control).toEqual({ type: 'ephemeral' });
  expect(messages.map(({ content }) => Boolean(content.at(-1).cache_control))).toEqual([
    false,
    false,
    true,
    false,
    true,
  ]);
  expect(thinking).toEqual({ type: 'adaptive', display: 'summarized' });
});

test('returns thinking intact and in order, across a reload and a change of mode', async () => {
  const reins = await harness({ files });
  const blocks = [
    { type: 'thinking', thinking: ' spaces and 😀 \n' },
    { type: 'redacted_thinking', data: 'opaque' },
    { type: 'tool_use', ...read('a.txt') },
    { type: 'thinking', thinking: '' },
  ];
  await reins.run([
    { blocks, calls: [read('b.txt')] },
    { think: 'More.', say: 'Done.' },
  ]);
  await reins.reload();
  reins.conversation.choose({ mode: 'acceptEdits' });
  await reins.run([{ say: 'Again.' }], 'And now?');
  const types = reins.api.requests.at(-1).messages[1].content.map(({ type }) => type);
  expect(types).toEqual(['thinking', 'redacted_thinking', 'tool_use', 'thinking', 'tool_use']);
});

test('a read starts while the reply streams, and a write and what follows it wait', async () => {
  const reins = await harness({ files, mode: 'acceptEdits' });
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  reins.start([{ calls: [read('a.txt'), write('c.txt', 'new\n'), read('c.txt')], hold }, { say: 'Done.' }]);
  await expect.poll(() => reins.entries('decision').length).toBe(1);
  reins.put('a.txt', 'changed too late\n');
  expect(reins.text('c.txt')).toBeNull();
  release();
  await reins.finish();
  expect(reins.api.results().map(({ text }) => text)).toEqual(['1→alpha', 'Created c.txt.', '1→new']);
});

test('a message sent during a turn reaches the next step, unless it is withdrawn', async () => {
  const reins = await harness({ files });
  reins.start([{ calls: [write('c.txt', 'x')] }, { say: 'Done.' }]);
  await reins.proposals();
  reins.conversation.send('KEPT');
  reins.conversation.send('WITHDRAWN');
  reins.conversation.lead.inbox.withdraw(reins.conversation.lead.inbox.waiting[1].id);
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  expect(reins.api.history()).toContain('KEPT');
  expect(reins.api.history()).not.toContain('WITHDRAWN');
});

test('blank text and an empty reply are not sent back', async () => {
  const reins = await harness({ files });
  await reins.run([{ say: '\n\n', calls: [read('a.txt')] }, {}]);
  expect((await reins.run([{ say: 'Hello.' }], 'Are you there?')).outcome).toBe('done');
});

describe('bad calls get an error and the turn goes on', () => {
  test.each([
    ['an unknown tool', call('Teleport', {}), /no tool named Teleport.*Read/],
    ['a missing field', call('Write', { file_path: 'c.txt' }), /content/],
    ['input that is not JSON', call('Write', '{"file_path": "c.txt", "content": "x",}'), /not valid JSON/],
    ['input that is not an object', call('Write', '["c.txt"]'), /not valid JSON/],
    ['half an emoji', call('Write', '{"file_path": "c.txt", "content": "\\ud83d"}'), /not valid JSON/],
  ])('%s', async (_, bad, message) => {
    const reins = await harness({ mode: 'acceptEdits' });
    expect(await reins.call(bad)).toMatchObject([{ isError: true, text: expect.stringMatching(message) }]);
    expect(reins.text('c.txt')).toBeNull();
  });
});

describe('stop reasons', () => {
  test('max_tokens runs neither the cut call nor the writes before it', async () => {
    const reins = await harness({ mode: 'acceptEdits' });
    const calls = [write('whole.txt', 'x'), write('cut.txt', 'one TWO')];
    await reins.run([{ calls, cutAt: 'TWO', stop: 'max_tokens' }, { say: 'Done.' }]);
    expect([reins.text('whole.txt'), reins.text('cut.txt')]).toEqual([null, null]);
    for (const { text } of reins.api.results()) expect(text).toMatch(/output limit/);
  });

  test('cut text is continued, but not for ever', async () => {
    const reins = await harness({ api: { fallback: { say: 'On and on', stop: 'max_tokens' } } });
    const end = await reins.run([]);
    expect(end).toMatchObject({ outcome: 'failed', notice: { remedy: 'continue' } });
    expect(reins.api.history()).toContain('Go on from where it was cut');
  });

  test('pause_turn sends the reply back as it is', async () => {
    const reins = await harness();
    await reins.run([{ say: 'Paused.', stop: 'pause_turn' }, { say: 'Done.' }]);
    expect(reins.api.requests[1].messages.at(-1)).toEqual({
      role: 'assistant',
      content: [{ type: 'text', text: 'Paused.' }],
    });
  });

  test('a refusal is explained and its calls do not run', async () => {
    const reins = await harness({ mode: 'acceptEdits' });
    const stopDetails = { category: 'cyber', explanation: 'Not this.' };
    const end = await reins.run([{ calls: [write('c.txt', 'x')], stop: 'refusal', stopDetails }]);
    expect(end.notice.text).toMatch(/refused.*cyber: Not this\./);
    expect(reins.text('c.txt')).toBeNull();
  });

  test('schema_enforcement_failed discards the reply and tries again', async () => {
    const reins = await harness({ mode: 'acceptEdits' });
    const end = await reins.run([
      { calls: [write('c.txt', 'x')], stop: 'schema_enforcement_failed' },
      { say: 'Done.' },
    ]);
    expect(end.outcome).toBe('done');
    expect(reins.api.history()).not.toContain('c.txt');
    expect(reins.text('c.txt')).toBeNull();
  });
});

describe('Stop', () => {
  test('during a stream keeps the text so far and drops the calls', async () => {
    const reins = await harness({ files });
    reins.start([{ think: 'Hm.', say: 'SO FAR', calls: [read('a.txt')], hold: never }]);
    await expect.poll(() => reins.entries('decision').length).toBe(1);
    reins.conversation.lead.stop();
    expect((await reins.finish()).outcome).toBe('stopped');
    await reins.run([{ say: 'Done.' }], 'Go on.');
    expect(reins.api.requests.at(-1).messages[1].content).toEqual([{ type: 'text', text: 'SO FAR' }]);
  });

  test('before the server answers ends the turn', async () => {
    const reins = await harness();
    reins.start([() => never]);
    await expect.poll(() => reins.api.requests.length).toBe(1);
    reins.conversation.lead.stop();
    expect((await reins.finish()).outcome).toBe('stopped');
  });

  test('during an approval gives every call a result, and a message sent at once starts the next turn', async () => {
    const reins = await harness({ files });
    reins.start([{ calls: [write('c.txt', 'x'), read('a.txt'), write('d.txt', 'y')] }, { say: 'Done.' }]);
    await reins.proposals();
    reins.conversation.lead.stop();
    reins.conversation.send('Something else.');
    expect((await reins.finish()).outcome).toBe('done');
    expect(reins.api.results().map(({ text }) => /stopped/.test(text))).toEqual([true, true, true]);
    expect(reins.conversation.approvals.pending).toEqual([]);
    expect(reins.text('c.txt')).toBeNull();
  });
});

test('a turn that a reload cut mid-stream waits for the person', async () => {
  const reins = await harness();
  reins.start([{ say: 'Half', hold: never }], 'FIRST');
  await expect.poll(() => reins.api.requests.length).toBe(1);
  await reins.reload();
  expect(await reins.finish()).toMatchObject({ outcome: 'stopped', notice: { remedy: 'continue' } });
  expect(reins.api.requests).toHaveLength(1);
});

test('a wrong key stops at once with the next step', async () => {
  const reins = await harness({ api: { apiKey: 'another' } });
  expect((await reins.run([])).notice).toMatchObject({ text: expect.stringMatching(/API key/), remedy: 'setup' });
});
