import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { readManifest } from '../../scripts/lib/dependencies.mjs';
import { npm, say } from '../../scripts/lib/run.mjs';

/** A peer gets a folder of its own. Its install script runs, since that is how some of them place their program. */
async function installPeer({ folder, name, version }, peers) {
  const prefix = join(peers, folder);
  const files = join(prefix, 'node_modules');
  if (readManifest(join(files, name))?.version !== version) {
    say(`Installing ${name} ${version} into ${prefix}`);
    const quiet = ['--no-audit', '--no-fund', '--loglevel=error'];
    await npm(['install', '--save-exact', ...quiet, '--prefix', prefix, `${name}@${version}`], { stdio: [0, 2, 2] });
  }
  return { files, version };
}

/** Makes an agent ready to run. Resolves to where its files are, its version and its size. */
export async function install({ own, peer }, peers) {
  const { files, version } = own ?? (await installPeer(peer, peers));
  return { files, version, installedMb: parseInt(execFileSync('du', ['-sm', files], { encoding: 'utf8' })) };
}
