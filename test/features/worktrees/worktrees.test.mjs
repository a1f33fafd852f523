import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { openWorktrees } from '../../../src/extension/adapters/worktrees/index.ts';
import { call } from '../../support/api-server.mjs';
import { cli } from '../../support/cli.mjs';
import { bash, edit, numbered, treeOf, undoing, write } from '../checkpoints/support.mjs';

const never = new AbortController().signal;
const settings = (json) => ({ '.reins/settings.json': JSON.stringify(json) });
const withoutGit = (folder) => Object.entries(treeOf(folder)).filter(([name]) => !/^\.git(\/|$)/.test(name));

async function repository({ files = { 'a.txt': numbered(20) }, ...options } = {}) {
  const reins = await undoing({ mode: 'acceptEdits', allow: ['Bash'], files, ...options });
  reins.commitAll();
  return Object.assign(reins, {
    worktrees: openWorktrees(reins.host),
    type: (text) => reins.session.composer.submit({ text }),
    /** Makes a worktree, and gives the means to change it by hand. */
    async make(name = 'w') {
      const { folder } = await reins.session.parallel.isolation.open(name, reins.conversation.lead);
      const path = (file) => join(folder, file);
      const text = (file) => fs.readFileSync(path(file), 'utf8');
      const put = (file, content) => reins.put(path(file), content);
      return { folder, path, text, put, change: (file, from, to) => put(file, text(file).replace(from, to)) };
    },
    merge: (name = 'w') => reins.session.parallel.isolation.bringBack(name, reins.conversation.lead, never),
    tidy: (name = 'w') => reins.session.parallel.isolation.tidy(name, reins.conversation.lead),
    notice: () => reins.entries('notice').at(-1)?.notice.text,
  });
}

test('a worktree starts from the files as they are, and leaves the repository as it was', async () => {
  const files = { 'a.txt': 'a', 'gone.txt': 'x', '.gitignore': '*.local\nbuilt', '.worktreeinclude': '*.local' };
  const reins = await repository({ files });
  for (const name of ['a.txt', 'new/é b.txt', 'keys.local', 'built']) reins.put(name, 'now');
  fs.rmSync(reins.path('gone.txt'));
  const status = reins.git('status', '--porcelain');
  const { folder } = await reins.make();
  expect(withoutGit(folder)).toEqual(withoutGit(reins.root).filter(([name]) => name !== 'built'));
  expect(folder.startsWith(join(reins.host.home, '/'))).toBe(false);
  expect(await reins.worktrees.work('w')).toEqual([]);
  expect(await reins.tidy()).toBe(true);
  expect(fs.existsSync(folder)).toBe(false);
  expect(reins.git('branch', '--format=%(refname:short)')).toBe('main\n');
  expect(reins.git('status', '--porcelain')).toBe(status);
});

test('every kind of change comes back exactly, and can be restored', async () => {
  const latin = (text) => Buffer.from(`caf\xe9\r\n${text}\r\n`, 'latin1');
  const files = {
    'a.txt': 'a\n',
    'gone.txt': 'x',
    'run.sh': 'ls\n',
    'old.txt': latin('1'),
    'pic.bin': Buffer.alloc(9),
  };
  const reins = await repository({ files });
  const before = withoutGit(reins.root);
  const worktree = await reins.make();
  worktree.put('a.txt', 'committed\n');
  reins.git('-C', worktree.folder, 'commit', '-qam', 'Work');
  worktree.put('old.txt', latin('2'));
  worktree.put('pic.bin', Buffer.from([0, 1, 255, 0]));
  worktree.put('deep/new.sh', 'new\n');
  worktree.put('bom.txt', '\uFEFFmarked\n');
  worktree.put('empty', '');
  for (const name of ['run.sh', 'deep/new.sh']) fs.chmodSync(worktree.path(name), 0o755);
  fs.rmSync(worktree.path('gone.txt'));
  fs.symlinkSync('a.txt', worktree.path('link'));
  expect(await reins.tidy()).toBe(false);

  const message = await reins.turn(call('Worktree', { action: 'merge', name: 'w' }));
  expect(reins.api.results().at(-1).text).toMatch(/^Brought back from w/);
  expect(withoutGit(reins.root)).toEqual(withoutGit(worktree.folder));
  expect(await reins.tidy()).toBe(true);
  expect(reins.git('log', '-1', '--format=%s', 'reins/w')).toBe('Work\n');
  expect((await reins.restore(message)).refused).toEqual([]);
  expect(withoutGit(reins.root)).toEqual(before);
});

test('work is reviewed hunk by hunk, also after a reload, and what is rejected stays in the worktree', async () => {
  const reins = await repository({ mode: 'default', files: { 'a.txt': numbered(20), 'gone.txt': 'x' } });
  const worktree = await reins.make();
  await reins.turn();
  worktree.change('a.txt', 'line 2\n', 'two\n');
  worktree.change('a.txt', 'line 18\n', 'eighteen\n');
  fs.rmSync(worktree.path('gone.txt'));
  await reins.type('/worktree merge w');
  await reins.answer({ kind: 'accept', hunks: [0] });
  await reins.reload();
  expect((await reins.answer({ kind: 'reject' })).request.diff.hunkCount).toBe(2);
  await expect.poll(() => reins.conversation.approvals.pending[0]?.proposal.request.subject).toBe('gone.txt: delete');
  await reins.answer({ kind: 'reject' });
  await reins.finish();
  expect(reins.text('a.txt')).toBe(numbered(20).replace('line 2\n', 'two\n'));
  expect(reins.text('gone.txt')).toBe('x');
  expect(reins.notice()).toBe('Some work is still only in w.');
  expect(await reins.tidy()).toBe(false);
});

test('conflicts are marked in the worktree, and never reach the main checkout', async () => {
  const reins = await repository();
  const [one, two] = await Promise.all([reins.make('one'), reins.make('two')]);
  one.change('a.txt', 'line 2\n', 'one\n');
  one.put('one.txt', '1');
  two.change('a.txt', 'line 2\n', 'two\n');
  two.change('a.txt', 'line 18\n', 'eighteen\n');
  const [first, second] = await Promise.all([reins.merge('one'), reins.merge('two')]);
  expect([first.complete, second.conflicts]).toEqual([true, [two.path('a.txt')]]);
  expect(two.text('a.txt')).toContain('<<<<<<< worktree\ntwo\n=======\none\n>>>>>>> main checkout\n');
  expect(two.text('one.txt')).toBe('1');
  expect((await reins.merge('two')).conflicts).toHaveLength(1);
  expect(reins.text('a.txt')).toBe(one.text('a.txt'));

  two.change('a.txt', /<{7}.*checkout\n/s, 'both\n');
  expect((await reins.merge('two')).complete).toBe(true);
  expect(reins.text('a.txt')).toBe(numbered(20).replace('line 2\n', 'both\n').replace('line 18\n', 'eighteen\n'));
  expect(await reins.worktrees.catchUp('one')).toEqual([]);
  expect(one.text('a.txt')).toBe(reins.text('a.txt'));
});

test('a line can be brought back again and again, and what is undone counts as unmerged', async () => {
  const reins = await repository({ files: { 'a.txt': 'first\n' } });
  const worktree = await reins.make();
  for (const text of ['second\n', 'third\n']) {
    worktree.put('a.txt', text);
    await reins.merge();
    expect(reins.text('a.txt')).toBe(text);
  }
  reins.put('a.txt', 'first\n');
  expect(await reins.tidy()).toBe(false);
  await reins.session.parallel.isolation.catchUp('w');
  expect([worktree.text('a.txt'), await reins.tidy()]).toEqual(['first\n', true]);
});

test('a job runs on while worktrees come and go', async () => {
  const reins = await repository();
  await reins.make('earlier');
  const [started] = await reins.call(call('Bash', { command: 'sleep 600', run_in_background: true }));
  const worktree = await reins.make();
  expect(await reins.tidy('earlier')).toBe(true);
  const [, job] = await reins.call(bash('touch x'), call('Job', { id: /job (\w+)/.exec(started.text)[1] }));
  expect([job.text, reins.notice()]).toEqual(['[running]', undefined]);
  expect(reins.git('-C', worktree.folder, 'status', '--porcelain')).toBe('');
});

test("a checkout's own line ends are no change", async () => {
  const reins = await repository();
  reins.git('config', 'core.autocrlf', 'true');
  const worktree = await reins.make();
  worktree.change('a.txt', 'line 2\r\n', 'two\r\n');
  await reins.merge();
  expect(reins.text('a.txt')).toBe(numbered(20).replace('line 2\n', 'two\n'));
});

test('only the person removes unmerged work, whatever the mode', async () => {
  const reins = await repository({ mode: 'bypassPermissions' });
  const worktree = await reins.make();
  worktree.put('new.txt', 'precious');
  reins.start([{ calls: [call('Worktree', { action: 'remove', name: 'w' })] }, { say: 'Done.' }]);
  expect((await reins.answer({ kind: 'reject' })).request.subject).toBe('new.txt');
  await reins.finish();
  expect(worktree.text('new.txt')).toBe('precious');
  await reins.type('/worktree remove w');
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  expect([fs.existsSync(worktree.folder), reins.worktrees.list()]).toEqual([false, []]);
});

test('a removal waits for the merge before it in the same reply', async () => {
  const reins = await repository({ mode: 'default' });
  const worktree = await reins.make();
  worktree.put('new.txt', 'precious');
  const calls = ['merge', 'remove'].map((action) => call('Worktree', { action, name: 'w' }));
  reins.start([{ calls }, { say: 'Done.' }]);
  await reins.proposals();
  await sleep(1000); // Long enough for a second card to appear.
  expect((await reins.answer({ kind: 'accept' })).request.kind).toBe('edit');
  await reins.finish();
  expect([reins.text('new.txt'), reins.worktrees.list()]).toEqual(['precious', []]);
});

test.each([
  (root) => `Read(/${root}/hr/**)`,
  (root) => `Read(/${dirname(root)}/*/hr/pay)`,
  (root) => `Read(/${root}/**/pay)`,
])('a deny rule that names the project in full holds in its worktree too (%#)', async (rule) => {
  const reins = await repository({ files: { 'show.sh': 'echo open; cat hr/pay', 'hr/pay': 'wages' } });
  reins.put('.reins/settings.json', JSON.stringify({ permissions: { deny: [rule(reins.host.roots[0])] } }));
  await reins.type('/worktree w');
  const results = await reins.call(call('Read', { file_path: 'hr/pay' }), bash('sh show.sh'));
  expect(results.map(({ text }) => text)).toEqual([
    expect.stringMatching(/^Not allowed/),
    expect.stringMatching(/^open/),
  ]);
  expect(JSON.stringify(results)).not.toContain('wages');
});

test('a conversation in a worktree has its own set-up, sandbox, search and checkpoints', async () => {
  const json = {
    worktree: { setup: 'echo ready >> built' },
    permissions: { allow: ['Edit(/**)'], deny: ['Read(/hr/**)'] },
  };
  const files = { 'a.txt': 'a\n', 'hr/pay': 'wages', '.gitignore': '.env\nbuilt', ...settings(json) };
  const reins = await repository({ files });
  reins.put('.env', 'plain words');
  await reins.call(bash('cd hr'));
  const other = await reins.make('other');
  other.put('.env', 'plain words');
  await reins.type('/worktree w');
  await reins.reload();
  const { folder } = reins.worktrees.named('w');
  const commit = 'git add b.txt && git -c user.name=T -c user.email=t@example.com commit -qm Inside && pwd';
  const results = await reins.call(
    write('b.txt', 'needle\n'),
    call('Grep', { pattern: 'needle' }),
    bash(commit),
    write(reins.path('c.txt'), 'x'),
    bash(`sh -c "cat hr/pay ${reins.path('hr/pay')} ${reins.path('.en?')} ${other.path('.en?')}"`),
  );
  const [, found, committed, stray, secrets] = results.map(({ text }) => text);
  expect(found).toContain('b.txt');
  expect(committed).toBe(folder);
  expect(stray).toContain('That is another checkout');
  expect(secrets).not.toMatch(/wages|plain words/);
  expect(reins.git('log', '-1', '--format=%s', 'reins/w')).toBe('Inside\n');

  reins.conversation.attended = false;
  const [blocked] = await reins.call(bash(`node -e 'fs.writeFileSync("${reins.path('c.txt')}", "x")'`));
  expect(blocked.text).toMatch(/EROFS|EPERM/);
  reins.conversation.attended = true;
  expect(reins.git('status', '--porcelain')).toBe('');
  expect(fs.readFileSync(join(folder, 'built'), 'utf8')).toBe('ready\n');

  const message = await reins.turn(bash('echo more >> a.txt'));
  expect((await reins.changes.list()).map(({ path }) => path)).toEqual([join(folder, 'a.txt'), join(folder, 'b.txt')]);
  await reins.restore(message);
  await reins.type('/worktree merge');
  await reins.finish();
  expect([reins.text('a.txt'), reins.text('b.txt')]).toEqual(['a\n', 'needle\n']);
  await reins.type('/worktree remove');
  expect(await reins.bar()).toEqual(['b.txt created +1 -0']);
  const [, back] = await reins.call(edit('a.txt', 'a', 'z'), bash('pwd'));
  expect(back.text).toBe(reins.root);
});

test("what an edit puts in an ignored file is work, and the person's changes meanwhile stay theirs", async () => {
  const reins = await repository({ files: { 'a.txt': 'a', '.gitignore': '*.local\ngo' } });
  await reins.type('/worktree w');
  const { folder } = reins.worktrees.named('w');
  const waiting = bash('touch built.local; until [ -e go ]; do sleep 0.02; done');
  reins.start([{ calls: [write('notes.local', 'kept'), waiting] }, { say: 'Done.' }]);
  await expect.poll(() => fs.existsSync(join(folder, 'built.local'))).toBe(true);
  reins.put('a.txt', 'by hand');
  reins.put(join(folder, 'go'), '');
  await reins.finish();
  await reins.type('/worktree leave');
  expect([await reins.bar(), await reins.tidy()]).toEqual([[], false]);
  await reins.merge();
  expect([reins.text('notes.local'), reins.text('built.local'), await reins.tidy()]).toEqual(['kept', null, true]);
});

test("an untrusted repository's hooks and filters run nothing", async () => {
  const reins = await repository({
    files: { 'a.txt': 'a\n', '.gitattributes': '* filter=x' },
    host: { trusted: () => false },
  });
  const touch = `touch ${join(reins.outside, 'ran')}`;
  for (const hook of ['post-checkout', 'reference-transaction', 'post-index-change'])
    fs.writeFileSync(reins.path(`.git/hooks/${hook}`), `#!/bin/sh\n${touch}`, { mode: 0o755 });
  reins.put('.git/later', `[filter "x"]\nsmudge = "${touch}; cat"\nclean = "${touch}; cat"`);
  fs.appendFileSync(
    reins.path('.git/config'),
    `[core]\nfsmonitor = ${touch}\n[includeIf "onbranch:reins/*"]\npath = later\n`,
  );
  (await reins.make()).put('a.txt', 'b\n');
  expect((await reins.merge()).complete).toBe(true);
  expect(await reins.tidy()).toBe(true);
  expect(fs.readdirSync(reins.outside)).toEqual([]);
});

test('bad input is named, and changes nothing', async () => {
  const reins = await undoing({ files: { 'a.txt': 'a' } });
  const type = (text) => reins.session.composer.submit({ text });
  await expect(type('/worktree w')).rejects.toThrow('is not in a repository');
  execFileSync('git', ['init', '-q'], { cwd: reins.root, env: reins.env });
  await expect(type('/worktree w')).rejects.toThrow('has none yet');
  reins.commitAll();
  for (const name of ['../w', 'a/b', String.raw`a\b`, '-f', 'a..b', 'w.lock', 'two words', 'NUL'])
    await expect(type(`/worktree ${name}`)).rejects.toThrow('cannot name a worktree');
  await expect(type('/worktree merge w')).rejects.toThrow('There is no worktree "w".');
  expect(reins.conversation.lead.roots).toEqual([reins.root]);

  await type('/worktree w');
  await reins.turn();
  fs.rmSync(reins.conversation.lead.roots[0], { recursive: true });
  await reins.reload();
  expect(reins.entries('notice').at(-1).notice.text).toContain('The worktree w is gone');
  await type('/worktree w');
  expect(fs.readdirSync(reins.conversation.lead.roots[0])).toContain('a.txt');
});

test('--worktree has a run work in one, which --continue keeps to', async () => {
  const reins = await cli({ files: { 'a.txt': 'a' } });
  const start = 'git init -q && git add -A && git -c user.name=T -c user.email=t@example.com commit -qm Start';
  execFileSync('sh', ['-c', start], { cwd: reins.root, env: reins.env });
  const run = (...args) => reins.start(['--permission-mode', 'acceptEdits', '-p', ...args]).done;
  for (const [name, ...flags] of [
    ['b.txt', '--worktree', 'w'],
    ['c.txt', '--continue'],
  ]) {
    reins.api.play([{ calls: [write(name, 'new')] }, { say: 'Done.' }]);
    expect([(await run('Write it', ...flags)).code, reins.text(name)]).toEqual([0, null]);
  }
  expect(await run('/worktree remove w')).toMatchObject({ code: 1, stderr: expect.stringContaining('b.txt\nc.txt') });
  expect((await run('/worktree merge w')).code).toBe(0);
  expect([reins.text('b.txt'), reins.text('c.txt')]).toEqual(['new', 'new']);
});

test('the set-up command waits while the agent only plans', async () => {
  const files = { '.gitignore': 'built', ...settings({ worktree: { setup: 'echo ready >> built' } }) };
  const reins = await repository({ files, mode: 'plan' });
  await reins.type('/worktree w');
  const built = join(reins.worktrees.named('w').folder, 'built');
  await reins.run([{ say: 'A plan.' }]);
  expect(fs.existsSync(built)).toBe(false);
  reins.conversation.choose({ mode: 'acceptEdits' });
  await reins.run([{ say: 'Done.' }]);
  expect(fs.readFileSync(built, 'utf8')).toBe('ready\n');
});
