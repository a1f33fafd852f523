import { expect, test } from 'vitest';
import { anthropicClient } from '../../../src/extension/adapters/anthropic/client.ts';
import { ask, reply, standIn } from './stand-in.mjs';

const [yes, no] = [{ supported: true }, { supported: false }];
const NEWER = {
  id: 'claude-opus-9',
  display_name: 'Claude Opus 9',
  max_input_tokens: 2_000_000,
  max_tokens: 256_000,
  capabilities: {
    effort: { ...yes, low: yes, medium: yes, high: yes, xhigh: null, max: no },
    thinking: { types: { adaptive: yes } },
    context_management: { clear_tool_uses_20250919: yes },
    image_input: yes,
    pdf_input: yes,
  },
};

async function service(data, connection) {
  const server = await standIn(({ path }, response) =>
    path === '/v1/messages' ? reply(response, 'Hi') : path === '/v1/models' && data ? { data } : undefined,
  );
  const client = anthropicClient({ baseUrl: server.url, apiKey: 'dummy-key', ...connection });
  const sent = async (...request) => (await ask(client, ...request), server.seen.at(-1));
  return { ...server, client, sent };
}

test.each(
  [
    ['default', 'claude-opus-5-6', 'claude-opus-5-6'],
    ['Sonnet', 'claude-sonnet-5-6', 'claude-sonnet-5-6'],
    ['opus[1m]', 'claude-opus-5-6', 'claude-opus-5-6'],
    ['haiku', 'claude-haiku-5-5', 'claude-haiku-5-5'],
    ['claude-opus-5', 'claude-opus-5', 'claude-opus-5'],
    ['claude-haiku-4-5-20251001', 'claude-haiku-4-5'],
    ['claude-sonnet-5-20260630', 'claude-sonnet-5'],
    ['eu.anthropic.claude-opus-4-6-v1', 'claude-opus-4-6'],
    ['anthropic/claude-sonnet-5.6', 'claude-sonnet-5-6'],
  ].map(([name, id, wire = name]) => [name, id, wire]),
)('%s is known without asking the server', async (name, id, wire) => {
  const { client, seen, paths } = await service([NEWER]);
  expect((await client.traits(name)).id).toBe(wire);
  expect((await ask(client, name)).model).toBe(id);
  expect(paths()).toEqual(['/v1/messages']);
  expect(seen[0].body.model).toBe(wire);
});

test('a newer model takes its traits from the Models API, which is asked once', async () => {
  const { client, sent, paths } = await service([NEWER]);
  expect(await client.traits(NEWER.id)).toMatchObject({
    label: 'Opus 9',
    contextWindow: 2_000_000,
    maxTokensCeiling: 256_000,
    efforts: ['low', 'medium', 'high'],
    clearsToolResults: true,
  });
  const { body } = await sent(NEWER.id, { effort: 'max' });
  expect(body).toMatchObject({ thinking: { type: 'adaptive' }, output_config: { effort: 'high' } });
  expect(paths()).toEqual(['/v1/models', '/v1/messages']);
});

test('the list is what the Models API returns, or else the table', async () => {
  const listed = await service([NEWER, { id: 'claude-sonnet-5-6' }, { id: 'claude-2', lifecycle: 'retired' }]);
  expect((await listed.client.list()).map(({ label }) => label)).toEqual(['Opus 9', 'Sonnet 5.6']);
  const { client } = await service();
  expect((await client.list())[0]).toMatchObject({ id: 'claude-opus-5-6', efforts: expect.arrayContaining(['xhigh']) });
  await client.check();
});

test('a model gets the nearest effort and the output limit that it takes', async () => {
  const { sent } = await service();
  expect((await sent('opus', { effort: 'xhigh' })).body.output_config).toEqual({ effort: 'xhigh' });
  expect((await sent('claude-opus-4-6', { effort: 'xhigh' })).body.output_config).toEqual({ effort: 'high' });
  const { body } = await sent('claude-haiku-4-5', { effort: 'low', maxTokens: 128_000 });
  expect([body.output_config, body.thinking, body.max_tokens]).toEqual([undefined, undefined, 64_000]);
});

test('old tool results are cleared only by a model that can', async () => {
  const { sent } = await service();
  const clearToolResults = { trigger: 90_000, keep: 8, atLeast: 20_000 };
  const { body, headers } = await sent('opus', { clearToolResults });
  expect(headers['anthropic-beta']).toBe('context-management-2025-06-27');
  expect(body.context_management.edits).toEqual([
    {
      type: 'clear_tool_uses_20250919',
      trigger: { type: 'input_tokens', value: 90_000 },
      keep: { type: 'tool_uses', value: 8 },
      clear_at_least: { type: 'input_tokens', value: 20_000 },
    },
  ]);
  const other = await sent('team-model', { clearToolResults });
  expect([other.body.context_management, other.headers['anthropic-beta']]).toEqual([undefined, undefined]);
  expect(other.body.system[0].cache_control).toBeDefined();
});

test('small work goes to Haiku only where that is sure to be there', async () => {
  const { client } = await service([{ id: 'claude-opus-5-6' }]);
  expect(client.smallModel('claude-opus-5-6')).toBe('claude-haiku-5-5');
  for (const name of ['qwen3', 'eu.anthropic.claude-opus-5-6']) expect(client.smallModel(name)).toBe(name);
  await client.list();
  expect(client.smallModel('claude-opus-5-6')).toBe('claude-opus-5-6');
  expect((await service([], { pinned: { haiku: 'team-small' } })).client.smallModel('opus')).toBe('team-small');
});

test('thinking from a local model is not shown to Claude, which would refuse it', async () => {
  const { sent } = await service();
  const text = { type: 'text', text: 'Text' };
  const user = { role: 'user', content: [text] };
  const assistant = { role: 'assistant', content: [{ type: 'thinking', thinking: 'Hm', signature: '' }, text] };
  expect((await sent('opus', { messages: [user, assistant, user] })).body.messages[1].content).toEqual([text]);
});

test('an edit is streamed as it is written', async () => {
  const server = await standIn((_, response) => reply(response, { id: 'toolu_1', name: 'Edit', input: { a: 1 } }));
  const live = [];
  const client = anthropicClient({ baseUrl: server.url, apiKey: 'dummy-key' });
  await ask(client, 'opus', { tools: [{ name: 'Read' }, { name: 'Edit' }] }, { onLive: (event) => live.push(event) });
  expect(server.seen[0].body.tools).toEqual([{ name: 'Read' }, { name: 'Edit', eager_input_streaming: true }]);
  expect(live.at(-1)).toEqual({ type: 'delta', index: 0, text: '{"a":1}' });
});

test('the picker offers a pinned model in place of the usual one', async () => {
  const { client } = await service(undefined, { pinned: { opus: 'eu.anthropic.claude-opus-5-5' } });
  expect((await client.list())[0]).toMatchObject({ id: (await client.traits('opus')).id, label: 'Opus 5.5' });
});

test('a gateway without a key supplies the default, but a chosen model is never swapped for another Claude', async () => {
  const { sent } = await service([{ id: 'other' }, { id: 'team/claude-opus-5-5' }], { apiKey: undefined });
  const names = [];
  for (const name of ['default', 'claude-opus-5-5', 'haiku']) names.push((await sent(name)).body.model);
  expect(names).toEqual(['team/claude-opus-5-5', 'team/claude-opus-5-5', 'claude-haiku-5-5']);
});
