import fs from 'node:fs';
import path from 'node:path';
import { npm, QUIET_INSTALL, root, say } from './run.mjs';

export const THIS_PLATFORM = `${process.platform}-${process.arch}`;

/** What Reins is packaged for, as Node names it. */
export const PLATFORMS = ['linux', 'darwin', 'win32'].flatMap((system) => [`${system}-x64`, `${system}-arm64`]);

/** The Marketplace tells Alpine from other Linux. The programs are linked statically, so the same ones serve both. */
export const targetsOf = (platform) => [...new Set([platform, platform.replace('linux', 'alpine')])];

const modules = path.join(root, 'node_modules');

/** Another platform's ripgrep, which npm left out of node_modules. The lock file's checksum still vouches for it. */
async function fetchRipgrep(name) {
  const lock = JSON.parse(fs.readFileSync(path.join(root, 'package-lock.json'), 'utf8'));
  const key = `node_modules/${name}`;
  const { version, integrity } = lock.packages[key];
  const folder = path.join(root, '.cache', `${path.basename(name)}-${version}`);
  if (!fs.existsSync(path.join(folder, 'node_modules/.package-lock.json'))) {
    say(`Fetching ${name} into .cache`);
    const manifest = { dependencies: { [name]: version } };
    const packages = { '': manifest, [key]: { version, integrity } };
    fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(folder, 'package.json'), JSON.stringify(manifest));
    fs.writeFileSync(path.join(folder, 'package-lock.json'), JSON.stringify({ lockfileVersion: 3, packages }));
    await npm(['ci', ...QUIET_INSTALL], { cwd: folder });
  }
  return path.join(folder, key);
}

/** Puts a platform's programs where Reins looks for them. */
export async function copyPrograms(platform, dist) {
  const [system, processor] = platform.split('-');
  const name = `@vscode/ripgrep-${platform}`;
  const ripgrep = platform === THIS_PLATFORM ? path.join(modules, name) : await fetchRipgrep(name);
  const programs = [path.join(ripgrep, 'bin', system === 'win32' ? 'rg.exe' : 'rg')];
  if (system === 'linux')
    programs.push(path.join(modules, '@anthropic-ai/sandbox-runtime/vendor/seccomp', processor, 'apply-seccomp'));
  for (const program of programs) {
    const copy = path.join(dist, 'vendor', platform, path.basename(program));
    fs.cpSync(program, copy);
    fs.chmodSync(copy, 0o755);
  }
}
