import { expect, test } from 'vitest';
import { anthropicClient } from '../../../src/extension/adapters/anthropic/client.ts';
import { ask, events, failure, reply, said, standIn, write } from './stand-in.mjs';

const KEY = 'dummy-key-for-tests';
const clientOf = ({ url }) => anthropicClient({ baseUrl: url, apiKey: KEY });
const failing = async (answer) => failure(ask(clientOf(await standIn(answer))));

test.each([
  [401, { error: { message: `The key ${KEY} is not valid` } }, 'auth', 'The key … is not valid'],
  [403, { message: 'The security token included in the request is expired' }, 'auth', 'expired'],
  [429, { error: { message: 'Limit', details: { error_code: 'enforced_spend_limit_reached' } } }, 'billing', 'Limit'],
  [429, { message: 'Too many tokens for this context window tier' }, 'rateLimit', 'Too many'],
  [529, { error: { message: 'Overloaded' } }, 'overloaded', 'Overloaded'],
  [400, { error: { message: 'Invalid `signature` in `thinking` block' } }, 'rejected', '`signature` in `thinking`'],
  [404, { error: 'model not found' }, 'rejected', 'model not found'],
])('%i %j is the fault %s', async (status, body, fault, words) => {
  expect(await failing(() => [status, body])).toMatchObject({ fault, message: expect.stringContaining(words) });
});

test('an error inside the stream is told apart as well', async () => {
  const within = (error) => failing((_, response) => write(response, [events()[0], { type: 'error', error }]).end());
  expect((await within({ type: 'overloaded_error', message: 'Busy' })).fault).toBe('overloaded');
  expect((await within({ type: 'invalid_request_error', message: 'No' })).fault).toBe('rejected');
  expect((await within({ message: 'Context size has been exceeded.' })).fault).toBe('overflow');
});

test('retry-after may be seconds or a date', async () => {
  const waitOf = async (value) => (await failing(() => [429, {}, { 'retry-after': value }])).retryAfterMs;
  expect(await waitOf('7')).toBe(7000);
  expect(await waitOf(new Date(Date.now() + 3_600_000).toUTCString())).toBeGreaterThan(3_000_000);
  expect(await waitOf('soon')).toBeUndefined();
});

test('a web page in place of the API is not retried', async () => {
  const server = await standIn((_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<html>'));
  for (const pending of [() => ask(clientOf(server)), () => clientOf(server).check()]) {
    expect(await failure(pending())).toMatchObject({ remedy: 'setup', message: expect.stringContaining('web page') });
  }
});

test.each([301, 302, 307, 308])('a %i to another server is not followed', async (status) => {
  const other = await standIn((_, response) => reply(response, 'Hi'));
  const error = await failing(({ path }) => [status, {}, { location: other.url + path }]);
  expect(error).toMatchObject({ remedy: 'setup', message: expect.stringContaining(other.url) });
  expect(other.seen).toEqual([]);
});

test('a redirect within the server is followed, but not for ever', async () => {
  const moved = [307, {}, { location: '/new' }];
  const server = await standIn(({ path }, response) => (path === '/new' ? reply(response, 'Hi') : moved));
  expect(await said(ask(clientOf(server)))).toBe('Hi');
  expect(server.seen[1].body).toEqual(server.seen[0].body);
  expect((await failing(() => moved)).message).toContain('redirects');
});

test('one connection serves many requests, and one that the server has dropped is replaced', async () => {
  const server = await standIn((_, response) =>
    server.seen.length === 3 ? response.destroy() : reply(response, 'Hi'),
  );
  const client = clientOf(server);
  for (let round = 0; round < 3; round++) expect(await said(ask(client))).toBe('Hi');
  expect(server.seen.map(({ port }) => port === server.seen[0].port)).toEqual([true, true, true, false]);
});

test('a whole reply counts even if the server keeps the response open', async () => {
  expect(await said(ask(clientOf(await standIn((_, response) => write(response, events('Hi'))))))).toBe('Hi');
});

test('Stop on a connection that was used before sends nothing again', async () => {
  const stop = new AbortController();
  const server = await standIn((_, response) =>
    server.seen.length === 2 ? (stop.abort(), response) : reply(response, 'Hi'),
  );
  const client = clientOf(server);
  await ask(client);
  expect((await ask(client, 'opus', {}, { signal: stop.signal })).stop).toBe('interrupted');
  await ask(client);
  expect(server.seen).toHaveLength(3);
});
