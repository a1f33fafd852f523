import { existsSync } from 'node:fs';
import { win32 } from 'node:path';
import which from 'which';

export interface ShellProgram {
  kind: 'bash' | 'powershell';
  path: string;
}

/** On Windows the `bash.exe` on the PATH is usually WSL's, which sees other files and tools, so Git's is looked up. */
export function findShell(env: NodeJS.ProcessEnv, platform = process.platform, exists = existsSync): ShellProgram {
  if (platform !== 'win32') {
    // The PATH may lead into the workspace, where a command could have put a program of that name.
    const path = ['/bin/bash', '/usr/bin/bash'].find((each) => exists(each));
    return { kind: 'bash', path: path ?? which.sync('bash', { nothrow: true }) ?? 'bash' };
  }
  const variable = (name: string) => Object.entries(env).find(([key]) => key.toUpperCase() === name)?.[1] ?? '';
  const onPath = (name: string) =>
    variable('PATH')
      .split(';')
      .filter((folder) => win32.isAbsolute(folder))
      .map((folder) => win32.join(folder, name))
      .filter((path) => exists(path));
  const gitBash = [
    ...onPath('git.exe').flatMap((git) => [win32.join(git, '../..'), win32.join(git, '../../..')]),
    win32.join(variable('PROGRAMFILES'), 'Git'),
    win32.join(variable('LOCALAPPDATA'), 'Programs/Git'),
  ]
    .map((folder) => win32.join(folder, 'bin/bash.exe'))
    .find((path) => win32.isAbsolute(path) && exists(path));
  if (gitBash) return { kind: 'bash', path: gitBash };
  const builtIn = win32.join(variable('SYSTEMROOT'), 'System32/WindowsPowerShell/v1.0/powershell.exe');
  return { kind: 'powershell', path: onPath('pwsh.exe')[0] ?? builtIn };
}
