import fs from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { API_KEY, call } from '../../support/api-server.mjs';
import { bash, remote } from './support.mjs';

const DONE = { say: 'Done.' };
const LINES = 'one\ntwo\nthree\nfour\nfive\nsix\nseven\neight\nnine\n';
const uploaded = ({ e2b }) => e2b.machines[0].uploads.map((bytes) => gunzipSync(bytes).toString());

test.each(['acceptEdits', 'bypassPermissions'])('in %s, nothing private leaves this computer', async (mode) => {
  const private_ = [
    ['.env', 'deep/id_rsa', 'denied/a.txt', 'asked.txt', 'hidden.txt', 'build/out.js', 'node_modules/a/b.js'],
    ['.git/config', 'sub/.git/config', 'sub/local.txt', 'mine.notes', 'excluded.txt'],
  ].flat();
  const reins = await remote({
    mode,
    deny: ['Read(denied/**)'],
    settings: { permissions: { ask: ['Read(asked.txt)'] }, sandbox: { filesystem: { denyRead: ['/**/hidden.txt'] } } },
    files: {
      ...Object.fromEntries(private_.map((name) => [name, '# PRIVATE\n'])),
      '.gitignore': 'build/\n',
      '.git/info/exclude': 'excluded.txt\n',
      'sub/.gitignore': 'local.txt\n',
      '.env.example': 'A=\n',
      '.npmrc': '# PRIVATE\n//registry.example/:_authToken=npm_aB3dE5gH7jK9mN1pQ3sT5vX7zA9cE1gI3kM5\n',
      'key.txt': `PRIVATE ${API_KEY}`,
      'a.txt': 'a\n',
    },
  });
  reins.put(join(reins.home, '.config/git/ignore'), '*.notes\n');
  reins.put(join(reins.outside, 'far.txt'), 'PRIVATE');
  const links = { out: reins.outside, 'up.txt': '../outside/far.txt', 'to-env': '.env', 'to-a': 'a.txt' };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, reins.path(name));

  expect((await reins.sh('find . ! -type d | sort')).split('\n')).toEqual(
    ['.env.example', '.gitignore', 'a.txt', 'sub/.gitignore', 'to-a', 'to-env'].map((name) => `./${name}`),
  );
  expect(uploaded(reins).join()).not.toContain('PRIVATE');
  expect(await reins.sh('env')).not.toMatch(/E2B|ANTHROPIC|REINS/);
});

test('a later sync sends only the difference, and takes away what is gone or newly denied', async () => {
  const reins = await remote({ files: { 'same.txt': 'SAME', 'a.txt': 'a', 'old/b.txt': 'b', 'c.txt': 'c' } });
  await reins.sh('ls');
  await reins.sh('ls');
  expect(uploaded(reins)).toHaveLength(1);
  reins.put('a.txt', 'CHANGED');
  fs.rmSync(reins.path('old'), { recursive: true });
  reins.put('old', 'now a file');
  reins.configure({ permissions: { deny: ['Read(c.txt)'] } });
  expect(await reins.sh('ls -F; cat a.txt')).toBe('a.txt\nold\nsame.txt\nCHANGED');
  expect(uploaded(reins)).toHaveLength(2);
  expect(uploaded(reins)[1]).not.toContain('SAME');
  expect(reins.e2b.machines).toHaveLength(1);
});

test('names, bytes and modes survive the way there and back', async () => {
  const names = ["it's $(x) *.txt", '-rf', 'line\nbreak', String.raw`back\tslash`, `${'é'.repeat(110)}/日本語.txt`];
  const bytes = Buffer.from([0, 255, 1, 0, 128, 0]);
  const reins = await remote({
    files: { ...Object.fromEntries(names.map((name) => [name, '\uFEFFa\r\n'])), 'in.bin': bytes, 'gone/x': 'x' },
  });
  const each = String.raw`find . -type f -size -7c ! -name in.bin ! -name x -exec sh -c 'printf "b\r\n" >> "$1"' sh {} \;`;
  await reins.sh(`${each}; cp in.bin out.bin; echo true > run.sh; chmod +x run.sh; ln -s run.sh link; rm -r gone`);
  for (const name of names) expect(reins.text(name)).toBe('\uFEFFa\r\nb\r\n');
  expect(reins.bytes('out.bin')).toEqual(bytes);
  expect(fs.statSync(reins.path('run.sh')).mode & 0o100).toBeTruthy();
  expect(fs.readlinkSync(reins.path('link'))).toBe('run.sh');
  expect(fs.existsSync(reins.path('gone'))).toBe(false);

  const [{ message }] = reins.session.undo.checkpoints.list();
  await reins.session.undo.checkpoints.restore({ message, files: true, conversation: false });
  expect([reins.text('gone/x'), reins.text('out.bin'), reins.text('-rf')]).toEqual(['x', null, '\uFEFFa\r\n']);
  expect(await reins.sh('cat gone/x; ls *.bin')).toBe('xin.bin');
});

test('a change waits for review, and the rejected part is undone on the machine', async () => {
  const reins = await remote({ mode: 'default', allow: ['Bash'], files: { 'a.txt': LINES } });
  reins.start([{ calls: [bash('sed -i "s/one/ONE/; s/nine/NINE/" a.txt')] }, DONE]);
  const [{ request }] = await reins.proposals();
  expect([request.diff.hunkCount, reins.text('a.txt')]).toEqual([2, LINES]);
  await reins.answer({ kind: 'accept', hunks: [0] });
  await reins.answer({ kind: 'reject' });
  await reins.finish();
  expect(reins.api.results()[0].text).toMatch(/Not applied, or only in part: "a.txt"[^]*undone on the machine/);
  expect(reins.text('a.txt')).toBe(LINES.replace('one', 'ONE'));
  await expect.poll(() => reins.remoteText('a.txt')).toBe(reins.text('a.txt'));
});

test('what the person changes during a command is merged with, and never overwritten', async () => {
  const files = { 'apart.txt': LINES, 'same.txt': LINES, 'removed.txt': LINES };
  const reins = await remote({ files });
  const wait = 'touch /tmp/begun; until [ -e /tmp/go ]; do sleep 0.01; done';
  reins.start([
    { calls: [bash(`${wait}; sed -i s/one/ONE/ apart.txt same.txt; rm removed.txt; echo x >new.txt`)] },
    DONE,
  ]);
  await expect.poll(() => reins.e2b.machines[0]?.text('/tmp/begun')).toBe('');
  const mine = {
    'apart.txt': LINES.replace('nine', 'mine'),
    'same.txt': LINES.replace('one', 'mine'),
    'removed.txt': 'mine',
    'new.txt': 'mine',
  };
  for (const [name, text] of Object.entries(mine)) reins.put(name, text);
  fs.writeFileSync(reins.e2b.machines[0].path('/tmp/go'), '');
  await reins.finish();
  for (const [name, text] of Object.entries({ ...mine, 'apart.txt': mine['apart.txt'].replace('one', 'ONE') })) {
    expect(reins.text(name)).toBe(text);
    await expect.poll(() => reins.remoteText(name)).toBe(text);
  }
});

test('what comes back is judged as an edit, and cannot leave the workspace', async () => {
  const reins = await remote({
    deny: ['Edit(locked.txt)'],
    files: { '.env': 'mine', 'locked.txt': 'mine', '.git/config': 'mine', '.gitignore': 'build/\n', 'build/x': 'mine' },
    host: { attended: false },
  });
  fs.symlinkSync(reins.outside, reins.path('out'));
  reins.put(
    'do.sh',
    `mkdir -p .git/hooks .GIT .vscode out build made cache
    for name in .env locked.txt .git/config .git/hooks/pre-commit .GIT/x .vscode/tasks.json out/x build/x fine.txt made/x cache/x
    do echo theirs > $name; done
    echo '*' > cache/.gitignore; echo x > made/.gitignore; ln -s /etc/passwd absolute; ln -s .. up; ln -s . here; ln -s here/.. round; mkfifo pipe`,
  );
  expect(await reins.sh('sh do.sh')).toMatch(/Not brought back.*"\.env"/);
  expect(['.env', 'locked.txt', '.git/config', 'build/x'].map(reins.text)).toEqual(Array(4).fill('mine'));
  expect(fs.readdirSync(reins.root).toSorted().join(' ')).toBe(
    '.env .git .gitignore build do.sh fine.txt here locked.txt made out',
  );
  expect(fs.readdirSync(reins.path('made'))).toEqual(['.gitignore']);
  expect([fs.readdirSync(reins.outside), fs.readdirSync(reins.path('.git'))]).toEqual([[], ['config']]);
  expect(await reins.sh('cat locked.txt build/x')).toBe('minetheirs');
});

test('a move to where nothing comes back from costs no local file', async () => {
  const reins = await remote({ files: { 'a.txt': 'a' } });
  expect(await reins.sh('mv a.txt a.key')).toContain('Not deleted');
  expect(await reins.sh('mkdir many; (cd many; seq 5001 | xargs touch); mv a.txt many')).toContain('More than 5,000');
  expect(fs.readdirSync(reins.root)).toEqual(['a.txt']);
  expect(await reins.sh('cat a.txt')).toBe('a');
});

test('a review outlasts a reload, and the next command gets a new machine', async () => {
  const reins = await remote({ mode: 'default', allow: ['Bash'], files: { 'a.txt': 'a\n' } });
  reins.start([{ calls: [bash('echo b > a.txt')] }, DONE]);
  await reins.proposals();
  await reins.reload();
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  expect(reins.text('a.txt')).toBe('b\n');
  expect(await reins.sh('cat a.txt')).toBe('b');
  expect(reins.e2b.machines.map(({ alive }) => alive)).toEqual([false, true]);
  expect(JSON.stringify(reins.api.requests.at(-1))).toContain('This is a new remote machine');
});

test("a job's change to a file that is edited here too is merged", async () => {
  const reins = await remote({ files: { 'a.txt': LINES } });
  const job = 'until [ -e /tmp/go ]; do sleep 0.01; done; sed -i s/one/ONE/ a.txt; sleep 600';
  await reins.sh(job, { run_in_background: true });
  fs.writeFileSync(reins.e2b.machines[0].path('/tmp/go'), '');
  await expect.poll(() => reins.remoteText('a.txt')).toContain('ONE');
  reins.put('a.txt', LINES.replace('nine', 'mine'));
  const [read] = await reins.call(bash('head -1 a.txt'), call('Glob', { pattern: '*' }));
  expect(read.text).toMatch(/Changed on both sides.*"a.txt"\]\nONE/);
  expect(reins.text('a.txt')).toBe(LINES.replace('one', 'ONE').replace('nine', 'mine'));
});
