import type { LookupAddress } from 'node:dns';
import { type LookupFunction, isIP } from 'node:net';
import type { Web } from '../../core/web';
import { type Network, proxyFor } from '../network/proxy';
import { routes } from '../network/routes';

type Resolver = (host: string) => Promise<LookupAddress[]>;

const LOCAL_NAME = /(^|\.)(localhost|local|internal|home\.arpa)$|^[^.]*$/;

const systemResolver: Resolver = async (host) => (await import('node:dns/promises')).lookup(host, { all: true });
const hostOf = (url: URL) => url.hostname.replaceAll(/^\[|\]$|\.+$/g, '');

async function isPrivate(address: string): Promise<boolean> {
  const { default: ipaddr } = await import('ipaddr.js');
  const parsed = ipaddr.process(address);
  // The library takes `::127.0.0.1`, and all else outside the global range, for an ordinary address.
  return parsed.range() !== 'unicast' || (parsed.kind() === 'ipv6' && !parsed.match(ipaddr.parseCIDR('2000::/3')));
}

export function openWeb(dist: string, network: () => Promise<Network>, resolve = systemResolver): Web {
  const looksPrivate = async (url: URL) => (isIP(hostOf(url)) ? isPrivate(hostOf(url)) : LOCAL_NAME.test(hostOf(url)));
  return {
    looksPrivate,
    async locate(url) {
      const settings = await network();
      const proxied = proxyFor(url, settings) !== undefined;
      const addresses = isIP(hostOf(url))
        ? []
        : await resolve(url.hostname).catch((error: unknown) => {
            // Behind a proxy, outside names often cannot be looked up here.
            if (proxied) return [];
            throw new Error(`The name ${url.hostname} was not found.`, { cause: error });
          });
      // A second look-up could give another answer.
      const lookup: LookupFunction = (_host, { all }, answer) =>
        all ? answer(null, addresses) : answer(null, addresses[0]?.address ?? '', addresses[0]?.family);
      const verdicts = await Promise.all([looksPrivate(url), ...addresses.map(({ address }) => isPrivate(address))]);
      return {
        private: verdicts.includes(true),
        async get(signal) {
          const route = { ...(await routes(settings, { keepAlive: false })(url)), ...(!proxied && { lookup }) };
          return (await import('./download')).download(url, route, dist, signal);
        },
      };
    },
  };
}
