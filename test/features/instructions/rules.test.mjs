import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '../../support/api-server.mjs';
import { done, withFiles } from '../prompt/support.mjs';

const marks = (reins) => reins.sent().match(/\b[A-Z]+\d\b/g);
const read = (file_path) => [{ calls: [call('Read', { file_path })] }, ...done];

test('loads from the general to the particular, with the files of other tools', async () => {
  const reins = await withFiles(
    {
      '~/managed/CLAUDE.md': 'A1',
      '~/.claude/CLAUDE.md': 'A2',
      '~/.claude/rules/deep/x.md': 'A3',
      '../CLAUDE.md': 'A4',
      'CLAUDE.md': 'A5',
      'AGENTS.md': 'NO1',
      'AGENTS.override.md': 'A6',
      'CLAUDE.local.md': 'A7',
      '.reins/rules/x.md': 'A8',
      '.cursorrules': 'B1',
      '.github/copilot-instructions.md': 'B2',
      '.clinerules/x.txt': 'B3',
      '.clinerules/workflows/x.md': '---\ndescription: w\n---\nNO2',
      '.cursor/rules/a.mdc': '---\nglobs:\nalwaysApply: true\n---\nB4',
      '.cursor/rules/b.mdc': '---\ndescription: B5\nalwaysApply: false\n---\nNO3',
      '.cursor/rules/c.mdc': '---\ndescription:\nglobs:\nalwaysApply: false\n---\nNO4',
      '.claude/rules/old.md': 'NO5',
      '.claude/settings.json': { claudeMdExcludes: ['**/old.md', '**/CLAUDE.md.x', '**/deep/**'] },
    },
    { host: ({ home }) => ({ managed: [join(home, 'managed')] }) },
  );
  await reins.type('Hello');
  expect(marks(reins).join(' ')).toBe('A1 A2 A3 A4 A5 A6 A7 A8 B1 B2 B3 B4 B5');
});

test('follows imports four deep, through a loop, and not in code or comments', async () => {
  const reins = await withFiles({
    'CLAUDE.md':
      'A1 (see @docs/a.md).\n\n<!-- NO1 @no.md -->\n\n`@no.md` me@no.md @types/node\n\n```\n@no.md <!-- A2 -->\n```',
    'docs/a.md': 'B1\n- @../CLAUDE.md\n- @my\\ b.md',
    'docs/my b.md': 'B2 @__c__.md',
    'docs/__c__.md': 'B3 @d.yml',
    'docs/d.yml': '---\nkey: B4 @e.md',
    'docs/e.md': 'NO2',
    'no.md': 'NO3',
  });
  await reins.type('Hello');
  expect(marks(reins).join(' ')).toBe('A1 A2 B1 B2 B3 B4');
  expect(reins.said()).toMatch(/^docs\/e.md is not used. Imports go 4/);
});

test('deep nesting and a comment that is never closed lose nothing', async () => {
  const reins = await withFiles({
    'CLAUDE.md': `<!--\nNO1\n-->\n${'> - '.repeat(20_000)}A1\n<!-- A2\n@a.md`,
    'a.md': 'A3',
  });
  await reins.type('Hello');
  expect(marks(reins)).toEqual(['A1', 'A2', 'A3']);
});

test("a project's import from outside waits for approval, and never brings a secret file", async () => {
  const reins = await withFiles({
    'CLAUDE.md': '@~/notes.md @.env',
    '~/notes.md': 'A1',
    '.env': 'NO1',
    '~/.claude/CLAUDE.md': '@~/mine.md',
    '~/mine.md': 'B1',
  });
  await reins.type('Hello');
  expect(marks(reins)).toEqual(['B1']);
  expect(reins.notices().map(({ actions }) => actions?.length)).toEqual([1, undefined]);
  await reins.press(reins.notices()[0].actions[0]);
  await reins.type('Again');
  expect(marks(reins)).toEqual(['B1', 'A1']);
});

test("a folder's file and path rules load once a file is touched, in any root, and outlast a compaction", async () => {
  const reins = await withFiles(
    {
      'api/CLAUDE.md': 'A1',
      'api/v1/users.ts': 'x',
      'web/AGENTS.md': 'NO1',
      '.claude/rules/ts.md': '---\npaths:\n  - "api/**/*.{ts,tsx}"\n---\nA2',
      '.claude/rules/bad.md': '---\npaths: "[z-a"\n---\nNO2',
      '.cursor/rules/ts.mdc': '---\nglobs: *.ts\nalwaysApply: false\n---\nA3',
      '../outside/.github/instructions/py.instructions.md': '---\napplyTo: "**/*.py"\n---\nB1',
      '../outside/a.py': 'x',
    },
    { host: ({ root, outside }) => ({ roots: [root, outside] }) },
  );
  await reins.type('Hello');
  expect(marks(reins)).toBeNull();
  await reins.type('Read', read('api/v1/users.ts'));
  await reins.reload();
  await reins.type('Read', read(join(reins.outside, 'a.py')));
  expect(marks(reins)).toEqual(['A2', 'A3', 'A1', 'B1']);
  await reins.compact();
  await reins.type('More');
  expect(marks(reins).toSorted()).toEqual(['A1', 'A2', 'A3', 'B1']);
});

test("the person's rules stay their own where the project lies in the home folder", async () => {
  const reins = await withFiles(
    { '../.reins/rules/ts.md': '---\npaths: "*.ts"\n---\nA1', 'a.ts': 'x' },
    { host: ({ root }) => ({ userHome: join(root, '..'), home: join(root, '../.reins') }) },
  );
  await reins.type('Read', read('a.ts'));
  expect([marks(reins), reins.said()]).toEqual([['A1'], '']);
});
