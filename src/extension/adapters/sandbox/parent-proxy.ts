import { once } from 'node:events';
import { type AddressInfo, createServer, isIP } from 'node:net';
import { pipeline } from 'node:stream';
import { type Network, proxyFor } from '../network/proxy';
import { routes } from '../network/routes';

/** The company's proxies, as the runtime takes them. Throws if their settings are wrong. */
export async function parentProxies(network: Network): Promise<{ http: string; https: string; noProxy: string }> {
  const addressFor = async (scheme: string) => {
    const proxy = proxyFor(new URL(`${scheme}://any.invalid`), { ...network, noProxy: [] });
    return proxy?.protocol === 'https:' && network.certificates ? relayTo(proxy, network) : (proxy?.href ?? '');
  };
  return { http: await addressFor('http'), https: await addressFor('https'), noProxy: network.noProxy.join(',') };
}

/** The runtime trusts only the certificates that Node started with, so a relay on loopback speaks TLS for it. */
async function relayTo(proxy: URL, network: Network): Promise<string> {
  const [{ connect }, { secureContext }] = await Promise.all([import('node:tls'), routes(network)(proxy)]);
  const host = proxy.hostname.replace(/^\[|\]$/g, '');
  const target = { host, port: Number(proxy.port || 443), servername: isIP(host) ? undefined : host, secureContext };
  const server = createServer((socket) => pipeline(socket, connect(target), socket, () => undefined));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  return `http://${proxy.username}:${proxy.password}@127.0.0.1:${(server.address() as AddressInfo).port}`;
}
