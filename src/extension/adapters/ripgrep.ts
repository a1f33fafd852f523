import { existsSync } from 'node:fs';
import { join } from 'node:path';

/** The packaged ripgrep if it was built for this platform, else the first of `others` that exists, else the PATH's. */
export function findRipgrep(dist: string, others: string[] = []): string {
  const name = process.platform === 'win32' ? 'rg.exe' : 'rg';
  const folders = [join(dist, 'vendor', `${process.platform}-${process.arch}`), ...others];
  return folders.map((folder) => join(folder, name)).find(existsSync) ?? name;
}
