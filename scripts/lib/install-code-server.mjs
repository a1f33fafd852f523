import fs from 'node:fs';
import path from 'node:path';
import { readManifest } from './dependencies.mjs';
import { npm, QUIET_INSTALL, root, say, SetupError } from './run.mjs';

// The oldest editor that Reins supports, and the last code-server that runs on Node 20.
const OLDEST = '4.100.3';

/** Another version to install, or the folder of a code-server that is installed already. */
const chosen = process.env.CODE_SERVER || OLDEST;
const isInstalledElsewhere = !/^\d+\.\d+\.\d+$/.test(chosen);

// Install scripts stay off. code-server's own argon2 and ripgrep need theirs, so releases that ship binaries stand in.
const MANIFEST = {
  private: true,
  dependencies: { 'code-server': chosen, '@vscode/ripgrep': '1.18.0' },
  overrides: { argon2: '0.44.0' },
};

const folder = path.join(root, '.cache', `code-server-${chosen}`);
const server = isInstalledElsewhere ? path.resolve(chosen) : path.join(folder, 'node_modules/code-server');
const vscode = path.join(server, 'lib/vscode');

/** The program to give to Node. */
export function codeServerEntry() {
  const manifest = readManifest(server);
  if (manifest?.name !== 'code-server') {
    throw new SetupError(
      isInstalledElsewhere
        ? `CODE_SERVER must be a version, such as ${OLDEST}, or the folder with code-server's package.json.`
        : `code-server ${chosen} is not installed yet. \`npm test\` installs it.`,
    );
  }
  return path.join(server, 'out/node/entry.js');
}

const markOf = (name) => path.join(folder, `${name}.done`);
const isDone = (name) => isInstalledElsewhere || fs.existsSync(markOf(name));

/** Runs a step unless an earlier run got to its end. */
async function onceOnly(name, step) {
  if (isDone(name)) return;
  await step();
  fs.writeFileSync(markOf(name), '');
}

export function installCodeServer() {
  return onceOnly('install', async () => {
    say(`Installing code-server ${chosen} into .cache (once, over 300 MB)`);
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(MANIFEST));
    for (const cwd of [folder, vscode, path.join(vscode, 'extensions')]) {
      // The editor's terminal is made of beta releases, which do not always agree about their peers.
      await npm(['install', '--omit=dev', '--legacy-peer-deps', ...QUIET_INSTALL], { cwd });
    }
    fs.cpSync(
      path.join(folder, `node_modules/@vscode/ripgrep-${process.platform}-${process.arch}/bin`),
      path.join(vscode, 'node_modules/@vscode/ripgrep/bin'),
      { recursive: true },
    );
  });
}

export const terminalIsBuilt = () => isDone('terminal');

/** Compiles node-pty, which the editor's terminal needs. It takes Python, make and a C++ compiler. */
export function buildTerminal() {
  return onceOnly('terminal', async () => {
    say("Compiling code-server's terminal (once)");
    // Most Node installs carry their headers, which saves node-gyp a download.
    const prefix = path.resolve(process.execPath, '../..');
    const headers = fs.existsSync(path.join(prefix, 'include/node/node.h')) ? { npm_config_nodedir: prefix } : {};
    await npm(['exec', '--call', 'node-gyp rebuild --loglevel=error'], {
      cwd: path.join(vscode, 'node_modules/node-pty'),
      env: { ...process.env, ...headers },
    });
  });
}
