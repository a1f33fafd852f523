import { resolve } from 'node:path';
import { readLog } from '../../adapters/store/log-file';
import type { Surveyed } from '../../adapters/store/survey';
import type { Roots } from '../../core/paths';
import type { Pricing } from '../../core/pricing';
import { trajectoryOf } from '../../features/trajectories';
import { namedSecrets, redacted, secretFileIn } from '../../features/trajectories/redact';
import { type Places, rootsOf, secretsOf } from './stored';

/** A short field may be a secret by its name, as the `password` of a tool's input is. */
const MAX_FIELD_LENGTH = 400;

export interface Exporting {
  places: Places;
  usdOf: Pricing;
  media: boolean;
  /** The project's folders, for a log that has lost its first record. */
  roots?: Roots;
}

/** A conversation as one line of JSON, with its secrets masked. */
export function exportLine({ id, folder, isCopy }: Surveyed, { places, usdOf, media, ...known }: Exporting) {
  const { entries, damaged } = readLog(folder);
  const roots = rootsOf(entries) ?? known.roots;
  if (!entries.length) throw new Error('It holds no record.');
  if (!roots) throw new Error('Its folder is not known, and so neither are its secrets. Export it from that folder.');
  const trajectory = trajectoryOf({ conversation: id, roots, damaged, entries, isCopy }, usdOf);

  const secrets = secretsOf(places, roots);
  const named: object[] = [];
  /** Each distinct text is examined and masked once, however often the contexts repeat it. */
  const masked = new Map<string, string | undefined>();
  const learn = (text: string, key: string) => {
    const file = secretFileIn(key, text);
    if (file) secrets.learn(resolve(roots[0], file));
    if (!masked.has(text)) named.push(...namedSecrets(text));
    if (text.length <= MAX_FIELD_LENGTH) named.push(...namedSecrets(`${key}=${text}`));
    masked.set(text, undefined);
    return text;
  };
  redacted(trajectory, learn, false);
  secrets.watch(() => named);
  const mask = (text: string) => masked.get(text) ?? masked.set(text, secrets.mask(text)).get(text) ?? '';
  return { line: JSON.stringify(redacted(trajectory, mask, media)), damaged };
}
