import fs from 'node:fs';
import path from 'node:path';
import { bundlesIn } from './bundles.mjs';
import { installDependencies } from './dependencies.mjs';
import { addressesIn, makeSelfContained } from './marketplace-page.mjs';
import { THIS_PLATFORM } from './platforms.mjs';
import { root, run } from './run.mjs';
import { withStage } from './stage.mjs';

export const vsixFile = path.join(root, 'reins.vsix');

export async function build(...flags) {
  await installDependencies();
  await run(process.execPath, ['scripts/build.mjs', ...flags]);
}

/** Packages dist/ with a platform's programs. With a `target`, only that platform's editors will install it. */
export async function packageExtension({ platform, target, file, env = process.env }) {
  const { createVSIX } = await import('@vscode/vsce');
  const { repository, ...addresses } = addressesIn(env) ?? {};
  await withStage({ platform, fields: { repository } }, (cwd, manifest) => {
    for (const { out } of bundlesIn('src/cli')) fs.rmSync(path.join(cwd, 'dist', `${out}.js`));
    if (!manifest.repository) for (const page of ['README.md', 'CHANGELOG.md']) makeSelfContained(path.join(cwd, page));
    return createVSIX({
      ...addresses,
      cwd,
      target,
      packagePath: file,
      dependencies: false, // they are all bundled
      allowMissingRepository: true,
      rewriteRelativeLinks: Boolean(manifest.repository),
    });
  });
}

export async function buildVsix() {
  await build();
  await packageExtension({ platform: THIS_PLATFORM, file: vsixFile });
}
