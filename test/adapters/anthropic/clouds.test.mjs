// The built command line against stand-ins, so that each cloud's bundle is loaded as it ships.
import { crc32 } from 'node:zlib';
import { expect, test } from 'vitest';
import { connect } from '../../../src/extension/adapters/anthropic/connect.ts';
import { cli } from '../../support/cli.mjs';
import { scratch } from '../../support/scratch.mjs';
import { ask, events, failure, reply, standIn, userSettings } from './stand-in.mjs';

/** One message of an AWS event stream. */
function frame(event) {
  const header = (name, value) => [name.length, ...Buffer.from(name), 7, 0, value.length, ...Buffer.from(value)];
  const word = (value) => Buffer.from(value.toString(16).padStart(8, '0'), 'hex');
  const summed = (...parts) => Buffer.concat([...parts, word(crc32(Buffer.concat(parts)))]);
  const headers = Buffer.from([...header(':message-type', 'event'), ...header(':event-type', 'chunk')]);
  const payload = Buffer.from(JSON.stringify({ bytes: btoa(JSON.stringify(event)) }));
  return summed(summed(word(16 + headers.length + payload.length), word(headers.length)), headers, payload);
}

const bedrock = () =>
  standIn((_, response) =>
    response
      .writeHead(200, { 'content-type': 'application/vnd.amazon.eventstream' })
      .end(Buffer.concat(events('Hi').map(frame))),
  );

const onBedrock = ({ url }) => ({
  CLAUDE_CODE_USE_BEDROCK: '1',
  ANTHROPIC_BEDROCK_BASE_URL: url,
  AWS_REGION: 'eu-west-1',
});

const onVertex = ({ url }) => ({
  CLAUDE_CODE_USE_VERTEX: 'true',
  ANTHROPIC_VERTEX_BASE_URL: `${url}/v1`,
  ANTHROPIC_VERTEX_PROJECT_ID: 'team',
  CLOUD_ML_REGION: 'europe-west1',
});

/** The run also has an Anthropic key, which no cloud may see. */
async function lastRequest(server, variables, args = []) {
  const reins = await cli();
  const result = await reins.run(['-p', 'Hello', ...args], { env: variables(reins) });
  expect(result).toMatchObject({ code: 0, stdout: 'Hi\n' });
  expect(JSON.stringify(server.seen)).not.toContain('sk-ant');
  return server.seen.at(-1);
}

test('Bedrock, signed with keys from the environment', async () => {
  const server = await bedrock();
  const keys = {
    AWS_ACCESS_KEY_ID: 'DUMMYID',
    AWS_SECRET_ACCESS_KEY: 'dummy-secret',
    AWS_SESSION_TOKEN: 'dummy-session',
  };
  expect(await lastRequest(server, () => ({ ...onBedrock(server), ...keys }))).toMatchObject({
    path: '/model/global.anthropic.claude-opus-5-6/invoke-with-response-stream',
    headers: {
      authorization: expect.stringMatching(/Credential=DUMMYID\/\d+\/eu-west-1\/bedrock/),
      'x-amz-security-token': 'dummy-session',
    },
    body: { anthropic_version: '2026-10-21', thinking: { type: 'adaptive' } },
  });
});

test('Bedrock, signed by a profile, with an older model', async () => {
  const server = await bedrock();
  const variables = ({ put, home }) => {
    put(`${home}/.aws/credentials`, '[work]\naws_access_key_id = PROFILEID\naws_secret_access_key = dummy-secret\n');
    return { ...onBedrock(server), AWS_PROFILE: 'work' };
  };
  expect(await lastRequest(server, variables, ['--model', 'claude-haiku-4-5'])).toMatchObject({
    path: expect.stringContaining('/global.anthropic.claude-haiku-4-5-20251001-v1:0/'),
    headers: { authorization: expect.stringContaining('Credential=PROFILEID/') },
    body: { anthropic_version: 'bedrock-2023-05-31' },
  });
});

test('Vertex, with a token from a credentials file', async () => {
  const server = await standIn(({ path }, response) =>
    path === '/token' ? { access_token: 'dummy-access', expires_in: 3600 } : reply(response, 'Hi'),
  );
  const variables = ({ put, home }) => {
    put(`${home}/identity`, 'dummy-identity');
    const credentials = {
      type: 'external_account',
      audience: 'dummy',
      subject_token_type: 'urn:ietf:params:oauth:token-type:jwt',
      token_url: `${server.url}/token`,
      credential_source: { file: `${home}/identity` },
    };
    put(`${home}/.config/gcloud/application_default_credentials.json`, JSON.stringify(credentials));
    return onVertex(server);
  };
  expect(await lastRequest(server, variables)).toMatchObject({
    path: '/v1/projects/team/locations/europe-west1/publishers/anthropic/models/claude-opus-5-6:streamRawPredict',
    headers: { authorization: 'Bearer dummy-access' },
  });
});

test('Foundry, with a key', async () => {
  const server = await standIn((_, response) => reply(response, 'Hi'));
  const env = {
    CLAUDE_CODE_USE_FOUNDRY: '1',
    ANTHROPIC_FOUNDRY_BASE_URL: `${server.url}/anthropic`,
    ANTHROPIC_FOUNDRY_API_KEY: 'dummy-foundry-key',
  };
  expect(await lastRequest(server, () => env, ['--model', 'sonnet'])).toMatchObject({
    path: '/anthropic/v1/messages',
    headers: { 'x-api-key': 'dummy-foundry-key' },
    body: { model: 'claude-sonnet-5-6' },
  });
});

test.each([
  ['a Bedrock API key', (server) => ({ ...onBedrock(server), AWS_BEARER_TOKEN_BEDROCK: 'dummy-token' })],
  ['a gateway to Bedrock', (server) => ({ ...onBedrock(server), CLAUDE_CODE_SKIP_BEDROCK_AUTH: 1 })],
  ['a gateway to Vertex', (server) => ({ ...onVertex(server), CLAUDE_CODE_SKIP_VERTEX_AUTH: true })],
  ['a token for Foundry', ({ url }) => ({ CLAUDE_CODE_USE_FOUNDRY: 1, ANTHROPIC_FOUNDRY_BASE_URL: url })],
])('%s is sent as it is', async (_, variables) => {
  const server = await standIn((__, response) => reply(response, 'Hi'));
  const { env, home } = scratch();
  const settings = userSettings({ env: variables(server), apiKeyHelper: 'echo dummy-token' });
  const { client, credentials } = connect({ env, userHome: home, settings });
  await ask(client);
  expect(server.seen.map(({ headers }) => headers.authorization)).toEqual(['Bearer dummy-token']);
  expect(credentials()).toEqual(['dummy-token']);
});

test.each([
  [onBedrock, 'aws sso login'],
  [onVertex, 'gcloud auth application-default login'],
])('without credentials the run stops at once and says how to sign in', async (variables, advice) => {
  const server = await standIn(() => undefined);
  const result = await (await cli()).run(['-p', 'Hello'], { env: variables(server) });
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(advice) });
  expect(server.seen).toEqual([]);
});

test('the check tells bad credentials from a model that is not enabled', async () => {
  let answer = [404, { message: 'No such model' }];
  const env = { ...onBedrock(await standIn(() => answer)), AWS_BEARER_TOKEN_BEDROCK: 'dummy-token' };
  const { client } = connect({ env, userHome: '' });
  await client.check();
  answer = [403, { message: 'Please make sure your API Key is valid.' }];
  expect((await failure(client.check())).fault).toBe('auth');
  expect((await client.list())[0].id).toBe('claude-opus-5-6');
});
