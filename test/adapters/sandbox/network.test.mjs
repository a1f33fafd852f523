import { once } from 'node:events';
import { createServer as createSecureServer } from 'node:https';
import { createServer } from 'node:net';
import { Server } from 'proxy-chain';
import { generate } from 'selfsigned';
import { describe, expect, onTestFinished, test } from 'vitest';
import { SERVER, freePort, isListening, service, shell } from '../../features/shell/support.mjs';

const accept = () => ({ kind: 'accept' });
const remember = ({ decision }) => ({ kind: 'accept', grant: decision.offers[0].grant });
const loopback = (_, { all }, done) => done(null, all ? [{ address: '127.0.0.1', family: 4 }] : '127.0.0.1', 4);

/** A company's proxy. It wants a password, and takes every name to loopback. */
async function company({ tls, env, ...options } = {}) {
  const seen = [];
  const proxy = new Server({
    host: '127.0.0.1',
    port: 0,
    ...(tls && { serverType: 'https', httpsOptions: tls }),
    prepareRequestFunction({ username, password, hostname }) {
      seen.push(hostname);
      return { requestAuthentication: username !== 'me' || password !== 'dummy p@ssword', dnsLookup: loopback };
    },
  });
  await proxy.listen();
  onTestFinished(() => proxy.close(true));
  const address = `${tls ? 'https' : 'http'}://me:dummy%20p%40ssword@127.0.0.1:${proxy.port}`;
  const reins = await shell({
    ...options,
    host: (folders) => ({
      credentials: () => ['dummy%20p%40ssword'],
      environment: async () => ({ ...folders.env, https_proxy: address, HTTP_PROXY: address, ...env?.(folders) }),
    }),
  });
  return Object.assign(reins, { seen, port: (await service()).port });
}

describe('a host', () => {
  test('is closed until the person allows it from a card that names it', async () => {
    const reins = await company();
    const host = `docs.company.test:${reins.port}`;
    const get = `curl -sf http://${host}`;
    expect(await reins.script(`${get}; ${get}`)).toContain(`these hosts are not allowed: ${host}`);
    expect([reins.asked(), reins.seen]).toEqual([[`Allow ${host}`], []]);

    reins.verdict = remember;
    expect(await reins.script(get)).toBe('from outside');
    expect(await reins.script(get)).toBe('from outside');
    expect(reins.asked()).toHaveLength(2);
  });

  test('that is accepted once is open until the turn ends', async () => {
    const reins = await company();
    reins.verdict = accept;
    const get = `curl -sf http://docs.company.test:${reins.port}`;
    await reins.script(`${get}; ${get}`);
    expect(reins.asked()).toHaveLength(1);
    await reins.script(get);
    expect(reins.asked()).toHaveLength(2);
  });

  test('is allowed or denied by the settings with no card', async () => {
    const network = { allowedDomains: ['*.company.test'], deniedDomains: ['hr.company.test'] };
    const reins = await company({ settings: { sandbox: { network } } });
    const text = await reins.script(`for name in docs hr; do curl -sf http://$name.company.test:${reins.port}; done`);
    expect(text).toMatch(/^from outside\n.*not allowed: hr\.company\.test/s);
    expect([reins.asked(), reins.seen]).toEqual([[], ['docs.company.test']]);
  });

  test('that is a registry gets one card with the project’s others', async () => {
    const reins = await company({ files: { 'package.json': '{}' } });
    const hosts = ['npm', 'scoped', 'pip'].map((name) => `${name}.company.test:${reins.port}`);
    reins.put('.npmrc', `registry=http://${hosts[0]}/\n@own:registry=http://${hosts[1]}/\n`);
    reins.put('requirements.txt', `--index-url http://${hosts[2]}/simple\n`);
    reins.verdict = accept;
    expect(await reins.script(hosts.map((host) => `curl -sf http://${host}`).join(';'))).toBe('from outside'.repeat(3));
    expect(reins.asked()).toEqual(["Allow this project's package registries"]);
    expect(reins.cards.at(-1).subject.split('\n')).toEqual(expect.arrayContaining(hosts));
  });

  test('that a job wanted is offered when the job is read', async () => {
    const reins = await company();
    reins.put('get.sh', `curl -sf http://docs.company.test:${reins.port}; touch tried; sleep 600`);
    const id = await reins.job('bash get.sh');
    await expect.poll(() => reins.text('tried')).toBe('');
    reins.verdict = accept;
    expect(await reins.readJob(id)).toContain('The user has now allowed docs.company.test');
  });
});

describe('a company proxy', async () => {
  const HOST = 'docs.company.test';
  const altNames = [
    { type: 2, value: HOST },
    { type: 7, ip: '127.0.0.1' },
  ];
  const { cert, private: key } = await generate([{ name: 'commonName', value: HOST }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'subjectAltName', altNames },
    ],
  });

  test.each(['http', 'https'])('at an %s address carries TLS under the company’s certificate', async (scheme) => {
    const server = createSecureServer({ key, cert }, (_, response) => response.end('secure'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => server.close().closeAllConnections());
    const reins = await company({
      tls: scheme === 'https' && { key, cert },
      env: ({ home }) => ({ NODE_EXTRA_CA_CERTS: `${home}/company.pem`, CURL_CA_BUNDLE: `${home}/company.pem` }),
    });
    reins.put(`${reins.home}/company.pem`, cert);
    reins.verdict = accept;
    expect(await reins.script(`curl -sS https://${HOST}:${server.address().port}; env | grep -c dummy%20; true`)).toBe(
      'secure0',
    );
  });

  test('is passed by for what NO_PROXY names', async () => {
    // This address is loopback too, but not by the rule that keeps loopback from any proxy.
    const reins = await company({ env: () => ({ NO_PROXY: 'other.test,0.0.0.0' }) });
    reins.verdict = accept;
    expect(await reins.script(`curl -sS --noproxy '' http://0.0.0.0:${reins.port}`)).toBe('from outside');
    expect(reins.seen).toEqual([]);
  });

  test('that cannot be used is reported, and not passed by', async () => {
    const reins = await company({ env: () => ({ https_proxy: 'socks5://127.0.0.1:1' }) });
    reins.verdict = accept;
    expect(await reins.script(`curl -s --noproxy '' http://127.0.0.1:${reins.port}`)).not.toContain('from outside');
    expect(reins.notices().join()).toContain('SOCKS proxies are not supported');
  });
});

describe('this machine', () => {
  test('has its services closed, then reached over plain TCP once allowed', async () => {
    const server = createServer((socket) => socket.on('error', () => undefined).end('greeting\n'));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onTestFinished(() => void server.close());
    const { port } = server.address();
    const files = { 'client.cjs': `require('net').connect(${port}, '127.0.0.1').pipe(process.stdout)` };
    const reins = await shell({ files });
    expect(await reins.sh('node client.cjs')).toContain(`kept the command from localhost:${port}`);
    reins.verdict = remember;
    await reins.sh('node client.cjs');
    expect(await reins.sh('node client.cjs')).toBe('greeting');
    expect(reins.asked()).toEqual([`Allow localhost:${port}`, `Allow localhost:${port}`]);
  });

  test('has its Unix sockets closed', async () => {
    const reins = await shell();
    const server = createServer((socket) => socket.end('greeting'));
    await once(server.listen(`${reins.outside}/service.sock`), 'listening');
    onTestFinished(() => void server.close());
    const text = await reins.script(
      `node -e "require('net').connect('${reins.outside}/service.sock').pipe(process.stdout)"`,
    );
    expect(text).not.toContain('greeting');
    expect(text).toContain('The sandbox blocks Unix sockets');
  });

  test('and the next command reach a job’s server, also after the rules change', async () => {
    const reins = await shell({ files: { 'server.cjs': SERVER } });
    const port = await freePort();
    const id = await reins.job(`node server.cjs ${port}`);
    await expect.poll(() => isListening(port)).toBe(true);
    expect(await (await fetch(`http://127.0.0.1:${port}`)).text()).toBe('from inside');
    reins.put('.env', 'A=1');
    expect(await reins.script(`curl -s localhost:${port}`)).toBe('from inside');
    expect(await reins.readJob(id, true)).toBe('ready\n[stopped]');
    await expect.poll(() => isListening(port)).toBe(false);
  });
});
