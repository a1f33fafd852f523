// Installs what is missing, packages the extension and runs vitest with this script's arguments.
import { installDependencies } from './lib/dependencies.mjs';
import { buildTerminal, installCodeServer } from './lib/install-code-server.mjs';
import { exitCodeOf, main, SetupError } from './lib/run.mjs';
import { installSystemPackages } from './lib/system-packages.mjs';
import { buildVsix } from './lib/vsix.mjs';

await main(async () => {
  if (process.platform === 'win32') {
    throw new SetupError('The tests use code-server, which needs Linux or macOS. Run them in WSL: `wsl --install`.');
  }
  await installDependencies();
  await installSystemPackages();
  await installCodeServer();
  await buildTerminal();
  await buildVsix();
  return exitCodeOf(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)]);
});
