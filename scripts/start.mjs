// Opens an editor with Reins on a scratch copy of the example. `--browser` uses code-server even where VS Code is.
import path from 'node:path';
import { copyExample, scratchFolder } from './lib/example.mjs';
import { openEditor, personalEnv } from './lib/open-editor.mjs';
import { main, readFlags, root } from './lib/run.mjs';
import { buildVsix } from './lib/vsix.mjs';

await main(async () => {
  const { browser } = readFlags('browser');
  await buildVsix();
  await openEditor({
    browser,
    profile: path.join(root, '.cache/profile'), // kept, with its settings and key, for the next start
    folder: copyExample(scratchFolder()),
    env: personalEnv(),
    advice:
      'Trust the folder, open the Reins view and ask: Fix the failing tests.\nWith no API key, try `npm run demo`.',
  });
});
