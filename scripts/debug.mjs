// Runs before F5. The paths are the ones in .vscode/launch.json.
import path from 'node:path';
import { copyExample } from './lib/example.mjs';
import { main, root } from './lib/run.mjs';
import { build } from './lib/vsix.mjs';

await main(async () => {
  await build('--dev');
  copyExample(path.join(root, '.cache/debug'));
});
