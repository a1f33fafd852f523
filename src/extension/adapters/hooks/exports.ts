import { mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tmpdir } from 'node:os';
import type { Agent } from '../../core/agent';
import type { RunDirect } from '../../core/direct';

const LIST = 'for name in $(compgen -e); do printf "%s=%s\\0" "$name" "${!name}"; done';
/** The lines may use the shell's syntax, as in `PATH="$PATH:bin"`, so the shell says what they come to. */
const BEFORE_AND_AFTER = `${LIST}; printf '\\0'; . "$CLAUDE_ENV_FILE" >/dev/null; ${LIST}`;

/** The file that SessionStart hooks know as CLAUDE_ENV_FILE. It exists only while they run. */
export function hookExports(direct: RunDirect, pass: (variables: Record<string, string>) => void) {
  let folder: string | undefined;
  return {
    file(): string {
      const path = join((folder ??= mkdtempSync(join(tmpdir(), 'reins-hook-'))), 'exports.sh');
      writeFileSync(path, '', { flag: 'a' });
      return path;
    },
    async apply({ roots }: Agent, signal: AbortSignal): Promise<void> {
      const used = folder;
      folder = undefined;
      if (!used) return;
      try {
        const env = { CLAUDE_ENV_FILE: join(used, 'exports.sh') };
        if (!statSync(env.CLAUDE_ENV_FILE, { throwIfNoEntry: false })?.size) return;
        const { stdout } = await direct({ command: BEFORE_AND_AFTER, cwd: roots[0], env, timeoutMs: 30_000, signal });
        const [before = [], after = []] = stdout.split('\0\0').map((list) => list.split('\0'));
        const added = after.filter((line) => line && !before.includes(line) && !/^(_|PWD|OLDPWD)=/.test(line));
        pass(Object.fromEntries(added.map((line) => line.split(/=(.*)/s, 2))));
      } finally {
        rmSync(used, { recursive: true, force: true });
      }
    },
  };
}
