import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { NOTICE, startDemoModel } from '../../scripts/lib/demo-model.mjs';
import { copyExample } from '../../scripts/lib/example.mjs';
import { ACCOUNT_FILE, FIXES } from '../support/bank-account.mjs';
import { cli } from '../support/cli.mjs';

async function demo(inherited = {}) {
  const { root, home, run } = await cli();
  const folder = copyExample(root);
  const { env, close } = await startDemoModel({ folder, home, inherited });
  onTestFinished(close);
  return {
    env,
    play: (...flags) => run(['-p', 'Hello', '--allowedTools', 'Bash', ...flags], { cwd: folder, env }),
    source: () => fs.readFileSync(path.join(folder, ACCOUNT_FILE), 'utf8'),
  };
}

test("the demo passes on none of the person's model settings", async () => {
  const names = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'ANTHROPIC_BASE_URL', 'CLAUDE_CODE_USE_BEDROCK'];
  const { env } = await demo({ EDITOR: 'vi', ...Object.fromEntries(names.map((name) => [name, 'personal'])) });
  expect(Object.values(env)).not.toContain('personal');
  expect(env.EDITOR).toBe('vi');
});

test('the demo says that it is scripted, plays again in a new chat, and claims only what happened', async () => {
  const { play, source } = await demo();
  const accepted = await play('--permission-mode', 'acceptEdits');
  expect(accepted.stderr).toContain(NOTICE);
  expect(accepted.stdout).toContain('All five tests pass');
  for (const fix of FIXES) expect(source()).toContain(fix.new_string);

  const denied = await play();
  expect(denied.stdout).toContain('I did not see all five tests pass');
  for (const fix of FIXES) expect(source()).toContain(fix.old_string);
});
