// A real model works on the example through the built command line. A model that fails the task passes the test, since
// only a crash or a refused request is Reins' fault. How far it got is printed.
import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { exampleFolder } from '../../scripts/lib/example.mjs';
import { networkFrom } from '../../src/extension/adapters/network/proxy.ts';
import { ACCOUNT_FILE, FIX_PROMPT } from '../support/bank-account.mjs';
import { cli } from '../support/cli.mjs';

const { REINS_LIVE_URL, REINS_LIVE_TRIES = '1', ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL = '' } = process.env;
const TESTS = 'test/account.test.js';

const network = networkFrom(process.env);
const outside = {
  HTTPS_PROXY: network.httpsProxy,
  NO_PROXY: network.noProxy.join(),
  NODE_EXTRA_CA_CERTS: network.certificates,
};

const SERVERS = [
  REINS_LIVE_URL && {
    name: 'local server',
    env: { ANTHROPIC_BASE_URL: REINS_LIVE_URL, ANTHROPIC_API_KEY: '' },
    caps: [],
  },
  ANTHROPIC_API_KEY && {
    name: 'Anthropic',
    env: { ...outside, ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY },
    caps: ['--max-budget-usd', '1'],
  },
].filter(Boolean);

describe.each(SERVERS)('$name', ({ env, caps }) => {
  async function session() {
    const reins = await cli();
    cpSync(exampleFolder, reins.root, { recursive: true });
    const flags = ['--permission-mode', 'acceptEdits', '--output-format', 'stream-json', '--max-turns', '12', ...caps];
    async function say(prompt, ...more) {
      const { stdout, stderr } = await reins.run(
        ['-p', prompt, ...flags, '--allowedTools', 'Bash(npm test:*)', ...more],
        { env },
      );
      const entries = stdout.match(/.+/g)?.map((line) => JSON.parse(line)) ?? [];
      const replies = entries.flatMap((entry) => entry.reply ?? []);
      const outcome = entries.at(-1);
      console.log(`${prompt}\n${stderr}${replies[0]?.model}, ${replies.length} replies: ${outcome?.result}`);
      expect(outcome).toHaveProperty('session_id');
      expect(stderr).not.toMatch(/refused the request|overloaded or failing|connection to .* failed|^\s+at .*:\d+/m);
      expect(replies.length).toBeGreaterThan(0);
      return entries;
    }
    return { ...reins, say };
  }

  test('calls a tool, and the conversation can be continued', async () => {
    const { say } = await session();
    const entries = await say(`Read the file ${ACCOUNT_FILE} with the Read tool.`);
    expect(entries.filter((entry) => entry.type === 'result' && entry.call)).not.toEqual([]);
    await say('Which methods does the class have?', '--continue');
  });

  test.each(Array.from({ length: Number(REINS_LIVE_TRIES) }, (_, index) => index + 1))(
    'try %i at the failing tests',
    async () => {
      const { say, text } = await session();
      const before = [text(ACCOUNT_FILE), text(TESTS)];
      const entries = await say(FIX_PROMPT);
      // The model's code runs only inside the sandbox, so the verdict is that of its own last test run.
      const passed = [...JSON.stringify(entries.filter((entry) => entry.call)).matchAll(/\bpass (\d+)/g)].at(-1)?.[1];
      const [source, tests] = [ACCOUNT_FILE, TESTS].map((name, index) => text(name) !== before[index]);
      console.log({ changedSource: source, changedTests: tests, passedOfFive: passed ?? 'never ran them' });
    },
  );
});
