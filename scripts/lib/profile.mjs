import fs from 'node:fs';
import path from 'node:path';

/** Keeps the editor's own welcome page and chat pane out of the way. */
export const QUIET_SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'security.workspace.trust.startupPrompt': 'once', // newer editors open a folder untrusted, without asking
};

/** VS Code and code-server take the same flags for keeping settings and extensions in a folder of their own. */
export function profileFlags(profile) {
  return ['--user-data-dir', profile, '--extensions-dir', path.join(profile, 'extensions')];
}

export function writeSettings(profile, settings, level = 'User') {
  fs.mkdirSync(path.join(profile, level), { recursive: true });
  fs.writeFileSync(path.join(profile, level, 'settings.json'), JSON.stringify(settings, null, 2));
}
