import path from 'node:path';
import { installDependencies } from './dependencies.mjs';
import { root, run } from './run.mjs';

export const vsixFile = path.join(root, 'reins.vsix');

export async function build(...flags) {
  await installDependencies();
  await run(process.execPath, ['scripts/build.mjs', ...flags]);
}

export async function buildVsix() {
  await build();
  const { createVSIX } = await import('@vscode/vsce');
  await createVSIX({
    cwd: root,
    packagePath: vsixFile,
    dependencies: false, // they are all bundled
    allowMissingRepository: true,
    rewriteRelativeLinks: false,
  });
}
