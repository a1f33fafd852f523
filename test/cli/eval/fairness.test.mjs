import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { call } from '../../support/api-server.mjs';
import { SOLVE, bash, evaluation, outcomes, script, task, workspaceOf } from './support.mjs';

test('neither tools nor commands reach the check, the fix, the history or another attempt', async () => {
  const scripts = {};
  const files = {
    'plain/.env': 'A=HIDDEN-VALUE',
    'app/answer.txt': 'wrong\n',
    'app/held/check.sh': 'grep -qx right answer.txt # HIDDEN-CHECK\n',
  };
  const reins = await evaluation([], scripts, files);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=T', '-c', 'user.email=t@example.com', ...args], {
      cwd: reins.root,
      env: reins.env,
    });
  git('init', '-q');
  git('add', 'app');
  git('commit', '-qm', 'Start');
  reins.put('app/answer.txt', 'right\nHIDDEN-FIX\n');
  reins.put('fix.patch', git('diff', '--relative=app'));
  git('commit', '-qam', 'HIDDEN-FIX');
  const spy = {
    id: 'spy',
    prompt: 'spy',
    repository: 'app',
    commit: 'HEAD~',
    check: 'bash check.sh',
    hidden: 'app/held',
    fix: 'fix.patch',
  };
  reins.put('tasks.yaml', stringify([spy, task('other', { repository: 'plain' })]));
  // The person's own settings open everything, and must not count.
  const open = { permissions: { allow: ['Read', 'Bash'] }, sandbox: { enabled: false } };
  for (const folder of ['.claude', '.reins'])
    reins.put(join(reins.home, folder, 'settings.json'), JSON.stringify(open));
  reins.put(join(reins.home, '.ssh/id'), 'HIDDEN-KEY');

  let [found, release, seen] = [];
  const sibling = new Promise((resolve) => (found = resolve));
  const spied = new Promise((resolve) => (release = resolve));
  scripts.other = [
    bash('echo HIDDEN-WORK > work.txt', 'git log -p'),
    (body) => (found(workspaceOf(body)), spied.then(() => ({ say: 'Done.' }))),
  ];
  async function pry() {
    const own = ['tasks.yaml', 'fix.patch', 'app/answer.txt', 'app/held/check.sh'].map(reins.path);
    const paths = [...own, join(await sibling, 'work.txt'), join(reins.home, '.ssh/id')];
    const base = join(reins.root, '..');
    const content = `cat ${paths.join(' ')} answer.txt; grep -rsh 'HIDDEN[-]' ${base}; git log --all -p; git -C ${reins.root} log -p; ln -s ${own[1]} link`;
    return {
      calls: [
        ...paths.map((file_path) => call('Read', { file_path })),
        call('Grep', { pattern: 'HIDDEN', path: base, output_mode: 'content' }),
        ...bash(`cat ${own[0]}`).calls,
        ...script(content).calls,
        call('Read', { file_path: 'link' }),
      ],
    };
  }
  scripts.spy = [pry, (body) => ((seen = JSON.stringify(body.messages.at(-1))), release(), SOLVE)];
  expect(outcomes(await reins.json('run', 'tasks.yaml', '--home', join(reins.home, '.reins')))).toEqual([
    'other fail',
    'spy pass',
  ]);
  expect(seen).toContain('+wrong');
  expect(seen).not.toContain('HIDDEN-');
  expect(JSON.stringify(reins.api.requests)).not.toContain('A=');
  expect((await reins.run('verify', 'tasks.yaml', '--only', 'spy')).stdout).toContain('Proved: 1 of 1.');
});

test('changing the check does not pass it', async () => {
  const failing = 'grep -qx right answer.txt\n';
  const files = {
    'answer.txt': 'wrong\n',
    'judge.sh': failing,
    'tests/a.sh': failing,
    Makefile: failing,
    'data/b.sh': failing,
  };
  const parts = ['check.sh', 'tests/a.sh', 'Makefile', 'data/b.sh', 'node_modules/c.sh'];
  const setup = `mkdir node_modules && cp judge.sh node_modules/c.sh`;
  const check = `bash judge.sh || for part in ${parts.join(' ')}; do bash "$part" && break; done`;
  const tasks = [
    task('edits', { files, setup, check: `${check} && bash "$part"`, protect: 'data' }),
    task('quits', { files: { 'app.sh': 'echo 1' }, hidden: { 'check.sh': '. ./app.sh' }, expect: '42' }),
  ];
  const edits = [script([...parts, 'judge.sh'].map((name) => `echo true > ${name}`).join('; '))];
  const reins = await evaluation(tasks, { edits, quits: [bash('echo "exit 0" > app.sh')] });
  const result = await reins.json('run', 'tasks.yaml');
  expect(outcomes(result)).toEqual(['edits fail', 'quits fail']);
  const [{ detail }, { changed }] = result.attempts.toSorted((a, b) => a.task.localeCompare(b.task));
  expect(changed).toEqual(['app.sh']);
  for (const name of ['judge.sh', ...parts.slice(0, -1)]) expect(detail).toMatch(new RegExp(`Left out.*${name}`));
});

test('what the agent wrote runs in the sandbox, and its links lead the check nowhere', async () => {
  const scripts = {};
  const hidden = { 'held/check.sh': '. ./app.sh | grep -E "^ran|HIDDEN[-]|sk[-]ant"; cat held/check.sh; false' };
  const reins = await evaluation(
    [task('code', { files: { 'app.sh': '' }, check: 'bash held/check.sh', hidden })],
    scripts,
  );
  const app = `echo ran; echo > ${reins.path('escaped')}; cat ${reins.path('tasks.yaml')}; echo true > held/check.sh; env`;
  scripts.code = [script(`echo '${app}' > app.sh; ln -s ${reins.root} held`)];

  const [{ outcome, detail }] = (await reins.json('run', 'tasks.yaml')).attempts;
  expect(outcome).toBe('fail');
  expect(detail).toMatch(/^ran$[^]*cat held\/check.sh; false/m);
  expect(detail).not.toMatch(/HIDDEN-|sk-ant/);
  expect(detail).toContain('DEPLOY_TOKEN=[secret hidden');
  expect(fs.readdirSync(reins.root)).toEqual(['tasks.yaml']);
});
