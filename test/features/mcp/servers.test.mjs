// When servers start and end, and what a bad one can do to a conversation.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { compose } from '../../../src/extension/compose.ts';
import { call } from '../../support/api-server.mjs';
import { cli } from '../../support/cli.mjs';
import { harness } from '../../support/harness.mjs';
import { serve } from '../web/support.mjs';
import { config, odd, pidsOf, via, withServers } from './support.mjs';

function isAlive(pid) {
  try {
    process.kill(pid, 0);
    return process.platform !== 'linux' || !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

test('a server starts for a message only until its tools are known, and conversations share it', async () => {
  const reins = await withServers({ s: odd() });
  await reins.session.composer.commands();
  expect((await reins.mcp())('s')).toMatchObject([{ detail: 'Starts when it is needed.' }]);
  await reins.call(via('mcp__s__echo'));
  const other = compose(reins.host);
  await other.extensions.callServer('s', 'echo', {}, other.conversation.lead, new AbortController().signal);
  await other.conversation.close();
  expect(pidsOf(reins).map(isAlive)).toEqual([true]);

  await reins.reload();
  expect(pidsOf(reins).map(isAlive)).toEqual([false]);
  const [found] = await reins.call(call('ToolSearch', { query: 'echo' }));
  expect(found.text).toContain('mcp__s__echo');
  expect(pidsOf(reins)).toHaveLength(1);
});

test('a call asks by its real name, and a denied server never starts', async () => {
  const reins = await withServers({ s: odd(), no: odd() }, { allow: [], deny: ['mcp__no'] });
  reins.start([{ calls: [via('mcp__no__echo'), via('mcp__s__echo', { a: 1 })] }, { say: 'Done.' }]);
  await expect.poll(() => reins.conversation.approvals.pending.length).toBe(1);
  const { request, decision } = await reins.answer({ kind: 'accept' });
  expect(request).toMatchObject({ title: 'mcp__s__echo', subject: '{"a":1}' });
  expect(decision.offers[0].grant.values).toEqual(['mcp__s__echo']);
  await reins.finish();
  expect(reins.api.results().map(({ isError }) => isError)).toEqual([true, false]);
  expect(pidsOf(reins)).toHaveLength(1);
});

test('500 tools add under 1,000 tokens to a request', async () => {
  const reins = await withServers({ s: odd('many') });
  const [found] = await reins.call(call('ToolSearch', { query: 'look up record 317' }));
  expect(JSON.parse(found.text.split('\n')[0]).name).toBe('mcp__s__look_up_record_317');
  await reins.conversation.close();
  reins.session = compose(reins.host);
  await reins.run([{ say: 'Hello.' }], 'Hello');
  const bare = await harness();
  await bare.run([{ say: 'Hello.' }], 'Hello');
  const [withTools, without] = [reins, bare].map(({ api }) => JSON.stringify(api.requests.at(-1)));
  expect(withTools).toContain('look_up_record_0');
  expect(withTools.length - without.length).toBeLessThan(2000);
});

test('a changed list, a crash, a long result and an endless one leave the conversation working', async () => {
  const reins = await withServers({ s: odd() });
  const results = await reins.call(
    ...['grow', 'grown', 'crash', 'long', 'huge', 'echo'].map((name) => via(`mcp__s__${name}`, {})),
  );
  const [, grown, crash, long, huge, echo] = results.map(({ text }) => text);
  expect(grown).toBe('grown {}');
  expect(crash).toContain('exit code 9');
  expect(long.length).toBeLessThan(100_000);
  expect(readFileSync(/All of it is in (\S+):/.exec(long)[1], 'utf8')).toHaveLength(900_000);
  expect(huge).toContain('more than 32 MB');
  expect(echo).toBe('echo {}');
  expect(pidsOf(reins).map(isAlive)).toEqual([false, false, true]);
});

test('Stop and silence each cancel a call, and the server hears of it', async () => {
  const reins = await withServers({ s: odd('plain', { timeout: 2000 }) });
  await reins.call(via('mcp__s__echo'));
  reins.start([{ calls: [via('mcp__s__hang')] }]);
  await expect.poll(() => reins.entries('started')).toHaveLength(2);
  reins.conversation.stop();
  expect((await reins.finish()).outcome).toBe('stopped');
  const [silent, count] = await reins.call(via('mcp__s__hang'), via('mcp__s__cancelled'));
  expect(silent.text).toContain('no answer for 2 s');
  expect(count.text).toBe('2 cancelled');
});

test('odd tools are kept where they can be, and cost the others nothing', async () => {
  const reins = await withServers({ s: odd('odd') });
  const [found, plain] = await reins.call(call('ToolSearch', { query: 'a b vast' }), via('mcp__s__a_b'));
  expect(found.text.length).toBeLessThan(2000);
  expect(found.text).toContain('"field":{}');
  expect(plain.text).toBe('a_b {}');
  const [dotted] = await reins.call(via(/mcp__s__a_b_\d+/.exec(found.text)[0]));
  expect(dotted.text).toBe('a.b {}');
});

test('servers that die, flood or are missing are named with the cause, and hold nothing up', async () => {
  const reins = await withServers({
    dies: odd('dies', { env: { SERVICE_TOKEN: 'plain-words-as-token' } }),
    floods: odd('floods', { env: { MCP_TIMEOUT: 1000 } }),
    missing: { command: 'no-such-program --flag' },
    good: odd(),
  });
  const [found] = await reins.call(call('ToolSearch', { query: 'echo' }));
  expect(found.text).toContain('mcp__good__echo');
  const [dies, floods, missing] = (await reins.mcp())();
  expect(dies).toMatchObject({ state: 'error', detail: 'It ended with exit code 3.' });
  expect(dies.text).toContain('No access with [hidden]');
  expect(floods.detail).toBe('It did not start within 1 s.');
  expect(floods.text.length).toBeLessThan(25_000);
  expect(missing.detail).toContain('Its arguments belong in "args".');
  expect(reins.entries('notice').filter(({ notice }) => notice.text.startsWith('MCP server'))).toHaveLength(3);
});

test('a server that is still connecting ends with the conversation, and so does what it started', async () => {
  const reins = await withServers({ s: odd('mute') });
  expect((await reins.run([{ say: 'Hello.' }])).outcome).toBe('done');
  await expect.poll(() => pidsOf(reins)).toHaveLength(2);
  await reins.conversation.close();
  await expect.poll(() => pidsOf(reins).map(isAlive)).toEqual([false, false]);
});

test('a remote server is reached through the proxy, and a local one is told of it', async () => {
  const proxy = await serve((_, response) => response.writeHead(503).end('Closed today'));
  const host = { network: () => ({ httpProxy: proxy.url, noProxy: [] }) };
  const reins = await withServers({ far: { url: 'http://mcp.invalid/mcp' }, s: odd() }, { host });
  const [far, local] = await reins.call(via('mcp__far__any'), via('mcp__s__env'));
  expect(far.text).toBe('MCP server far: It answered with HTTP 503. Closed today');
  expect(proxy.hits[0]).toBe('http://mcp.invalid/mcp');
  expect(JSON.parse(local.text).HTTP_PROXY).toBe(proxy.url);
});

test('the command line uses a project server only with --trust, and killing it leaves no server', async () => {
  const reins = await cli({ files: { '.mcp.json': config({ s: odd(), mute: odd('mute') }) } });
  const script = [{ calls: [via('mcp__s__echo', { a: 1 })] }, { say: 'Done.' }];
  const args = ['-p', 'Go', '--allowedTools', 'mcp__s'];
  reins.api.play(script);
  await reins.run(args);
  expect(reins.api.results()[0].isError).toBe(true);
  expect(pidsOf(reins)).toEqual([]);

  reins.api.reset();
  reins.api.play([script[0], { calls: [via('mcp__s__hang')] }]);
  const { child } = reins.start([...args, '--trust']);
  await expect.poll(() => [reins.api.requests.length, pidsOf(reins).length]).toEqual([2, 3]);
  expect(reins.api.results()[0].text).toBe('echo {"a":1}');
  child.kill('SIGKILL');
  await expect.poll(() => pidsOf(reins).filter(isAlive)).toEqual([]);
});
