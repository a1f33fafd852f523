// Runs test/live against real models. See docs/models.md.
import { installDependencies } from './lib/dependencies.mjs';
import { exitCodeOf, main, run, SetupError } from './lib/run.mjs';

await main(async () => {
  const { REINS_LIVE_URL, ANTHROPIC_API_KEY } = process.env;
  if (!REINS_LIVE_URL && !ANTHROPIC_API_KEY) {
    throw new SetupError(
      'Set REINS_LIVE_URL to the address of a local server, or ANTHROPIC_API_KEY to run against Anthropic, which costs money.',
    );
  }
  await installDependencies();
  await run(process.execPath, ['scripts/build.mjs']);
  const vitest = ['node_modules/vitest/vitest.mjs', 'run', '--config', 'test/live/vitest.config.mjs'];
  return exitCodeOf(process.execPath, [...vitest, ...process.argv.slice(2)]);
});
