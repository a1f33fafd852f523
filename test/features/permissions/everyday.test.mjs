import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { MODES } from '../../../src/protocol/approvals.ts';
import { gate } from './support.mjs';

const text = (name) => fs.readFileSync(new URL(name, import.meta.url), 'utf8');
const COMMANDS = text('everyday-commands.txt').trim().split('\n');

test('the manual gives the true count of everyday commands that ask in each mode', async () => {
  const names = ['package.json', 'README.md', 'src/index.js', 'src/util.js', '.env', '.env.example'];
  const reins = await gate({ files: Object.fromEntries(names.map((name) => [name, '\n'])) });
  const setUp = 'git init && git add src && git -c user.name=a -c user.email=a@a.test commit -m a';
  execFileSync('bash', ['-c', setUp], { cwd: reins.root, env: reins.env, stdio: 'ignore' });
  expect(new Set(COMMANDS).size).toBe(100);

  const rows = [];
  const asking = {};
  for (const mode of MODES) {
    reins.conversation.choose({ mode });
    const decisions = await Promise.all(COMMANDS.map((command) => reins.session.safety.tryCommand(command)));
    const having = (verdict) => COMMANDS.filter((_, at) => decisions[at].verdict === verdict);
    asking[mode] = having('ask');
    rows.push(`| \`${mode}\` | ${having('allow').length} | ${having('ask').length} | ${having('deny').length} |`);
  }
  expect(asking.acceptEdits).toEqual(
    COMMANDS.filter((command) => /^(git (fetch|pull|push|reset|clean)|npm publish|docker|gh) ?/.test(command)),
  );
  const manual = text('../../../docs/permissions.md').replaceAll(/ +/g, ' ').split('\n');
  expect(manual.filter((line) => /^\| `\w+` \| \d/.test(line))).toEqual(rows);
});
