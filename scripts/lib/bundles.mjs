import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { root } from './run.mjs';

/**
 * The entry points in a folder that get a bundle of their own. Each `NAME.process.ts` is a program that Reins starts,
 * and each `NAME.lazy.ts` a module that it imports on first use.
 */
export function bundlesIn(folder) {
  return readdirSync(join(root, folder), { recursive: true }).flatMap((file) => {
    const name = /^(.+)\.(?:process|lazy)\.ts$/.exec(basename(file))?.[1];
    return name ? [{ out: name, in: join(folder, file) }] : [];
  });
}
