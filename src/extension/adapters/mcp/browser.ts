import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Surroundings } from './surroundings';

const PACKAGE = '@playwright/mcp@0.0.88';
const ON_PATH = ['google-chrome', 'google-chrome-stable', 'chromium', 'chromium-browser', 'microsoft-edge'];
const APPLICATIONS = ['Google Chrome', 'Chromium', 'Microsoft Edge'].map(
  (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
);

/** Playwright's server, driving a browser that is installed already, with a profile that has none of your logins. */
export async function browserPreset(around: Surroundings): Promise<Record<string, unknown>> {
  const { default: which } = await import('which');
  const env = await around.environment();
  const found = [...ON_PATH.map((name) => which.sync(name, { path: env.PATH, nothrow: true })), ...APPLICATIONS];
  const program = found.find((path) => path && existsSync(path));
  const windows = process.platform === 'win32';
  if (!program && !windows) throw new Error('The browser needs Chrome, Chromium or Edge. Install one, and try again.');
  const browser = program ? ['--executable-path', program] : ['--browser', 'msedge'];
  // It would otherwise leave a file in the workspace for each step.
  const output = [
    '--snapshot-mode',
    'none',
    '--output-dir',
    join(around.home, 'browser'),
    '--output-max-size',
    '50000000',
  ];
  // From the workspace, npx would run a package of that name that an agent's command had put there.
  return {
    command: 'npx',
    args: ['-y', PACKAGE, '--isolated', '--headless', ...browser, ...output],
    cwd: '${userHome}',
  };
}
