import { readFile } from 'node:fs/promises';
import { Agent, type AgentOptions } from 'node:http';
import type { SecureContext } from 'node:tls';
import { messageOf } from '../../core/errors';
import { type Network, NetworkSetupError, proxyFor } from './proxy';

/** Long enough to outlast most commands, so that the next request needs no new handshake. */
const KEEP_ALIVE = { keepAlive: true, timeout: 55_000 };

/** The options of `http.request` that say how an address is reached. */
export type Route = (url: URL) => Promise<{ agent: Agent; secureContext?: SecureContext }>;

/** Keeps one pool of connections for each origin, unless `keepAlive` is false. */
export function routes(network: Network, { keepAlive = true } = {}): Route {
  const known = new Map<string, Awaited<ReturnType<Route>>>();
  let trusted: SecureContext | undefined;
  return async (url) => {
    const found = known.get(url.origin);
    if (found) return found;
    const proxy = proxyFor(url, network);
    const secure = [url, proxy].some((each) => each?.protocol === 'https:');
    if (secure && network.certificates) trusted ??= await trusting(network.certificates);
    const tls = trusted && { secureContext: trusted };
    const route = { agent: await agentFor(url, proxy, { ...(keepAlive && KEEP_ALIVE), ...tls }), ...tls };
    known.set(url.origin, route);
    return route;
  };
}

async function agentFor(url: URL, proxy: URL | undefined, options: AgentOptions): Promise<Agent> {
  if (url.protocol !== 'https:') {
    return proxy ? new (await import('http-proxy-agent')).HttpProxyAgent(proxy, options) : new Agent(options);
  }
  if (!proxy) return new (await import('node:https')).Agent(options);
  const agent = new (await import('https-proxy-agent')).HttpsProxyAgent(proxy, options);
  // The constructor applies its options to the proxy alone, not to the server behind it.
  Object.assign(agent.options, options);
  return agent;
}

/** Node reads NODE_EXTRA_CA_CERTS only as it starts, which is too early for a settings file. */
async function trusting(file: string): Promise<SecureContext> {
  const { createSecureContext } = await import('node:tls');
  const { X509Certificate } = await import('node:crypto');
  const trust = createSecureContext();
  try {
    const bytes = await readFile(file);
    const found = bytes.toString().match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? [bytes];
    // Unlike the `ca` option, this adds to the store in use, whether that is Node's or the system's.
    const store = trust.context as { addCACert(pem: string): void };
    for (const each of found) store.addCACert(new X509Certificate(each).toString());
  } catch (error) {
    throw new NetworkSetupError(
      `The certificates in ${file} (NODE_EXTRA_CA_CERTS) cannot be read: ${messageOf(error)}`,
    );
  }
  return trust;
}
