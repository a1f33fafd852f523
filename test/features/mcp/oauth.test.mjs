import { createHash, randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cli } from '../../support/cli.mjs';
import { serve } from '../web/support.mjs';
import { config, via, withServers, writeHome } from './support.mjs';

/** An MCP server with its own sign-in, whose refresh tokens are good for one use. */
async function guardedServer() {
  const state = { access: undefined, refresh: undefined, renewals: 0, refused: 0, hold: undefined, strays: [] };
  let challenge;
  const issue = () => {
    Object.assign(state, { access: randomUUID(), refresh: randomUUID() });
    return { token_type: 'Bearer', access_token: state.access, refresh_token: state.refresh };
  };
  const { url } = await serve(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url, url);
    const body = Buffer.concat(await request.toArray()).toString();
    const json = (value, status = 200) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (pathname !== '/mcp' && request.headers['x-team']) state.strays.push(pathname);
    if (pathname.includes('oauth-protected-resource'))
      return json({ resource: `${url}/mcp`, authorization_servers: [url] });
    if (pathname.includes('oauth-authorization-server')) {
      const endpoints = ['authorization', 'token', 'registration'].map((name) => [
        `${name}_endpoint`,
        `${url}/${name}`,
      ]);
      return json({ issuer: url, response_types_supported: ['code'], ...Object.fromEntries(endpoints) });
    }
    if (pathname === '/registration') return json({ ...JSON.parse(body), client_id: 'registered' }, 201);
    if (pathname === '/authorization') {
      challenge = query.get('code_challenge');
      return response
        .writeHead(302, { location: `${query.get('redirect_uri')}?code=c&state=${query.get('state')}` })
        .end();
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(body);
      if (form.has('code') && createHash('sha256').update(form.get('code_verifier')).digest('base64url') === challenge)
        return json(issue());
      state.renewals++;
      if (form.get('refresh_token') !== state.refresh) return json({ error: 'invalid_grant' }, 400);
      const tokens = issue();
      await state.hold?.();
      return json(tokens);
    }
    if (request.method !== 'POST') return json({}, 405);
    if (request.headers.authorization !== `Bearer ${state.access}`) return (state.refused++, json({}, 401));
    const { id, method, params } = JSON.parse(body);
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 's', version: '1' },
      },
      'tools/list': { tools: [{ name: 'who', inputSchema: { type: 'object' } }] },
      'tools/call': { content: [{ type: 'text', text: `team ${request.headers['x-team']}` }] },
    }[method];
    return result ? json({ jsonrpc: '2.0', id, result }) : response.writeHead(202).end();
  });
  return Object.assign(state, { entry: { type: 'http', url: `${url}/mcp`, headers: { 'X-Team': 'blue' } } });
}

const who = async (reins) => (await reins.call(via('mcp__s__who')))[0].text;

test('a browser opens only when the person signs in, and the token is renewed and can be dropped', async () => {
  const server = await guardedServer();
  const opened = [];
  const reins = await withServers({ s: server.entry }, { host: { openUrl: (url) => void opened.push(url) } });
  expect(await who(reins)).toContain('It needs you to sign in');
  expect(opened).toEqual([]);
  const { actions } = reins.entries('notice').find(({ notice }) => notice.text.includes('sign in')).notice;

  const items = await reins.mcp(actions[0].args);
  await expect.poll(() => opened).toHaveLength(1);
  const forged = await fetch(`${new URL(opened[0]).searchParams.get('redirect_uri')}?code=other&state=wrong`);
  expect([forged.status, items('s')[0].state]).toEqual([400, 'busy']);
  await fetch(opened[0]);
  await expect.poll(() => items('s')[0].state).toBe('ok');
  expect(await who(reins)).toBe('team blue');
  expect(server.strays).toEqual([]);
  const folder = join(reins.host.home, 'mcp/sign-ins');
  expect(
    statSync(
      join(
        folder,
        readdirSync(folder).find((name) => name.endsWith('.json')),
      ),
    ).mode & 0o777,
  ).toBe(0o600);

  expect(reins.conversation.lead.exposure(join(folder, 'any.json'))).toBe('guarded');

  server.access = 'expired';
  expect(await who(reins)).toBe('team blue');
  expect(JSON.stringify(reins.conversation.log.all.entries)).not.toContain(server.access);
  await reins.mcp('logout s');
  await expect.poll(() => items('s')[0].actions.map(({ label }) => label)).toEqual(['Connect', 'Disable']);
  expect(await who(reins)).toContain('It needs you to sign in');
});

test('two processes that find the token expired at once renew it once', async () => {
  const server = await guardedServer();
  const reins = await cli();
  writeHome(reins, '.reins/mcp.json', config({ s: server.entry }));
  const login = reins.start(['-p', '/mcp login s']);
  login.child.stderr.on('data', (text) => /http\S+/.test(text) && fetch(/http\S+/.exec(text)[0]));
  expect(await login.done).toMatchObject({ code: 0, stdout: expect.stringContaining('Connected. 1 tool.') });

  Object.assign(server, { access: 'expired', refused: 0, hold: () => expect.poll(() => server.refused).toBe(2) });
  const runs = await Promise.all([reins.run(['-p', '/mcp']), reins.run(['-p', '/mcp'])]);
  for (const { stdout } of runs) expect(stdout).toContain('Connected.');
  expect(server.renewals).toBe(1);
});
