import fs from 'node:fs';
import path from 'node:path';
import { readManifest } from './dependencies.mjs';
import { scratchFolder } from './example.mjs';
import { copyPrograms, THIS_PLATFORM } from './platforms.mjs';
import { root } from './run.mjs';

const FILES = ['dist', 'evals', 'media', 'README.md', 'CHANGELOG.md', 'LICENSE', '.vscodeignore', '.npmignore'];

/**
 * Calls `pack` with a scratch folder that holds the last build as `platform` needs it, so that dist/ stays as it is.
 * `fields` go into its package.json.
 */
export async function withStage({ platform, fields }, pack) {
  const stage = scratchFolder();
  // V8 checks that a code cache is from its own version, but not that it is from its own platform.
  const fits = (file) => platform === THIS_PLATFORM || !file.endsWith('.js.cache');
  const filter = (file) => path.basename(file) !== 'vendor' && fits(file);
  try {
    for (const name of FILES) fs.cpSync(path.join(root, name), path.join(stage, name), { recursive: true, filter });
    await copyPrograms(platform, path.join(stage, 'dist'));
    const { scripts, devDependencies, allowScripts, ...own } = readManifest(root);
    const manifest = { ...fields, ...own };
    fs.writeFileSync(path.join(stage, 'package.json'), JSON.stringify(manifest, null, 2));
    await pack(stage, manifest);
  } finally {
    fs.rmSync(stage, { recursive: true, force: true });
  }
}
