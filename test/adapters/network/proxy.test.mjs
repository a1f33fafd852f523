import { Server } from 'proxy-chain';
import { generate } from 'selfsigned';
import { describe, expect, onTestFinished, test } from 'vitest';
import { connect } from '../../../src/extension/adapters/anthropic/connect.ts';
import { networkFrom, proxyFor } from '../../../src/extension/adapters/network/proxy.ts';
import { cli } from '../../support/cli.mjs';
import { scratch } from '../../support/scratch.mjs';
import { ask, failure, reply, said, standIn, userSettings } from '../anthropic/stand-in.mjs';

describe('which proxy', () => {
  const chosen = (url, env, ...editor) => proxyFor(new URL(url), networkFrom(env, ...editor))?.host;

  test.each([
    ['corp.test', 'https://api.corp.test', true],
    ['corp.test', 'https://notcorp.test', false],
    ['a.test, .CORP.test', 'https://corp.test.', true],
    ['*.corp.test', 'https://api.corp.test', true],
    ['corp.test:8443', 'https://corp.test', false],
    ['corp.test:443', 'https://corp.test', true],
    ['10.0.0.0/8', 'https://10.1.2.3', true],
    ['10.0.0.0/99,10.1.2.3/,3', 'https://10.1.2.3', false],
    ['[fd00::1]:443', 'https://[fd00::1]', true],
    ['fd00::/8', 'https://[fd00::1]', true],
    ['*', 'https://corp.test', true],
    ['', 'https://localhost:8080', true],
    ['', 'https://[::1]', true],
  ])('NO_PROXY "%s" and %s: direct is %s', (NO_PROXY, url, direct) => {
    expect(chosen(url, { HTTPS_PROXY: 'proxy.test:3128', NO_PROXY })).toBe(direct ? undefined : 'proxy.test:3128');
  });

  test('the editor’s settings come first, and each scheme has its variable', () => {
    const env = { https_proxy: 'http://secure.test', HTTP_PROXY: 'http://plain.test' };
    expect([chosen('https://a.test', env), chosen('http://a.test', env)]).toEqual(['secure.test', 'plain.test']);
    expect(chosen('https://a.test', env, 'http://editor.test')).toBe('editor.test');
    expect(chosen('https://a.test', env, 'http://editor.test', ['a.test'])).toBeUndefined();
  });

  test.each(['socks5://proxy.test', 'http://me:12#secret@proxy.test', 'http://me:secret%@proxy.test'])(
    '%s is refused without repeating it',
    (HTTPS_PROXY) => {
      expect(() => chosen('https://a.test', { HTTPS_PROXY })).toThrow(/^The proxy address must(?!.*secret)/);
    },
  );
});

describe('a company proxy with a password and its own certificate', async () => {
  const HOST = 'api.company.test';
  const ec = { keyType: 'ec', algorithm: 'sha256' };
  const root = await generate([{ name: 'commonName', value: 'Company' }], {
    ...ec,
    extensions: [{ name: 'basicConstraints', cA: true }],
  });
  const leaf = await generate([{ name: 'commonName', value: HOST }], {
    ...ec,
    ca: { key: root.private, cert: root.cert },
    extensions: [
      {
        name: 'subjectAltName',
        altNames: [
          { type: 2, value: HOST },
          { type: 7, ip: '127.0.0.1' },
        ],
      },
    ],
  });
  const tls = { key: leaf.private, cert: leaf.cert };
  const loopback = (_, { all }, done) => done(null, all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4);

  /** Only the proxy knows where HOST is. */
  async function company({ proxyScheme = 'http', scheme = 'https' } = {}) {
    const server = await standIn((_, response) => reply(response, 'Hi'), scheme === 'https' ? tls : undefined);
    const proxy = new Server({
      host: '127.0.0.1',
      port: 0,
      ...(proxyScheme === 'https' && { serverType: 'https', httpsOptions: tls }),
      prepareRequestFunction: ({ username, password }) => ({
        requestAuthentication: username !== 'me' || password !== 'p@ss word',
        dnsLookup: loopback,
      }),
    });
    await proxy.listen();
    onTestFinished(() => proxy.close(true));
    const { path } = scratch({ 'company.pem': `\uFEFFCompany root\r\n${root.cert.replace(/\r?\n/g, '\r\n')}` });
    const address = `${proxyScheme}://me:p%40ss%20word@127.0.0.1:${proxy.port}`;
    const env = {
      ANTHROPIC_BASE_URL: `${scheme}://${HOST}:${server.port}`,
      ANTHROPIC_API_KEY: 'dummy-key',
      [`${scheme.toUpperCase()}_PROXY`]: address,
      NODE_EXTRA_CA_CERTS: path('company.pem'),
    };
    const client = (changes, more) =>
      connect({ env: {}, userHome: '', settings: userSettings({ env: { ...env, ...changes } }), ...more }).client;
    return { server, proxy, address, env, client };
  }

  test.each([{}, { proxyScheme: 'https' }, { scheme: 'http' }])(
    'the command line goes through it: %j',
    async (kind) => {
      const { env, server } = await company(kind);
      expect(await (await cli()).run(['-p', 'Hello'], { env })).toMatchObject({ code: 0, stdout: 'Hi\n' });
      expect(server.seen[0].headers).not.toHaveProperty('proxy-authorization');
    },
  );

  test.each(['http', 'https'])(
    'the editor’s %s proxy keeps its tunnel, with a certificate from the settings',
    async (proxyScheme) => {
      const { client, address, proxy } = await company({ proxyScheme });
      const connected = client({ HTTPS_PROXY: '' }, { proxy: address });
      for (let round = 0; round < 3; round++) expect(await said(ask(connected))).toBe('Hi');
      expect(proxy.stats.connectRequestCount).toBe(1);
    },
  );

  test('the certificate also counts without the proxy', async () => {
    const { client, server, proxy } = await company();
    expect(await said(ask(client({ ANTHROPIC_BASE_URL: server.url })))).toBe('Hi');
    expect(proxy.stats.connectRequestCount).toBe(0);
  });

  test('a wrong password or certificate is explained, and not retried', async () => {
    const { client, address, server } = await company();
    for (const [changes, words] of [
      [{ HTTPS_PROXY: address.replace('p%40ss', 'wrong') }, 'The proxy wants a name and password'],
      [{ NODE_EXTRA_CA_CERTS: '' }, 'set NODE_EXTRA_CA_CERTS'],
      [{ NODE_EXTRA_CA_CERTS: import.meta.filename }, 'cannot be read'],
    ]) {
      expect(await failure(ask(client(changes)))).toMatchObject({
        fault: 'rejected',
        message: expect.stringContaining(words),
      });
    }
    expect(server.seen).toEqual([]);
  });
});
