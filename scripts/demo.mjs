// Plays the example's fix with a scripted model: in an editor, or with `--cli` in the terminal.
import path from 'node:path';
import { FIX_PROMPT } from '../test/support/bank-account.mjs';
import { NOTICE, startDemoModel } from './lib/demo-model.mjs';
import { copyExample, scratchFolder } from './lib/example.mjs';
import { openEditor, personalEnv } from './lib/open-editor.mjs';
import { exitCodeOf, main, readFlags, root, say } from './lib/run.mjs';
import { build, buildVsix } from './lib/vsix.mjs';

function playInTerminal({ folder, env }) {
  say(`\n${NOTICE}\nWorking in ${folder}\n`);
  const args = ['-p', FIX_PROMPT, '--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];
  const options = { cwd: folder, env, stdio: ['ignore', 'inherit', 'inherit'] };
  return exitCodeOf(process.execPath, [path.join(root, 'dist/cli.js'), ...args], options);
}

await main(async () => {
  const { cli, browser } = readFlags('cli', 'browser');
  await (cli ? build() : buildVsix());
  const scratch = scratchFolder();
  const folder = copyExample(scratch);
  const home = path.join(scratch, 'home');
  const { env, close } = await startDemoModel({ folder, home, inherited: personalEnv(), delayMs: cli ? 0 : 25 });
  try {
    if (cli) return await playInTerminal({ folder, env });
    return await openEditor({
      browser,
      profile: path.join(scratch, 'profile'), // a new one, so it holds no stored key or server address
      folder,
      env,
      flags: ['--disable-workspace-trust'],
      advice: `${NOTICE}\nOpen the Reins view in the activity bar and ask: ${FIX_PROMPT}`,
    });
  } finally {
    await close();
  }
});
