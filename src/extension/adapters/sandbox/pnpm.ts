import { mkdirSync, writeFileSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import which from 'which';
import { realPath } from '../../core/paths';
import { textOf } from './caches';
import { bashWord } from '../../core/text/shell-words';
import type { StandIn } from './wrap';

/**
 * pnpm refuses a `node_modules` that was installed from a store at another path, so the project's own store appears
 * at the path of the person's. A launcher, written into `bin`, names it: as a variable it would make npm complain.
 */
export function pnpmStore(env: Record<string, string>, userHome: string, cache: string, bin: string): StandIn[] {
  const pnpm = which.sync('pnpm', { path: env.PATH, nothrow: true });
  if (!pnpm) return [];
  // Beside the cache: in it, a command could swap the folder for a link to any other.
  const folder = `${cache}-pnpm`;
  const at = process.platform === 'linux' ? personalStore(env, userHome) : folder;
  try {
    for (const each of [folder, at, bin]) mkdirSync(each, { recursive: true });
  } catch {
    return [];
  }
  const launcher = `#!/bin/sh\nnpm_config_store_dir=${bashWord(at)} pnpm_config_store_dir=${bashWord(at)} exec ${bashWord(pnpm)} "$@"\n`;
  writeFileSync(join(bin, 'pnpm'), launcher, { mode: 0o700 });
  return [{ folder, at: realPath(at) }];
}

function personalStore(env: Record<string, string>, userHome: string): string {
  const files = [join(userHome, '.npmrc'), join(env.XDG_CONFIG_HOME ?? join(userHome, '.config'), 'pnpm/rc')];
  const written = /^store-dir\s*=\s*(.+?)\s*$/m.exec(files.map(textOf).join('\n'))?.[1];
  const chosen = (env.pnpm_config_store_dir ?? env.npm_config_store_dir ?? written)?.replace(/^~/, () => userHome);
  if (chosen && isAbsolute(chosen)) return chosen;
  return join(env.PNPM_HOME ?? join(env.XDG_DATA_HOME ?? join(userHome, '.local/share'), 'pnpm'), 'store');
}
