// The machine's network. Its firewall cannot ask, so a blocked host is worked out afterwards from the output.
import picomatch from 'picomatch';
import type { Confinement } from '../../core/policy';

const NO_CONNECTION =
  /ENOTFOUND|EAI_AGAIN|ECONNRESET|ETIMEDOUT|name resolution|(not|n't) resolve|no such host|network is unreachable|connection (reset|timed out|broken|failed)|failed to (connect|download|fetch)|SSL_ERROR_SYSCALL|unexpected eof|dial tcp|socket disconnected/i;
const NAME = String.raw`((?:[a-z\d-]{1,63}\.){1,8}[a-z][a-z\d-]{0,62})`;
const NAMED = new RegExp(String.raw`(?:ENOTFOUND |EAI_AGAIN |host[:=]? ?'?|connect(?:ion)? to )${NAME}`, 'gi');
const ADDRESSED = new RegExp(String.raw`https?://(?:[^/\s@]*@)?${NAME}`, 'gi');

const withoutPort = (host: string) => host.replace(/:\d+$/, '');
const covers = (pattern: string, host: string) => picomatch.isMatch(host, withoutPort(pattern), { nocase: true });

/** The firewall knows neither ports nor exceptions, so what it could not hold to the settings stays shut. */
export function reachableHosts({ allowedHosts, deniedHosts }: Confinement): string[] {
  const names = allowedHosts.map((host) => host.replace(/:(80|443)$/, ''));
  const isDenied = (name: string) => deniedHosts.some((each) => covers(each, name) || covers(name, withoutPort(each)));
  return [...new Set(names)].filter((name) => /^(\*|(\*\.)?[\w-]+(\.[\w-]+)+)$/.test(name) && !isDenied(name));
}

/** The host that a failed command seems to have been kept from. It is a hint: the person decides. */
export function blockedHost(command: string, output: string, limits: Confinement) {
  if (!NO_CONNECTION.test(output)) return undefined;
  const reachable = reachableHosts(limits);
  const found = [...output.matchAll(NAMED), ...output.matchAll(ADDRESSED), ...command.matchAll(ADDRESSED)];
  // pip names only the path.
  const host = [
    ...found.map(([, name = '']) => name.toLowerCase()),
    ...(output.includes(': /simple/') ? ['pypi.org'] : []),
  ].find((name) => !reachable.some((pattern) => covers(pattern, name)));
  return host ? { host, denied: limits.deniedHosts.some((pattern) => covers(pattern, host)) } : undefined;
}
