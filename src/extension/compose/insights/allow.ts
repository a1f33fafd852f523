import { openSettings } from '../../adapters/settings';
import type { Insights } from '../../features/insights/figures';
import { describeGrant } from '../../features/insights/page';
import { GRANT_KEYS, settingOf } from '../../features/permissions/grants';
import type { Places } from './stored';

/** Saves a suggested rule where its card would have, and says what it saved. */
export function allow(id: string, insights: Insights | undefined, places: Places): string {
  const { grant, project } = insights?.prompts.find((prompt) => prompt.id === id) ?? {};
  if (!grant || !project) throw new Error(`No rule with the id ${id} is suggested.`);
  openSettings({ ...places, roots: [project] }).save(GRANT_KEYS[grant.kind], settingOf(grant));
  return `Saved for ${project}: ${describeGrant(grant)}`;
}
