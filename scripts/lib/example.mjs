import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { root } from './run.mjs';

export const exampleFolder = path.join(root, 'examples/bank-account');

export const scratchFolder = () => fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'reins-')));

/** Puts an unfixed `bank-account` into `parent` and returns its path. Over an earlier copy, it brings the bugs back. */
export function copyExample(parent) {
  const folder = path.join(parent, 'bank-account');
  fs.cpSync(exampleFolder, folder, { recursive: true });
  return folder;
}
