import { spawnSync } from 'node:child_process';
import { findChromium } from './chromium.mjs';
import { terminalIsBuilt } from './install-code-server.mjs';
import { findProgram, run, say, SetupError } from './run.mjs';

const COMPILER = { python3: 'python3', make: 'make', 'g++': 'g++' };
const SANDBOX = { bwrap: 'bubblewrap', socat: 'socat' };

/** For each package manager, how to install, and its names where they differ from Debian's. */
const MANAGERS = {
  'apt-get': { install: 'sudo apt-get update && sudo apt-get install -y' },
  dnf: { install: 'sudo dnf install -y', names: { 'g++': 'gcc-c++' } },
  pacman: { install: 'sudo pacman -S --needed', names: { 'g++': 'gcc', python3: 'python' } },
};

const missingFrom = (packages) =>
  Object.entries(packages).flatMap(([program, name]) => (findProgram(program) ? [] : [name]));

/** The words that run a command as root without a prompt, if there are any. */
function asRoot() {
  if (process.getuid() === 0) return [];
  return spawnSync('sudo', ['-n', 'true']).status === 0 ? ['sudo', '-n'] : undefined;
}

function adviceFor(packages) {
  const { install, names } = MANAGERS[Object.keys(MANAGERS).find((name) => findProgram(name))] ?? {
    install: 'your installer, for',
  };
  return [install, ...packages.map((name) => names?.[name] ?? name)].join(' ');
}

/** Installs what the tests need from the system, or names the command that does. */
export async function installSystemPackages() {
  const missing = [
    ...(terminalIsBuilt() ? [] : missingFrom(COMPILER)),
    ...missingFrom(SANDBOX),
    ...((await findChromium()) ? [] : ['chromium']),
  ];
  if (missing.length === 0) return;

  const prefix = findProgram('apt-get') && asRoot();
  if (!prefix) {
    throw new SetupError(
      `The tests need ${missing.join(', ')}. Run this, then try again:\n\n  ${adviceFor(missing)}\n`,
    );
  }
  say(`Installing ${missing.join(', ')} with apt`);
  const [program, ...apt] = [...prefix, 'env', 'DEBIAN_FRONTEND=noninteractive', 'apt-get', '-qq'];
  await run(program, [...apt, 'update']);
  await run(program, [...apt, 'install', '-y', '--no-install-recommends', ...missing]);
}
