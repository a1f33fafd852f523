import { BlockList, isIP } from 'node:net';

/** How the outside is reached. The proxies are addresses as the person wrote them. */
export interface Network {
  httpProxy?: string;
  httpsProxy?: string;
  /** Hosts that are reached directly, in the forms of NO_PROXY. */
  noProxy: string[];
  /** A PEM file of certificates to trust beside the usual ones. */
  certificates?: string;
}

/** `proxy` is the editor's setting, which comes before the variables. */
export function networkFrom(env: NodeJS.ProcessEnv, proxy?: string, noProxy: string[] = []): Network {
  const either = (name: string) => env[name.toLowerCase()] || env[name] || undefined;
  return {
    httpProxy: proxy || either('HTTP_PROXY') || either('ALL_PROXY'),
    httpsProxy: proxy || either('HTTPS_PROXY') || either('HTTP_PROXY') || either('ALL_PROXY'),
    noProxy: [...noProxy, ...(either('NO_PROXY')?.match(/[^\s,]+/g) ?? [])],
    certificates: env.NODE_EXTRA_CA_CERTS || undefined,
  };
}

/** The network settings are wrong, so trying again will not help. */
export class NetworkSetupError extends Error {}

/** The proxy for an address, if any. This machine is always reached directly. */
export function proxyFor(url: URL, network: Network): URL | undefined {
  const secure = url.protocol === 'https:';
  const written = secure ? network.httpsProxy : network.httpProxy;
  const host = url.hostname.replace(/^\[|\]$|\.$/g, '');
  const port = url.port || (secure ? '443' : '80');
  const direct = ['localhost', '127.0.0.0/8', '::1', '0.0.0.0', ...network.noProxy];
  if (!written || direct.some((entry) => covers(entry.trim().toLowerCase(), host, port))) return undefined;
  const proxy = parseProxy(written);
  // The address is left out because it may hold a password.
  if (!proxy) {
    throw new NetworkSetupError(
      'The proxy address must look like http://name:password@host:port, with signs such as # and % in the password written as %23 and %25. SOCKS proxies are not supported.',
    );
  }
  return proxy;
}

function parseProxy(written: string): URL | undefined {
  try {
    const proxy = new URL(written.includes('://') ? written : `http://${written.trim()}`);
    decodeURIComponent(proxy.username + proxy.password);
    return /^https?:$/.test(proxy.protocol) && !proxy.hash && proxy.pathname === '/' ? proxy : undefined;
  } catch {
    return undefined;
  }
}

export function proxyPasswords({ httpProxy = '', httpsProxy = '' }: Network): string[] {
  const passwords = [httpProxy, httpsProxy].flatMap((written) => parseProxy(written)?.password || []);
  return passwords.flatMap((password) => [password, decodeURIComponent(password)]);
}

function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [, name = entry, only] = /^\[(.+)\](?::(\d+))?$/.exec(entry) ?? /^([^:]+):(\d+)$/.exec(entry) ?? [];
  if (only && only !== port) return false;
  if (!isIP(host)) return `.${host}`.endsWith(name.replace(/^\*?\.?/, '.'));
  const [address = '', bits] = name.split('/');
  if (isIP(address) !== isIP(host)) return false;
  const [family, width] = isIP(host) === 6 ? (['ipv6', 128] as const) : (['ipv4', 32] as const);
  if (bits !== undefined && !(/^\d+$/.test(bits) && Number(bits) <= width)) return false;
  const range = new BlockList();
  range.addSubnet(address, Number(bits ?? width), family);
  return range.check(host, family);
}
