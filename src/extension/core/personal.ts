import type { Settings } from './settings';

/** A key's values in the administrator's and the person's own settings, highest priority first. No project has a say. */
export function personalValues(settings: Settings, key: string): unknown[] {
  const own = settings.files().filter(({ scope, problem }) => !problem && (scope === 'managed' || scope === 'user'));
  return own.map(({ json }) => json[key]).filter((value) => value !== undefined);
}
