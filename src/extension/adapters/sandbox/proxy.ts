import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../../core/errors';
import type { Confinement } from '../../core/policy';
import { type Network, networkFrom } from '../network/proxy';
import { parentProxies } from './parent-proxy';

export interface ProxyOptions {
  confinement(): Confinement;
  environment(): Promise<Record<string, string>>;
  report(text: string): void;
  /** Asks about a host that the settings do not allow. A `denied` one is only reported. */
  ask(host: string, denied: boolean): Promise<boolean>;
}

/** The sandbox's one way out. It is loaded by the first connection. */
export function filteringProxy(options: ProxyOptions): (socket: Socket) => void {
  let current: { network: Network; server: Promise<Server> } | undefined;
  async function serverNow(): Promise<Server> {
    const network = networkFrom(await options.environment());
    if (!current || !isDeepStrictEqual(current.network, network)) {
      current = { network, server: createProxy(options, network) };
      current.server.catch((error) => options.report(`The sandbox has no network. ${messageOf(error)}`));
    }
    return current.server;
  }
  return (socket) => {
    serverNow().then(
      (proxy) => proxy.emit('connection', socket),
      () => socket.destroy(),
    );
  };
}

async function createProxy(options: ProxyOptions, network: Network): Promise<Server> {
  const [{ createHttpProxyServer }, { canonicalizeHost, resolveParentProxy }, patterns, guard] = await Promise.all([
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/http-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/parent-proxy.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/domain-pattern.js'),
    import('@anthropic-ai/sandbox-runtime/dist/sandbox/resolved-address-guard.js'),
  ]);
  return createHttpProxyServer({
    parentProxy: resolveParentProxy(await parentProxies(network)),
    // An allowed name must not lead to this machine or to a cloud's metadata service.
    lookupFor(port) {
      const { allowedHosts, deniedHosts } = options.confinement();
      return guard
        .createResolvedAddressGuard({ allowedDomains: allowedHosts, deniedDomains: deniedHosts })
        .lookupFor(port);
    },
    filter(port, requested) {
      const host = canonicalizeHost(requested);
      if (!host || !/^[\w.:-]+$/.test(host)) return false;
      const { allowedHosts, deniedHosts } = options.confinement();
      const among = (list: string[]) => list.some((each) => patterns.matchesDomainPatternWithPort(host, port, each));
      const denied = among(deniedHosts);
      if (!denied && among(allowedHosts)) return true;
      const name = host.includes(':') ? `[${host}]` : host;
      const isWebSite = (port === 80 || port === 443) && /\.[a-z]/.test(host);
      return options.ask(isWebSite ? name : `${name}:${port}`, denied);
    },
  });
}

/** Loopback is the sandbox's own, so it needs no proxy. Java reads none of the usual variables. */
export function proxyVariables(port: number): { variables: Record<string, string>; java: string } {
  const url = `http://127.0.0.1:${port}`;
  const values = { HTTP_PROXY: url, HTTPS_PROXY: url, ALL_PROXY: url, NO_PROXY: 'localhost,127.0.0.1,::1,0.0.0.0' };
  const variables = Object.entries(values).flatMap(([name, value]) => [
    [name, value],
    [name.toLowerCase(), value],
  ]);
  const clients = ['npm_config_proxy', 'npm_config_https_proxy', 'YARN_HTTP_PROXY', 'YARN_HTTPS_PROXY'];
  const java = ['http', 'https'].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${port}`);
  return {
    variables: Object.fromEntries([...variables, ...clients.map((name) => [name, url])]),
    java: `${java.join(' ')} -Daether.connector.http.useSystemProperties=true`,
  };
}
