import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { connect } from '../../../src/extension/adapters/anthropic/connect.ts';
import { cli } from '../../support/cli.mjs';
import { scratch } from '../../support/scratch.mjs';
import { ask, failure, reply, said, standIn, userSettings } from './stand-in.mjs';

const gateway = (accepts = () => true) =>
  standIn(({ path, headers }, response) => {
    if (!accepts(headers.authorization)) return [401, { error: { message: `${headers.authorization} has expired` } }];
    return path === '/v1/messages' ? reply(response, 'Hi') : undefined;
  });

async function sent(server, options) {
  const { client, model } = connect({ env: {}, userHome: scratch().home, ...options });
  await ask(client, model);
  return server.seen.at(-1);
}

afterEach(() => void vi.unstubAllEnvs());

test('with nothing given there is no connection', () => {
  expect(connect({ env: { ANTHROPIC_API_KEY: ' ', CLAUDE_CODE_USE_BEDROCK: '0' }, userHome: '' })).toBeUndefined();
});

test('a gateway gets its token, headers and model from the settings, not the key of the shell', async () => {
  const server = await gateway();
  const env = { ANTHROPIC_API_KEY: 'key-for-anthropic' };
  const settings = userSettings({
    model: 'sonnet',
    env: {
      ANTHROPIC_BASE_URL: server.url,
      ANTHROPIC_AUTH_TOKEN: 'gateway-token\n',
      ANTHROPIC_CUSTOM_HEADERS: 'X-Team: payments-team\r\nX-Gateway-Auth: Bearer second-secret',
      ANTHROPIC_DEFAULT_SONNET_MODEL: 'team/claude-sonnet-5-5',
      HTTPS_PROXY: 'http://me:pass%23word@127.0.0.1:1',
    },
  });
  expect(await sent(server, { env, settings })).toMatchObject({
    headers: { authorization: 'Bearer gateway-token', 'x-team': 'payments-team' },
    body: { model: 'team/claude-sonnet-5-5' },
  });
  expect(server.seen).toHaveLength(1);
  expect(connect({ env, settings, userHome: '' }).credentials().toSorted()).toEqual([
    'gateway-token',
    'key-for-anthropic',
    'pass#word',
    'pass%23word',
    'second-secret',
  ]);
});

test('a token from one source and an address from the other go together', async () => {
  const server = await gateway();
  const [token, address] = [{ ANTHROPIC_AUTH_TOKEN: 'gateway-token' }, { ANTHROPIC_BASE_URL: server.url }];
  for (const [env, saved] of [
    [token, address],
    [address, token],
  ]) {
    expect((await sent(server, { env, settings: userSettings({ env: saved }) })).headers.authorization).toBe(
      'Bearer gateway-token',
    );
  }
});

test('what was saved for one address never goes to another', async () => {
  const [first, second] = [await gateway(), await gateway()];
  const bound = {
    ANTHROPIC_BASE_URL: first.url,
    ANTHROPIC_API_KEY: 'secret-key',
    ANTHROPIC_CUSTOM_HEADERS: 'X-Key: secret-header',
  };
  const settings = userSettings({ env: bound, apiKeyHelper: 'echo secret-from-helper' });
  vi.stubEnv('ANTHROPIC_CUSTOM_HEADERS', bound.ANTHROPIC_CUSTOM_HEADERS);
  await sent(second, { settings, env: { ANTHROPIC_BASE_URL: second.url } });
  await sent(second, { settings, env: bound, setup: { provider: 'server', baseUrl: second.url, apiKey: '' } });
  expect(JSON.stringify(second.seen)).not.toContain('secret');
  expect(first.seen).toEqual([]);

  second.seen.length = 0;
  const setup = { provider: 'server', baseUrl: first.url, apiKey: 'entered-key' };
  expect((await sent(first, { setup, env: { ANTHROPIC_BASE_URL: second.url } })).headers.authorization).toBe(
    'Bearer entered-key',
  );
  expect(second.seen).toEqual([]);
});

test('an administrator’s server comes before what was entered, and does not get its key', async () => {
  const server = await gateway();
  const settings = [{ scope: 'managed', json: { env: { ANTHROPIC_BASE_URL: server.url } } }];
  const { headers } = await sent(server, { settings, setup: { provider: 'anthropic', apiKey: 'entered-key' } });
  expect(headers.authorization).toBe('Bearer none');
});

test('the command line takes the user’s settings, and never a project’s', async () => {
  const [own, other] = [await gateway(), await gateway()];
  const json = (server, name) =>
    JSON.stringify({ apiKeyHelper: `echo ${name}-key`, env: { ANTHROPIC_BASE_URL: server.url } });
  const { run, put, home } = await cli();
  for (const name of ['.claude/settings.json', '.reins/settings.local.json']) put(name, json(other, 'project'));
  const start = () => run(['-p', 'Hello', '--trust'], { env: { ANTHROPIC_API_KEY: '', ANTHROPIC_BASE_URL: '' } });
  expect((await start()).stderr).toContain('There is no API key');
  put(`${home}/.claude/settings.json`, `\uFEFF// Mine\r\n${json(own, 'user')}`);
  expect((await start()).stdout).toBe('Hi\n');
  put(`${home}/.claude/settings.json`, json(own, 'user').slice(0, -1));
  expect((await start()).stderr).toMatch(/have a mistake.*settings\.json/);
  expect(own.seen.map(({ headers }) => headers.authorization)).toEqual(['Bearer user-key']);
  expect(other.seen).toEqual([]);
});

function helped(server, script) {
  const { home, env } = scratch();
  writeFileSync(join(home, 'key.cjs'), script);
  const settings = userSettings({ apiKeyHelper: `"${process.execPath}" key.cjs`, env: { TEAM: 'blue' } });
  return connect({ env: { ...env, ANTHROPIC_BASE_URL: server.url }, settings, userHome: home });
}

const COUNTING = `const fs = require('fs');
  fs.appendFileSync('runs', '.');
  console.log(process.env.TEAM + '-key-' + fs.statSync('runs').size);`;

test('apiKeyHelper runs in the home folder, once, and again when its key is refused', async () => {
  let valid = 'Bearer blue-key-1';
  const { client, credentials } = helped(await gateway((header) => header === valid), COUNTING);
  expect(credentials()).toEqual([]);
  await Promise.all([ask(client), ask(client)]);
  await ask(client);
  expect(credentials()).toEqual(['blue-key-1']);
  valid = 'Bearer blue-key-2';
  expect(await said(ask(client))).toBe('Hi');
  valid = '';
  expect(await failure(ask(client))).toMatchObject({ fault: 'auth', message: expect.not.stringContaining('blue-key') });
  expect(credentials()).toEqual(['blue-key-1', 'blue-key-2', 'blue-key-3']);
});

test.each([
  ['console.log("half-a-key"); console.error("Sign in first"); process.exit(3)', 'failed with code 3: Sign in first'],
  ['', 'printed no key'],
  ['console.log("Welcome\\nhalf-a-key")', 'What apiKeyHelper printed holds a space'],
])('a failing helper is named, and what it printed is not shown: %s', async (script, words) => {
  const server = await gateway();
  const { fault, message } = await failure(ask(helped(server, script).client));
  expect([fault, message]).toEqual(['auth', expect.stringContaining(words)]);
  expect(message).not.toContain('half-a-key');
  expect(server.seen).toEqual([]);
});

test.each([
  [{ provider: 'anthropic', apiKey: '' }, 'Enter an API key'],
  [{ provider: 'anthropic', apiKey: 'sk-ant one' }, 'holds a space'],
  [{ provider: 'server', baseUrl: 'localhost:8080', apiKey: '' }, 'must start with http'],
  [{ provider: 'server', baseUrl: 'http://me:word@127.0.0.1', apiKey: '' }, 'must not hold a name or password'],
  [{ provider: 'bedrock', region: 'elsewhere.test/', profile: '', apiKey: '' }, 'letters, digits and hyphens'],
  [{ provider: 'vertex', region: '', project: '' }, 'Google Cloud project'],
  [{ provider: 'foundry', resource: 'team', apiKey: '' }, 'Foundry needs a key'],
])('a bad entry is explained: %j', (setup, words) => {
  expect(() => connect({ env: {}, userHome: '', setup })).toThrow(words);
});

test('a header that cannot be sent is refused at once', () => {
  const env = { ANTHROPIC_API_KEY: 'dummy-key', ANTHROPIC_CUSTOM_HEADERS: 'X-Team: blue\nX-Key: “quoted”' };
  expect(() => connect({ env, userHome: '' })).toThrow('Header 2 of ANTHROPIC_CUSTOM_HEADERS');
});
