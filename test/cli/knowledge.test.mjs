import { expect, test } from 'vitest';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';

const done = { say: 'Done.' };
const hook = (command) => [{ hooks: [{ type: 'command', command }] }];

test("a project's .claude folder works as it is, and its hooks only with --trust", async () => {
  const hooks = { PreToolUse: hook('echo GUARDED >&2; exit 2'), SessionEnd: hook('touch ended') };
  const reins = await cli({
    files: {
      'CLAUDE.md': '<!-- private -->\nSee @docs/style.md',
      'docs/style.md': 'STYLE',
      '.claude/commands/greet.md': '---\nallowed-tools:\n  - Read\n---\nGreet $ARGUMENTS',
      '.claude/settings.json': `// ours\n${JSON.stringify({ hooks })}`,
    },
  });
  for (const trust of [[], ['--trust']]) {
    reins.api.reset();
    reins.api.play([{ calls: [call('Read', { file_path: 'CLAUDE.md' })] }, done]);
    const flags = ['--system-prompt', 'OWN', '--append-system-prompt', 'MORE', ...trust];
    expect(await reins.run(['-p', '/greet Ada', ...flags])).toMatchObject({ code: 0, stdout: 'Done.\n' });
    const [{ system, messages }] = reins.api.requests;
    expect(JSON.stringify([system, messages])).toMatch(/"OWN.*MORE".*STYLE.*Greet Ada/);
    expect([reins.api.history().includes('GUARDED'), reins.text('ended') === '']).toEqual(
      Array(2).fill(trust.length > 0),
    );
  }
  expect((await reins.run(['-p', '/loaded'])).stdout).toMatch(
    /docs\/style.md: imported by CLAUDE.md.*\/greet.*not trusted/s,
  );
});

test('a run learns only with --memory, and the next one recalls', async () => {
  const reins = await cli();
  const quote = 'From now on, releases go out on Tuesdays.';
  reins.api.play([done, done, { say: JSON.stringify([{ quote }]) }, done]);
  await reins.run(['-p', quote]);
  expect(reins.api.requests).toHaveLength(1);
  expect((await reins.run(['-p', quote, '--memory'])).stderr).toContain('Remembered');
  await reins.run(['-p', 'When is the next release?']);
  expect(reins.api.history()).toContain('Tuesdays');
});
