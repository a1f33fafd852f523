import { mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { applyEdits, modify } from 'jsonc-parser/lib/esm/main.js';
import { messageOf } from '../../core/errors';
import { diskChanged, glance, stampOf } from '../../core/glance';
import { type Settings, type SettingsFile, valueAt } from '../../core/settings';
import { replaceFile } from '../disk/replace-file';
import { parseSettings, settingsText } from './parse';
import { type Place, type SettingsPlaces, placesOf } from './places';

/** Room for about 50,000 rules. */
const MAX_BYTES = 4 * 1024 * 1024;

/** `files` looks whether a file has changed, and reads it again if so. */
export function openSettings(where: SettingsPlaces): Settings {
  const slots = placesOf(where).map((place) => ({ place, stamp: '', file: undefined as SettingsFile | undefined }));
  let current: SettingsFile[] = [];

  const files = glance(() => {
    let changed = false;
    for (const slot of slots) {
      const stamp = stampOf(slot.place.path);
      if (stamp === slot.stamp) continue;
      Object.assign(slot, { stamp, file: stamp ? load(slot.place) : undefined });
      changed = true;
    }
    if (changed) current = slots.flatMap(({ file }) => file ?? []);
    return current;
  });

  return {
    files,
    save(key, value) {
      const slot = slots.find(({ place }) => place.scope === 'saved');
      if (!slot) throw new Error('Open a folder first.');
      const { path } = slot.place;
      diskChanged();
      files();
      if (slot.file?.problem) throw new Error(`Nothing was saved. Correct ${slot.file.problem}`);
      let text = slot.file ? settingsText(readFileSync(path)) : '{}\n';
      const set = (at: (string | number)[], to: unknown) => {
        text = applyEdits(text, modify(text, at, to, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
      };
      const before = valueAt(slot.file?.json, key);
      if (Array.isArray(value) && Array.isArray(before)) {
        for (const item of value) if (!before.includes(item)) set([...key, -1], item);
      } else set(key, Array.isArray(value) && typeof before === 'string' ? [before, ...value] : value);
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      // In one synchronous run with the read, so that two grants cannot overwrite each other.
      replaceFile(path, Buffer.from(text));
    },
  };
}

function load(place: Place): SettingsFile {
  try {
    const stats = statSync(place.path);
    if (!stats.isFile()) return { ...place, json: {}, problem: `${place.path} is not a file.` };
    if (stats.size > MAX_BYTES) throw new Error('it is larger than 4 MB');
    return { ...place, ...parseSettings(settingsText(readFileSync(place.path)), place.path) };
  } catch (error) {
    const cause = error instanceof RangeError ? 'it is nested too deeply' : messageOf(error);
    return { ...place, json: {}, problem: `${place.path} cannot be read: ${cause}.`, mayHideRules: true };
  }
}

/** The text of a small file that a person wrote, such as `.env`. Empty for anything else. */
export function readSmallText(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats?.isFile() && stats.size <= MAX_BYTES ? settingsText(readFileSync(path)) : '';
  } catch {
    return '';
  }
}
