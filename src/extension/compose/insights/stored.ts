// What reading stored conversations needs from the features that ran them.
import type { Entry } from '../../../protocol/entries';
import { openSettings, readSmallText } from '../../adapters/settings';
import type { Roots } from '../../core/paths';
import { personalValues } from '../../core/personal';
import type { Pricing } from '../../core/pricing';
import { costOf, priceOf, pricesIn } from '../../features/budget/prices';
import { type Secrets, secretsFeature } from '../../features/secrets';
import type { Host } from '../../host';

/** Plain data, so that another thread can be given it. */
export interface Places extends Pick<Host, 'home' | 'userHome' | 'managed'> {
  credentials: string[];
}

export function placesOf(host: Host): Places {
  return { home: host.home, userHome: host.userHome, managed: host.managed, credentials: host.credentials() };
}

export function pricing(places: Places): Pricing {
  const prices = pricesIn(personalValues(openSettings({ ...places, roots: [] }), 'prices'));
  const known = new Map<string, ReturnType<typeof priceOf>>();
  return (model, usage) => {
    if (!known.has(model)) known.set(model, priceOf(model, prices));
    const price = known.get(model);
    return price && costOf(usage, price);
  };
}

/** Undefined when the log's first record is lost. */
export function rootsOf([first]: Entry[]): Roots | undefined {
  const [root, ...others] = first?.type === 'start' && Array.isArray(first.roots) ? first.roots : [];
  return typeof root === 'string' ? [root, ...others] : undefined;
}

/** The secrets that a conversation in these folders would hide today. */
export function secretsOf(places: Places, roots: Roots): Secrets & { mask: (text: string) => string } {
  const secrets = secretsFeature({
    roots,
    credentials: () => places.credentials,
    environment: () => Promise.resolve(process.env),
    readText: readSmallText,
  });
  const variables = [
    process.env,
    ...openSettings({ ...places, roots })
      .files()
      .map(({ json }) => json.env),
  ];
  secrets.watch(() => variables);
  return { ...secrets, mask: (text) => secrets.feature.mask?.(text) ?? text };
}
