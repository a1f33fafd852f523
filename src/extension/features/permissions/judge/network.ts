// Pages to fetch, and what a sandboxed command asks for as it runs.
import { isInside } from '../../../core/paths';
import type { Effect } from '../../../core/tool';
import { offersOf } from '../grants';
import { pathTest } from '../rules/globs';
import { type Rule, byRule, hostName } from '../rules/rule';
import { matchesWildcard } from '../rules/wildcard';
import { objectionTo, restrictionOn } from './paths';
import { type Finding, PLANNING, type Situation, allowed, asking } from './situation';

/** A pattern without a port covers every port. */
function coversHost(pattern: string, host: string): boolean {
  return [host, hostName(host.replace(/:\d+$/, ''))].some((each) => matchesWildcard(pattern, each));
}

function ruleForHost(rules: Rule[], host: string): Rule | undefined {
  return rules.find(({ target }) => target.kind === 'domain' && coversHost(target.pattern, host));
}

export function judgeFetch(effect: Extract<Effect, { kind: 'fetch' }>, { config, blanket }: Situation): Finding {
  if (!URL.canParse(effect.url)) return { verdict: 'deny', by: 'default', reason: 'That is not a valid address.' };
  const url = new URL(effect.url);
  const host = hostName(url.host);
  const restriction = ruleForHost(config.restrictions, host);
  if (restriction) return byRule(restriction, host);
  const rules = config.allowances.filter(({ specifier }) => !effect.private || !specifier.includes('*'));
  const rule = ruleForHost(rules, host) ?? (effect.private ? undefined : blanket);
  if (rule) return byRule(rule, host);
  const offers = host.includes('*')
    ? []
    : offersOf('rule', [`WebFetch(domain:${effect.private ? host : hostName(url.hostname)})`]);
  if (!effect.private) return asking('', { offers });
  // As if by a rule, so that no mode answers for the person.
  const warnings = [`${host} is on this machine or its private network.`];
  return asking('', { by: 'rule', personal: true, warnings, offers });
}

export function judgeWidening({ grant, value }: Extract<Effect, { kind: 'widen' }>, situation: Situation): Finding {
  const { config, territory, mode, userHome } = situation;
  const { allowedHosts, deniedHosts, readable, writable } = config.sandbox;
  const granted = allowed(`The sandbox's settings allow ${value}.`, 'rule');
  const ask = (what: string, warnings?: string[]) =>
    asking('', { personal: true, warnings, offers: offersOf(grant, [value], what) });

  if (grant === 'host') {
    const hosts = value.split(' ').map(hostName);
    const denied = hosts.find((host) => deniedHosts.some((pattern) => coversHost(pattern, host)));
    if (denied)
      return { verdict: 'deny', by: 'rule', reason: `The setting sandbox.network.deniedDomains denies ${denied}.` };
    const [restriction] = config.restrictions.filter((rule) => hosts.some((host) => ruleForHost([rule], host)));
    if (restriction) return byRule(restriction, value);
    if (hosts.every((host) => allowedHosts.some((pattern) => coversHost(pattern, host)))) return granted;
    return asking('', {
      personal: true,
      offers: offersOf(grant, hosts, hosts.length > 1 ? 'these hosts' : 'this host'),
    });
  }
  const place = { path: value };
  if (grant === 'secret') {
    situation.sawSecret(value);
    const restriction = restrictionOn('read', place, situation);
    if (restriction) return restriction;
    if (pathTest(readable)(value)) return granted;
    return ask('sandboxed programs to read this', [`${value} may hold secrets.`]);
  }
  const objection = objectionTo('write', place, situation);
  if (mode === 'plan') return PLANNING;
  if (objection) return objection;
  if ([...writable, ...territory.folders].some((folder) => isInside(value, folder))) return granted;
  const warnings = isInside(userHome, value) ? ['It holds your whole home folder.'] : undefined;
  return ask('this folder', warnings);
}
