import fs from 'node:fs';
import path from 'node:path';
import { npm, root, say } from './run.mjs';

// The oldest editor that Reins supports, and the last code-server that runs on Node 20.
const VERSION = '4.100.3';

// Install scripts stay off. code-server's own argon2 and ripgrep need theirs, so releases that ship binaries stand in.
const MANIFEST = {
  private: true,
  dependencies: { 'code-server': VERSION, '@vscode/ripgrep': '1.18.0' },
  overrides: { argon2: '0.44.0' },
};

const folder = path.join(root, '.cache', `code-server-${VERSION}`);
const vscode = path.join(folder, 'node_modules/code-server/lib/vscode');

export const codeServerEntry = path.join(folder, 'node_modules/code-server/out/node/entry.js');

/** Runs a step unless an earlier run got to its end. */
async function onceOnly(name, step) {
  const mark = path.join(folder, `${name}.done`);
  if (fs.existsSync(mark)) return;
  await step();
  fs.writeFileSync(mark, '');
}

export function installCodeServer() {
  return onceOnly('install', async () => {
    say(`Installing code-server ${VERSION} into .cache (once, about 320 MB)`);
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(MANIFEST));
    for (const cwd of [folder, vscode, path.join(vscode, 'extensions')]) {
      await npm(['install', '--omit=dev', '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'], { cwd });
    }
    fs.cpSync(
      path.join(folder, `node_modules/@vscode/ripgrep-${process.platform}-${process.arch}/bin`),
      path.join(vscode, 'node_modules/@vscode/ripgrep/bin'),
      { recursive: true },
    );
  });
}

export const terminalIsBuilt = () => fs.existsSync(path.join(folder, 'terminal.done'));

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
