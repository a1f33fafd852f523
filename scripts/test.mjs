// Installs what is missing, packages the extension and runs vitest with this script's arguments.
import { installDependencies } from './lib/dependencies.mjs';
import { buildTerminal, installCodeServer } from './lib/install-code-server.mjs';
import { exitCodeOf, main, say } from './lib/run.mjs';
import { installSystemPackages } from './lib/system-packages.mjs';
import { buildVsix } from './lib/vsix.mjs';

/** The rest lean on Linux: on GNU tools, /proc, file modes, the Control key or code-server. */
const PORTABLE = [
  'test/install/portable.test.mjs',
  'test/core/text',
  'test/features/changes/weave.test.mjs',
  'test/view/review-layout.test.mjs',
  'test/adapters/anthropic/faults.test.mjs',
  'test/adapters/anthropic/models.test.mjs',
  'test/webview/diff-lines.test.mjs',
  'test/webview/items.test.mjs',
  'test/webview/store.test.mjs',
];

await main(async () => {
  const args = process.argv.slice(2);
  await installDependencies();
  if (process.platform === 'linux') {
    await installSystemPackages();
    await installCodeServer();
    await buildTerminal();
  } else if (args.length === 0) {
    say('Running only the portable tests. The whole suite needs Linux, such as WSL or a container.');
    args.push(...PORTABLE);
  }
  await buildVsix();
  return exitCodeOf(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...args]);
});
