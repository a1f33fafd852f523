// Writes reins.vsix for this machine. With `--all`, writes the extension and the CLI for every platform into release/.
import fs from 'node:fs';
import path from 'node:path';
import { readManifest } from './lib/dependencies.mjs';
import { PLATFORMS, targetsOf } from './lib/platforms.mjs';
import { main, npm, readFlags, root, say, SetupError } from './lib/run.mjs';
import { withStage } from './lib/stage.mjs';
import { build, buildVsix, packageExtension } from './lib/vsix.mjs';

const MOST_MB = 10;
const release = path.join(root, 'release');

function packageCli({ platform, file }) {
  const [os, cpu] = platform.split('-');
  return withStage({ platform, fields: { os: [os], cpu: [cpu] } }, async (cwd, { name, version }) => {
    await npm(['pack', '--silent'], { cwd, stdio: ['ignore', 'ignore', 'inherit'] });
    fs.copyFileSync(path.join(cwd, `${name}-${version}.tgz`), file);
  });
}

function reportSizes() {
  const sizes = fs.readdirSync(release).map((name) => ({ name, mb: fs.statSync(path.join(release, name)).size / 1e6 }));
  for (const { name, mb } of sizes) say(`${mb.toFixed(1).padStart(5)} MB  release/${name}`);
  if (sizes.some(({ mb }) => mb >= MOST_MB)) throw new SetupError(`Each package must stay under ${MOST_MB} MB.`);
}

async function packageAll() {
  if (process.platform === 'win32') {
    throw new SetupError("Windows cannot mark other systems' programs as executable. Run this on Linux, WSL or macOS.");
  }
  await build();
  fs.rmSync(release, { recursive: true, force: true });
  fs.mkdirSync(release);
  const fileFor = (name, ending) => path.join(release, `reins-${name}-${readManifest(root).version}.${ending}`);
  for (const platform of PLATFORMS) {
    for (const target of targetsOf(platform))
      await packageExtension({ platform, target, file: fileFor(target, 'vsix') });
    await packageCli({ platform, file: fileFor(`cli-${platform}`, 'tgz') });
  }
  reportSizes();
}

await main(() => (readFlags('all').all ? packageAll() : buildVsix()));
