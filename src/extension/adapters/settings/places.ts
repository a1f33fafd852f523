import { join } from 'node:path';
import type { SettingsFile } from '../../core/settings';
import { projectFolder } from '../store/project';

export interface SettingsPlaces {
  /** Empty where no folder is open. */
  roots: readonly string[];
  home: string;
  userHome: string;
  /** The folders that an administrator's `managed-settings.json` may be in. */
  managed?: string[];
}

export type Place = Pick<SettingsFile, 'scope' | 'path' | 'anchor'>;

export function managedFolders(env: NodeJS.ProcessEnv): string[] {
  if (env.REINS_MANAGED_FOLDER) return [env.REINS_MANAGED_FOLDER];
  if (process.platform === 'linux') return ['/etc/reins', '/etc/claude-code'];
  const parent = process.platform === 'win32' ? 'C:\\Program Files' : '/Library/Application Support';
  return [join(parent, 'Reins'), join(parent, 'ClaudeCode')];
}

/** Highest priority first. */
export function placesOf({ roots, home, userHome, managed = [] }: SettingsPlaces): Place[] {
  const userFolders = [home, join(userHome, '.claude')];
  const inRoots = (scope: Place['scope'], name: string) =>
    roots.flatMap((anchor) =>
      ['.reins', '.claude'].map((folder) => ({ scope, path: join(anchor, folder, name), anchor })),
    );
  const user = userFolders.map((anchor): Place => ({ scope: 'user', path: join(anchor, 'settings.json'), anchor }));
  return [
    ...managed.map((anchor): Place => ({ scope: 'managed', path: join(anchor, 'managed-settings.json'), anchor })),
    ...roots
      .slice(0, 1)
      .map((anchor): Place => ({ scope: 'saved', path: join(projectFolder(home, anchor), 'settings.json'), anchor })),
    ...inRoots('local', 'settings.local.json'),
    // With the home folder open as the workspace, its settings are still the person's own.
    ...inRoots('project', 'settings.json').filter(({ path }) => !user.some((each) => each.path === path)),
    ...user,
  ];
}
