// npm runs this after `npm install` in a checkout, before `npm pack`, and to install Reins from a git URL.
import fs from 'node:fs';
import path from 'node:path';
import { main, root } from './lib/run.mjs';
import { build } from './lib/vsix.mjs';

/**
 * `npm install --global GIT_URL` passes --global on to the install that it runs in its temporary clone. That one then
 * skips the toolchain and links the package's folder to the clone, so Reins would be deleted along with it.
 */
function unlinkTemporaryClone() {
  const { _PACOTE_NO_PREPARE_: fromGit, npm_config_global_prefix: prefix } = process.env;
  if (!fromGit || !prefix) return;
  const target = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules/reins');
  if (!fs.existsSync(target) || fs.realpathSync(target) !== root) return;
  fs.unlinkSync(target);
  fs.mkdirSync(target);
}

await main(async () => {
  await build();
  unlinkTemporaryClone();
});
