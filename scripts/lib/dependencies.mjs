import fs from 'node:fs';
import path from 'node:path';
import { npm, QUIET_INSTALL, root, say, SetupError } from './run.mjs';

const modules = path.join(root, 'node_modules');

export function readManifest(folder) {
  const file = path.join(folder, 'package.json');
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : undefined;
}

/** Every dependency is pinned, so comparing versions tells a missing or outdated install from a current one. */
export async function installDependencies() {
  const wanted = Object.entries(readManifest(root).devDependencies);
  const finished = fs.existsSync(path.join(modules, '.package-lock.json'));
  if (finished && wanted.every(([name, version]) => readManifest(path.join(modules, name))?.version === version))
    return;
  if (fs.lstatSync(modules, { throwIfNoEntry: false })?.isSymbolicLink()) {
    throw new SetupError('node_modules is out of date, and it is a link. Run `npm ci` where it points.');
  }
  say('Installing dependencies');
  await npm(['ci', '--include=dev', ...QUIET_INSTALL]);
}
