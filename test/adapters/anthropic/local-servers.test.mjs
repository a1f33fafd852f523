import { afterEach, expect, test, vi } from 'vitest';
import { anthropicClient } from '../../../src/extension/adapters/anthropic/client.ts';
import { cli } from '../../support/cli.mjs';
import { ask, events, failure, reply, said, standIn, write } from './stand-in.mjs';

const LISTING = { '/v1/models': { data: [{ id: 'nomic-embed-text' }, { id: 'small:2b' }] } };
const LLAMA_CPP = {
  ...LISTING,
  '/props': { default_generation_settings: { n_ctx: 8192 }, modalities: { vision: false } },
};

async function local(pages, answer = (_, response) => reply(response, 'Hi')) {
  const server = await standIn((request, response) => {
    const page = request.path === '/v1/messages' ? answer : pages[request.path];
    return typeof page === 'function' ? page(request, response) : page;
  });
  return { ...server, client: anthropicClient({ baseUrl: server.url }) };
}

function ollama() {
  const models = [];
  return {
    ...LISTING,
    '/api/ps': { models },
    '/api/generate': ({ body }) => ({ done: models.push({ name: body.model, context_length: 4096 }) > 0 }),
    '/api/show': { capabilities: ['tools'] },
  };
}

afterEach(() => void vi.useRealTimers());

test.each([
  ['llama.cpp', LLAMA_CPP, 8192],
  ['Ollama', ollama(), 4096],
  [
    'LM Studio',
    { ...LISTING, '/api/v0/models': { data: [{ id: 'small:2b', loaded_context_length: 16_384 }] } },
    16_384,
  ],
  ['vLLM', { '/v1/models': { data: [{ id: 'small:2b', max_model_len: 12_000 }] } }, 12_000],
  ['a server that does not say', LISTING, 32_768],
])('with only the address of %s, its model gets a plain request', async (_, pages, window) => {
  const { client, seen } = await local(pages);
  expect(await client.traits('default')).toMatchObject({ id: 'small:2b', contextWindow: window, efforts: [] });
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/png', data: 'AAAA' } };
  const result = { type: 'tool_result', tool_use_id: 'a', content: [{ ...image, type: 'document' }] };
  const more = { effort: 'max', messages: [{ role: 'user', content: [result, image] }] };
  expect((await ask(client, client.smallModel('default'), more)).model).toBe('small:2b');
  const { body } = seen.at(-1);
  expect(body).toMatchObject({ model: 'small:2b', max_tokens: window / 4 });
  expect(JSON.stringify(body)).not.toMatch(/cache_control|thinking|output_config|AAAA/);
  expect(JSON.stringify(body)).toMatch(/cannot read documents.*cannot read images/);
});

test('the command line needs only the address, with or without /v1', async () => {
  const { url, seen } = await local(LLAMA_CPP);
  const { run } = await cli();
  const result = await run(['-p', 'Hello'], { env: { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: `${url}/v1/` } });
  expect(result).toMatchObject({ code: 0, stdout: 'Hi\n' });
  expect(seen.at(-1).body.model).toBe('small:2b');
});

test('a server that is still loading is asked again', async () => {
  let loading = true;
  const { client } = await local({
    ...LLAMA_CPP,
    '/v1/models': () => (loading ? [503, { error: 'Loading' }] : LISTING['/v1/models']),
  });
  await client.traits('default');
  expect((await failure(ask(client))).fault).toBe('overloaded');
  loading = false;
  expect((await client.traits('default')).contextWindow).toBe(8192);
});

test.each([
  [400, 'request (5000 tokens) exceeds the available context size (4096 tokens), try increasing it', 4096],
  [400, "This model's maximum context length is 2048 tokens. However, you requested 5000 tokens.", 2048],
  [500, 'The model is loaded with context length of only 3000 tokens, which is not enough.', 3000],
  [400, 'prompt is too long: 9000 tokens > 6000 maximum', 6000],
  [500, 'Context size has been exceeded.', 8192],
  [400, 'Input is too long for requested model.', 8192],
])('%i "%s" is an overflow, and the window is then %i', async (status, message, window) => {
  const { client } = await local(LLAMA_CPP, () => [status, { error: { message } }]);
  expect((await failure(ask(client))).fault).toBe('overflow');
  expect((await client.traits('default')).contextWindow).toBe(window);
});

test('calls with a missing, repeated or counted id each get one of their own', async () => {
  const good = 'a-long-enough-id';
  const ids = [good, good, undefined, '', 'call_0', 'functions.Read:1000', 'id-of-an-earlier-call'];
  const { client } = await local(LLAMA_CPP, (_, response) =>
    reply(response, ...ids.map((id) => ({ id, name: 'Read' }))),
  );
  const messages = [{ role: 'assistant', content: [{ type: 'tool_use', id: ids.at(-1), name: 'Read', input: {} }] }];
  const offered = [];
  const { content } = await ask(client, 'default', { messages }, { onCall: ({ id }) => offered.push(id) });
  expect(content.map(({ id }) => id)).toEqual(offered);
  expect(offered).toEqual([good, ...ids.slice(1).map(() => expect.stringMatching(/^call_[\w-]{36}$/))]);
  expect(new Set(offered).size).toBe(ids.length);
});

/** Starts a request on a stopped clock, and resolves once the server holds it. */
async function held(model, pages) {
  let hold;
  const arrived = new Promise((resolve) => (hold = resolve));
  const { client } = await local(pages, (_, response) => (hold(response), response));
  await client.traits(model);
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  let heard;
  const pending = ask(client, model, {}, { onLive: () => heard() });
  const response = await arrived;
  const send = (list) => new Promise((resolve) => ((heard = resolve), write(response, list)));
  return { pending, response, send };
}

test('a local model may take long to start', async () => {
  const { pending, response, send } = await held('default', LLAMA_CPP);
  vi.advanceTimersByTime(20 * 60_000);
  await send(events('Hi').slice(0, 2));
  vi.advanceTimersByTime(20 * 60_000);
  write(response, events('Hi').slice(2)).end();
  expect(await said(pending)).toBe('Hi');
});

test('after its first content it gets 90 s for each event', async () => {
  const { pending, response, send } = await held('default', LLAMA_CPP);
  const [start, open, delta] = events('Hi');
  response.flushHeaders();
  await send([start, open]);
  for (let round = 0; round < 3; round++) {
    await send([delta]);
    vi.advanceTimersByTime(89_000);
  }
  vi.advanceTimersByTime(1000);
  expect(await failure(pending)).toMatchObject({ fault: 'connection', message: expect.stringContaining('90 s') });
});

test('Claude gets 90 s from the start', async () => {
  const { pending } = await held('opus', {});
  vi.advanceTimersByTime(90_000);
  expect((await failure(pending)).fault).toBe('connection');
});

test('Stop ends the wait for a server that is asked about its models', async () => {
  const stop = new AbortController();
  const { client } = await local({ '/v1/models': (_, response) => (stop.abort(), response) });
  expect((await ask(client, 'default', {}, { signal: stop.signal })).stop).toBe('interrupted');
});

const withKey = ({ url }) => anthropicClient({ baseUrl: url, apiKey: 'any-key' });
const onlyItsOwn = ({ body }, response) => (body.model === 'small:2b' ? reply(response, 'Hi') : undefined);

test('despite a key, a local server is found out when it has no Claude model', async () => {
  expect((await ask(withKey(await local(ollama(), onlyItsOwn)), 'claude-opus-5-6')).model).toBe('small:2b');
});

test('despite a key, a local server is found out when another model answers', async () => {
  const [start, ...rest] = events('Hi');
  const named = { ...start, message: { ...start.message, model: 'small:2b' } };
  const client = withKey(await local(LLAMA_CPP, (_, response) => write(response, [named, ...rest]).end()));
  expect((await ask(client, 'claude-opus-5-6')).model).toBe('small:2b');
  expect((await client.traits('claude-opus-5-6')).contextWindow).toBe(8192);
});

test('a gateway that lacks the model does not get to choose another', async () => {
  expect((await failure(ask(withKey(await local(LISTING, onlyItsOwn)), 'claude-opus-5-6'))).fault).toBe('rejected');
});
