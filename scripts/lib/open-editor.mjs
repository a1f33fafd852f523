import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { startCodeServer } from './code-server.mjs';
import { buildTerminal, installCodeServer } from './install-code-server.mjs';
import { profileFlags, QUIET_SETTINGS, writeSettings } from './profile.mjs';
import { findProgram, run, say, SetupError } from './run.mjs';
import { vsixFile } from './vsix.mjs';

const MAC_APP = 'Applications/Visual Studio Code.app/Contents/Resources/app/bin/code';

function findDesktop() {
  const code = [findProgram('code'), path.join('/', MAC_APP), path.join(os.homedir(), MAC_APP)].find(
    (file) => file && fs.existsSync(file),
  );
  if (!code) return undefined;
  // In a remote window or WSL, `code` ignores the profile flags and would install into the person's own editor.
  if (/remote-cli/.test(code) || (process.env.WSL_DISTRO_NAME && code.startsWith('/mnt/'))) return undefined;
  if (process.platform === 'linux' && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    say('VS Code is installed, but there is no display to show it on.');
    return undefined;
  }
  return code;
}

async function openDesktop(code, { profile, folder, env, advice, flags = [] }) {
  await run(code, [...profileFlags(profile), '--install-extension', vsixFile, '--force'], { env });
  say(`\nOpening VS Code, in a separate profile, on ${folder}\n\n${advice}\nClose the window to stop.`);
  await run(code, [...profileFlags(profile), ...flags, '--new-window', '--wait', folder], { env });
}

async function openInBrowser({ profile, folder, env, advice, flags = [] }) {
  if (process.platform === 'win32') throw new SetupError('Install VS Code first: winget install vscode');
  await installCodeServer();
  await buildTerminal().catch(() =>
    say("The editor's terminal needs Python, make and a C++ compiler to build. Reins works without it."),
  );
  const password = randomBytes(12).toString('base64url');
  const server = await startCodeServer({
    profile,
    vsix: vsixFile,
    env: { ...env, PASSWORD: password, HASHED_PASSWORD: undefined },
    flags: ['--auth', 'password', ...flags, folder],
  });
  say(`\nReins is ready, on ${folder}\n\n  Address:  ${server.url}\n  Password: ${password}\n`);
  say(`${advice}\nPress Ctrl+C to stop.`);
  await server.exited;
  throw new SetupError(`code-server stopped:\n${server.log()}`);
}

/** The person's environment without what `npm run` adds, which upsets nvm and any npm started from the editor. */
export const personalEnv = () =>
  Object.fromEntries(Object.entries(process.env).filter(([name]) => !/^(npm_|INIT_CWD$)/.test(name)));

/** Shows `folder` in an editor that has Reins, and resolves when the person closes it. */
export async function openEditor({ browser, ...session }) {
  // Exit handlers end code-server, and Node skips them when a signal ends it.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
  if (!fs.existsSync(path.join(session.profile, 'User'))) writeSettings(session.profile, QUIET_SETTINGS);
  const code = browser ? undefined : findDesktop();
  await (code ? openDesktop(code, session) : openInBrowser(session));
}
