import { join } from 'node:path';
import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { MECHANISMS } from '../../../src/extension/compose/mechanisms.ts';
import { config, odd } from '../../features/mcp/support.mjs';
import { call } from '../../support/api-server.mjs';
import { harness } from '../../support/harness.mjs';

const files = {
  'CLAUDE.md': 'Write amounts in cents.',
  '.claude/skills/deploy/SKILL.md': '---\ndescription: Ships the shop.\n---\nShip.',
  '.reins/tools/count_sheep.md': '---\ndescription: Counts.\ncommand: echo 1\n---\n',
  '.mcp.json': config({ farm: odd() }),
};

/** What shows of each mechanism, in the requests or among the commands. */
const SIGNS = {
  checks: ['round 1 of', '/checks'],
  compaction: ['/compact'],
  'custom-tools': ['count_sheep'],
  git: ['trunk'],
  instructions: ['Write amounts in cents'],
  mcp: ['mcp__farm', '/mcp'],
  memory: ['Always water the ferns', '/remember'],
  notebooks: ['NotebookEdit'],
  questions: ['AskUserQuestion'],
  review: ['/review', '/goal'],
  schedules: ['Schedule'],
  search: ['"name":"Grep"', '"name":"Glob"'],
  skills: ['Ships the shop'],
  subagents: ['"name":"Agent"', '/agents'],
  tasks: ['TaskCreate'],
  teams: ['Teammate', '/team'],
  todos: ['TodoWrite'],
  web: ['WebFetch'],
};

async function shownWithout(without) {
  const proof = { checks: without.includes('checks') || !without.length ? ['exit 7'] : [], protect: [] };
  const reins = await harness({
    files,
    mode: 'acceptEdits',
    host: { without, proof },
    api: { fallback: { say: 'Done.' } },
  });
  execFileSync('git', ['init', '-q', '-b', 'trunk'], { cwd: reins.root, env: reins.env });
  reins.put(join(reins.home, '.reins/memory/personal/ferns.md'), 'Always water the ferns.');
  await reins.run([], 'See to the ferns, and water them.');
  const { lead } = reins.conversation;
  const commands = await Promise.all(lead.features.map(async (each) => (await each.commands?.(lead)) ?? []));
  const text = JSON.stringify([reins.api.requests, commands.flat().map(({ name }) => `/${name}`)]);
  return (name) => SIGNS[name].filter((sign) => text.includes(sign));
}

test('with no switch, every mechanism shows', async () => {
  expect([...Object.keys(SIGNS), 'retries'].sort()).toEqual([...MECHANISMS].sort());
  const shown = await shownWithout([]);
  for (const [name, signs] of Object.entries(SIGNS)) expect(shown(name)).toEqual(signs);
});

test.each(Object.keys(SIGNS))('without %s, it is gone and the others stay', async (name) => {
  const shown = await shownWithout([name]);
  const gone = Object.keys(SIGNS).filter((each) => !shown(each).length);
  expect(gone).toEqual(name === 'subagents' ? [name, 'teams'] : [name]);
});

test.each([
  ['retries', { http: 529 }],
  ['compaction', { http: 400, message: 'prompt is too long: 1100000 tokens > 1000000 maximum' }],
])('without %s, the fault that it would mend ends the turn', async (name, fault) => {
  const reins = await harness({ host: { without: [name] } });
  await reins.run([{ say: 'Hello.' }]);
  expect(await reins.run([fault])).toMatchObject({ outcome: 'failed' });
  expect(reins.api.requests).toHaveLength(2);
});

test('with every switch, the guards still hold and work can be undone', async () => {
  const host = { without: [...MECHANISMS], attended: false };
  const reins = await harness({ files: { '.env': 'TOKEN=a-long-secret-value' }, mode: 'acceptEdits', host });
  const [secret, command] = await reins.call(
    call('Read', { file_path: '.env' }),
    call('Bash', { command: `echo 1 > made.txt; sh -c 'echo 1 > "$0"/out' ${reins.outside}` }),
  );
  expect(secret.isError).toBe(true);
  expect(command.text).toContain('Read-only file system');
  expect(await reins.session.undo.changes.list()).toMatchObject([{ path: reins.path('made.txt') }]);
});
