import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tracingVariables } from '../../src/extension/telemetry/settings.ts';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';
import { startReceiver } from './receiver.mjs';

const done = { say: 'PRIVATE answer.' };
const files = { 'PRIVATE.txt': 'PRIVATE text\n' };
const read = (name) => call('Read', { file_path: name });

async function setUp(answers) {
  const receiver = await startReceiver(answers);
  onTestFinished(receiver.close);
  const turns = (count) => expect.poll(() => receiver.named('invoke_agent reins')).toHaveLength(count);
  /** A step that waits until the exporter has made its first request. */
  const greeted = (step) => ({
    ...step,
    hold: expect
      .poll(() => receiver.requests.length)
      .toBeGreaterThan(0)
      .then(),
  });
  return { receiver, turns, greeted, reins: await cli({ files }) };
}

test('a run is one trace in the GenAI conventions, with the server’s usage and no content', async () => {
  const { receiver, reins, turns } = await setUp();
  const usage = { input_tokens: 10, cache_read_input_tokens: 200, cache_creation_input_tokens: 3000, output_tokens: 7 };
  const agent = call('Agent', { description: 'PRIVATE task', prompt: 'PRIVATE brief.', subagent_type: 'explorer' });
  reins.api.route('PRIVATE brief.', [{ ...done, usage }]);
  reins.api.play([
    { calls: [read('PRIVATE.txt'), read('PRIVATE-missing.txt'), agent], usage },
    { ...done, usage },
  ]);
  const env = {
    ...receiver.env,
    OTEL_EXPORTER_OTLP_HEADERS: 'x-team=a%20b',
    OTEL_RESOURCE_ATTRIBUTES: 'team=billing',
    TRACEPARENT: `00-${'ab'.repeat(16)}-${'cd'.repeat(8)}-01`,
  };
  const { stdout } = await reins.run(['-p', 'PRIVATE prompt.', '--output-format', 'json'], { env });
  await turns(1);

  const nameOf = (id) => receiver.spans.find(({ spanId }) => spanId === id)?.name ?? id;
  expect(
    receiver.spans
      .map(({ name, parentSpanId }) => `${nameOf(parentSpanId)} > ${name}`.replace(/chat \S+/, 'chat'))
      .sort(),
  ).toEqual([
    `${'cd'.repeat(8)} > invoke_agent reins`,
    'execute_tool Agent > invoke_agent explorer',
    'invoke_agent explorer > chat',
    'invoke_agent reins > chat',
    'invoke_agent reins > chat',
    'invoke_agent reins > execute_tool Agent',
    'invoke_agent reins > execute_tool Read',
    'invoke_agent reins > execute_tool Read',
  ]);
  expect(new Set(receiver.spans.map(({ traceId }) => traceId))).toEqual(new Set(['ab'.repeat(16)]));
  const result = JSON.parse(stdout);
  expect(receiver.named('chat')[0]).toMatchObject({
    kind: 3,
    resource: { 'service.name': 'reins', team: 'billing' },
    attributes: {
      'gen_ai.operation.name': 'chat',
      'gen_ai.provider.name': 'anthropic',
      'gen_ai.conversation.id': result.session_id,
      'gen_ai.request.model': reins.api.requests[0].model,
      'gen_ai.response.finish_reasons': ['tool_use'],
      'gen_ai.usage.input_tokens': 3210,
      'gen_ai.usage.cache_read.input_tokens': 200,
    },
  });
  const sum = (name) => receiver.spans.reduce((total, { attributes }) => total + (attributes[name] ?? 0), 0);
  expect([sum('gen_ai.usage.input_tokens'), sum('gen_ai.usage.output_tokens')]).toEqual([3 * 3210, 3 * 7]);
  expect(sum('reins.cost.usd')).toBeCloseTo(result.total_cost_usd, 9);
  expect(receiver.spans.filter(({ status }) => status.code === 2)).toMatchObject([
    { attributes: { 'error.type': 'tool_failed' } },
  ]);
  expect(receiver.requests.at(-1)).toMatchObject({ url: '/v1/traces', headers: { 'x-team': 'a b' } });
  expect(receiver.everything()).not.toMatch(new RegExp(`PRIVATE|${reins.root}`));

  reins.api.play([done]);
  await reins.run(['-p', 'More.', '--continue'], { env });
  await turns(2);
  expect(receiver.spans).toHaveLength(10);
});

test('content is sent when asked for, masked; the headers reach neither commands nor the model', async () => {
  const { receiver, reins, turns } = await setUp();
  const key = 'c0llect0r-key-12345';
  const token = `ghp_${'a1B2'.repeat(9)}`;
  reins.put('notes.txt', `The key is ${key}\n`);
  const env = { ...receiver.env, OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true' };
  reins.put(
    join(reins.home, '.reins/settings.json'),
    JSON.stringify({ env: { ...env, OTEL_EXPORTER_OTLP_TRACES_HEADERS: `x-team=${key}` } }),
  );
  reins.api.play([{ calls: [call('Bash', { command: 'env | grep OTEL; cat notes.txt' })] }, { say: `Use ${token}` }]);
  await reins.run(['-p', 'PRIVATE prompt.', '--allowedTools', 'Bash'], {
    env: { OTEL_EXPORTER_OTLP_HEADERS: 'x-other=1' },
  });
  await turns(1);

  const [first, second] = receiver.named('chat').map(({ attributes }) => attributes);
  expect(JSON.parse(first['gen_ai.input.messages']).at(-1)).toEqual({
    role: 'user',
    parts: [{ type: 'text', content: 'PRIVATE prompt.' }],
  });
  expect(JSON.parse(second['gen_ai.output.messages'])[0].parts).toEqual([
    { type: 'text', content: 'Use [secret hidden: token]' },
  ]);
  const { 'gen_ai.tool.call.result': output, 'gen_ai.tool.call.arguments': input } =
    receiver.named('execute_tool')[0].attributes;
  expect(JSON.parse(input).command).toContain('cat notes.txt');
  expect(output).toContain('OTEL_EXPORTER_OTLP_ENDPOINT=');
  expect(output).not.toContain('HEADERS=');
  expect(receiver.requests.at(-1).headers).toMatchObject({ 'x-team': key, 'x-other': '1' });
  expect(receiver.everything() + reins.api.history()).not.toContain(key);
});

test('protobuf is the default, and the sampler and the service’s name are obeyed', async () => {
  const { receiver, reins } = await setUp();
  const env = { OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: `${receiver.url}/own` };
  reins.api.play([done, done]);
  await reins.run(['-p', 'One.'], {
    env: { ...env, OTEL_SERVICE_NAME: 'unsampled', OTEL_TRACES_SAMPLER: 'always_off' },
  });
  await reins.run(['-p', 'Two.'], { env: { ...env, OTEL_SERVICE_NAME: 'nightly' } });
  await expect.poll(receiver.everything).toMatch(/nightly[^]*invoke_agent reins/);
  expect(receiver.everything()).not.toContain('unsampled');
  expect(receiver.requests.at(-1)).toMatchObject({
    url: '/own',
    headers: { 'content-type': 'application/x-protobuf' },
  });
});

test.each([
  ['from the start', () => undefined],
  ['after its first answer', (count) => (count === 1 ? 200 : undefined)],
])('a run ends while a collector that hangs %s still holds its spans', async (_, answers) => {
  const { receiver, reins, turns, greeted } = await setUp(answers);
  reins.api.play([greeted(done)]);
  expect(await reins.run(['-p', 'Go.'], { env: receiver.env })).toMatchObject({ code: 0, stdout: `${done.say}\n` });
  await turns(1);
  expect(receiver.requests.at(-1).open).toBe(true);
});

test('a collector that refuses, or a wrong setting, gives one warning and fails no run', async () => {
  const { receiver, reins } = await setUp(() => 401);
  for (const [env, reason] of [
    [{}, 'Unauthorized'],
    [{ OTEL_EXPORTER_OTLP_PROTOCOL: 'grpc' }, '"grpc" is not supported'],
    [{ OTEL_EXPORTER_OTLP_ENDPOINT: receiver.url.replace('http://', '') }, 'must be an address'],
  ]) {
    const { output, done: ended } = reins.start(['-p', 'Go.'], { env: { ...receiver.env, ...env } });
    reins.api.play([
      {
        ...done,
        hold: expect
          .poll(() => output.stderr)
          .toContain(reason)
          .then(),
      },
    ]);
    const { code, stderr } = await ended;
    expect([code, stderr.match(/not reaching/g).length]).toEqual([0, 1]);
  }
});

test('a collector that refuses only a request without spans causes no warning', async () => {
  const { receiver, reins, turns } = await setUp((_, { body }) => (body.includes('spanId') ? 200 : 400));
  const hold = expect
    .poll(() => receiver.named('chat'))
    .toHaveLength(1)
    .then();
  reins.api.play([{ calls: [read('PRIVATE.txt')] }, { ...done, hold }]);
  const { stderr } = await reins.run(['-p', 'Go.'], { env: { ...receiver.env, OTEL_BSP_SCHEDULE_DELAY: '20' } });
  await turns(1);
  expect(stderr).not.toContain('not reaching');
});

test('the spans of a run that is killed still arrive', async () => {
  const { receiver, reins, turns } = await setUp();
  const { child } = reins.start(['-p', 'Go.'], { env: receiver.env });
  reins.api.play([{ calls: [read('PRIVATE.txt')] }, { ...done, hold: new Promise(() => undefined) }]);
  await expect.poll(() => reins.api.requests.length).toBe(2);
  child.kill('SIGKILL');
  await turns(1);
  expect(receiver.named('invoke_agent')[0].attributes['reins.status']).toBe('interrupted');
});

test('a project’s files switch nothing on, even when it is trusted, and nothing of tracing is loaded', async () => {
  const { receiver, reins } = await setUp();
  const settings = JSON.stringify({ env: receiver.env });
  for (const name of ['.reins/settings.json', '.reins/settings.local.json', '.claude/settings.json'])
    reins.put(name, settings);
  reins.put('.env', `OTEL_EXPORTER_OTLP_ENDPOINT=${receiver.url}\n`);
  reins.put(
    '../outside/loaded.cjs',
    `process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));`,
  );
  const loaded = async (env) => {
    reins.api.play([done]);
    const NODE_OPTIONS = `--require ${join(reins.outside, 'loaded.cjs')}`;
    return (await reins.run(['-p', 'Go.', '--trust'], { env: { NODE_OPTIONS, ...env } })).stderr;
  };
  expect(await loaded()).not.toMatch(/dist.(telemetry|otlp|stats|insights|export)/);
  expect(receiver.requests).toEqual([]);
  expect(await loaded(receiver.env)).toMatch(/dist.telemetry/);
});

const ENDPOINT = { OTEL_EXPORTER_OTLP_ENDPOINT: 'http://localhost:4318' };
const file = (scope, anchor, env = ENDPOINT) => ({ scope, anchor, json: { env } });

test.each([
  [{}, [], false],
  [{ OTEL_SERVICE_NAME: 'mine', OTEL_EXPORTER_OTLP_ENDPOINT: ' ' }, [], false],
  [{ OTEL_TRACES_EXPORTER: 'console,otlp' }, [], true],
  [{ ...ENDPOINT, OTEL_TRACES_EXPORTER: 'none' }, [], false],
  [{ ...ENDPOINT, OTEL_SDK_DISABLED: 'TRUE' }, [], false],
  [{}, [file('managed', '/etc/reins')], true],
  [{ OTEL_SDK_DISABLED: 'true' }, [file('user', '/home/me/.reins')], false],
  [{}, [file('user', '/home/me/.claude'), file('managed', '/etc/claude-code')], false],
])('with %j and %j, tracing is on: %s', (inherited, settings, isOn) => {
  expect(tracingVariables(inherited, settings) !== undefined).toBe(isOn);
});

test('a project cannot redirect traces or ask for content either', () => {
  const env = {
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: 'http://localhost:1',
    OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT: 'true',
  };
  expect(tracingVariables({ ...ENDPOINT, ANTHROPIC_API_KEY: 'key' }, [file('project', '/app', env)])).toEqual(ENDPOINT);
});
