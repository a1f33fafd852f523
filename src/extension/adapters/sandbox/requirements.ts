import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join } from 'node:path';
import which from 'which';
import { isInside } from '../../core/paths';
import { SYSTEM_PATH } from '../shell/custodian';

/** The programs that the sandbox is made of on Linux. */
export interface LinuxTools {
  bwrap: string;
  socat: string;
  nsenter: string;
  seccomp: string;
}

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat', nsenter: 'util-linux' };

/** Undefined on macOS, which needs none. Throws, with the fix, where no sandbox can start. */
export function findTools(dist: string, roots: readonly string[], path = searchPath(roots)): LinuxTools | undefined {
  if (process.platform === 'darwin') return undefined;
  if (process.platform === 'win32') throw new Error('Windows has none. To get one, open the folder in WSL 2.');
  if (process.platform !== 'linux') throw new Error('It needs Linux, WSL 2 or macOS.');
  const missing: string[] = [];
  const find = (name: keyof typeof PACKAGES) => {
    const found = which.sync(name, { path, nothrow: true });
    if (!found) missing.push(PACKAGES[name]);
    return found ?? '';
  };
  const seccomp = join(dist, 'vendor', `linux-${process.arch}`, 'apply-seccomp');
  const tools = { bwrap: find('bwrap'), socat: find('socat'), nsenter: find('nsenter'), seccomp };
  if (missing.length) {
    throw new Error(`Install what it needs, for example with: sudo apt install ${missing.join(' ')}`);
  }
  if (!existsSync(seccomp)) throw new Error(`${seccomp} is missing. Install the Reins package for this platform.`);
  return tools;
}

/** A program in the workspace could have been put there by a command. */
function searchPath(roots: readonly string[]): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const safe = folders.filter((folder) => isAbsolute(folder) && !roots.some((root) => isInside(folder, root)));
  return [SYSTEM_PATH, ...safe].join(delimiter);
}

/** What a sandbox printed as it failed to start, with the fix if one is known. */
export function startFailure(stderr: string): Error {
  const said = stderr.trim().split('\n').at(-1) || 'It ended as it started.';
  const fix = /namespace|uid.map|setgroups|RTM_NEWADDR|not permitted/i.test(stderr)
    ? ' This system restricts user namespaces. On Ubuntu 24.04 or later, run:' +
      ' sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0. A container must be started with them allowed.'
    : '';
  return new Error(said + fix);
}
