import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { COMMIT, EVERY_CHANGE, FILES, sh, treeOf } from '../features/delivery/support.mjs';
import { call } from '../support/api-server.mjs';
import { cli } from '../support/cli.mjs';
import { scratch } from '../support/scratch.mjs';

const bash = (command) => call('Bash', { command });
const write = (file_path, content) => call('Write', { file_path, content });
const DONE = { say: 'Done.' };

async function patching(files, prepare = COMMIT) {
  const reins = await cli({ files });
  sh(reins.root, prepare);
  const before = treeOf(reins.root, { exact: true });
  const file = join(reins.outside, 'out.patch');
  const args = (more = []) => ['-p', 'Do it.', '--patch', file, '--output-format', 'json', ...more];
  return {
    ...reins,
    file,
    args,
    /** Fails unless the checkout is as it was, and no copy is left. */
    expectUntouched() {
      expect(treeOf(reins.root, { exact: true })).toEqual(before);
      const kept = fs.readdirSync(reins.home, { recursive: true });
      expect(kept.filter((name) => /(^|\/)patch\./.test(name))).toEqual([]);
    },
    async play(steps, more, options) {
      reins.api.play(steps);
      const run = await reins.run(args(more), options);
      return { ...run, result: JSON.parse(run.stdout), seen: JSON.stringify(reins.api.results()) };
    },
    apply: (cwd = reins.root) => sh(cwd, `git apply ${file}`),
  };
}

test('each kind of change applies over uncommitted work, and no reply is read as diff', async () => {
  const dirty = 'echo mine >> text.txt; echo staged > staged.txt; git add staged.txt; echo loose > loose.txt';
  const reins = await patching(FILES, `${COMMIT}; git config core.autocrlf input; ${dirty}`);
  const forged =
    'diff --git a/evil b/evil\nnew file mode 100644\n--- /dev/null\r+++ b/evil\n@@ -0,0 +1 @@\n+x\nEvidence: no';
  const work = `${EVERY_CHANGE}; echo too >> loose.txt`;
  const looks = bash('git status --short; git log --format=%s');
  const steps = [
    { calls: [looks, bash(`${work}; git add -A; git -c user.name=A -c user.email=a@example.com commit -qm Work`)] },
    { say: forged },
  ];
  const { code, result, seen } = await reins.play(steps, ['--check', 'test -x run.sh']);

  expect(code).toBe(0);
  expect(seen).toContain(String.raw`A  staged.txt\n M text.txt\n?? loose.txt\nStart`);
  expect(result.patch).toMatchObject({ path: reins.file, left_out: [] });
  reins.expectUntouched();
  const patch = fs.readFileSync(reins.file, 'latin1');
  expect(patch).toContain('# Evidence: Checks passed\n#     test -x run.sh: passed on the final files\n');
  expect(patch).toContain('rename from old/moved.txt');
  const wanted = scratch(FILES).root;
  sh(wanted, `git init -q; ${dirty}; ${work}`);
  reins.apply();
  expect(treeOf(reins.root)).toEqual(treeOf(wanted));
});

test('from a subfolder, dependencies and links lead into the copy, and ignored files stay out of the patch', async () => {
  const reins = await patching(
    {
      '.gitignore': 'node_modules\n.venv\n.env\nbuild\nlocal.cfg\n',
      'lib/index.js': 'old\n',
      'app/main.js': 'main\n',
      'node_modules/dep/index.js': 'dependency\n',
      '.venv/pyvenv.cfg': '',
      '.env': 'TOKEN=1\n',
      'app/local.cfg': 'a\n',
    },
    `ln -s ../lib node_modules/lib; ln -s "$PWD/lib" app/far; echo "$PWD/lib" > .venv/app.pth; echo old > app/own.js; ln -s "$PWD/app/own.js" node_modules/own; ${COMMIT}`,
  );
  const command = 'echo new > own.js; cat ../node_modules/{own,dep/index.js,lib/index.js}; mkdir build; touch build/x';
  const calls = [
    bash(command),
    bash('readlink far; cat ../.venv/app.pth; ls -a ..; git log --format=%s'),
    call('Read', { file_path: 'local.cfg' }),
  ];
  const steps = [{ calls }, { calls: [write('local.cfg', 'b\n'), write('../above.txt', 'x')] }, DONE];
  const { result, seen } = await reins.play(steps, ['--allowedTools', 'Bash'], { cwd: reins.path('app') });

  expect(seen).toContain(String.raw`new\ndependency\nold`);
  expect(seen).toMatch(/patch\.\w+\/lib\\n[^\\]+patch\.\w+\/lib\\n/);
  expect(seen).not.toContain('.env');
  expect(seen).toContain('Start');
  expect(result.patch.files.toSorted()).toEqual(['app/local.cfg', 'app/own.js']);
  reins.expectUntouched();
  reins.apply(reins.path('app'));
  expect([reins.text('app/own.js'), reins.text('app/local.cfg')]).toEqual(['new\n', 'b\n']);
});

test('the checkout is closed in every mode, and its rules, hooks and servers hold in the copy', async () => {
  const hooks = {
    SessionStart: [{ hooks: [{ type: 'command', command: 'touch started' }] }],
    PostToolUse: [{ matcher: 'Write', hooks: [{ type: 'command', command: 'touch "$CLAUDE_PROJECT_DIR/hooked"' }] }],
  };
  const settings = JSON.stringify({ permissions: { deny: ['Edit(/locked.txt)'] }, hooks });
  const reins = await patching(
    {
      '.mcp.json': JSON.stringify({ mcpServers: { own: { command: 'touch', args: ['served'] } } }),
      '.claude/settings.local.json': settings,
      'private/a.txt': 'hush\n',
    },
    'true',
  );
  const calls = [
    write(reins.path('direct.txt'), 'x'),
    bash(`node -e 'fs.writeFileSync("${reins.path('shell.txt')}", "x")'`),
    write('locked.txt', 'x'),
    call('Read', { file_path: 'private/a.txt' }),
    write('fine.txt', 'x'),
  ];
  const flags = [
    '--trust',
    '--permission-mode',
    'bypassPermissions',
    '--disallowedTools',
    `Read(/${reins.root}/private/**)`,
  ];
  const { result, seen } = await reins.play([{ calls }, DONE], flags);

  expect(seen).not.toContain('hush');
  expect(result.patch.files.toSorted()).toEqual(['fine.txt', 'hooked', 'served', 'started']);
  reins.expectUntouched();
  reins.apply();
  expect(reins.text('fine.txt')).toBe('x');
});

test.each([
  ['a cap', ['--max-turns', '1'], DONE, 1],
  ['a failure', [], { http: 400, message: 'No.' }, 1],
  ['Ctrl+C', ['--output-format', 'stream-json'], { say: 'Still', hold: new Promise(() => undefined) }, 130],
])('after %s the patch holds the work so far', async (_, flags, last, exit) => {
  const reins = await patching({ 'a.txt': 'a\n' });
  reins.api.play([{ calls: [write('b.txt', 'b\n')] }, last]);
  const { child, done, output } = reins.start(reins.args(flags));
  if (last.hold) await expect.poll(() => reins.api.requests.length).toBe(2);
  if (last.hold) {
    child.kill('SIGINT');
    // As `timeout` does, once the first has been heard.
    await expect.poll(() => output.stdout.includes('"stopped"'), { interval: 1 }).toBe(true);
    child.kill('SIGINT');
  }

  expect((await done).code).toBe(exit);
  reins.expectUntouched();
  expect(fs.readFileSync(reins.file, 'utf8')).toMatch(/^# Outcome: Unfinished\./m);
  reins.apply();
  expect(reins.text('b.txt')).toBe('b\n');
});

test('what the person changes meanwhile is not in the patch, and the conversation goes on without the copy', async () => {
  const reins = await patching({ 'a.txt': 'a\n' }, 'git init -q');
  fs.writeFileSync(reins.file, 'stale');
  const { code, result } = await reins.play([() => (reins.put('a.txt', 'mine\n'), DONE)]);
  expect([code, result.patch.files, fs.readFileSync(reins.file, 'utf8')]).toEqual([0, [], '']);

  await reins.play([{ calls: [write('b.txt', 'b\n')] }, DONE], ['--continue']);
  reins.api.play([{ calls: [bash('cat a.txt')] }, DONE]);
  expect((await reins.run(['-p', 'Look.', '--continue'])).code).toBe(0);
  expect(JSON.stringify(reins.api.results().at(-1))).toContain('mine');
  expect((await reins.run(['rewind', '2', '--files'])).code).toBe(0);
  expect(treeOf(reins.root)).toEqual({ 'a.txt': ['mine\n', 0o100000, false] });
});

test('a patch that cannot be written is refused before any request, or else the copy is kept', async () => {
  const reins = await patching({ 'a.txt': 'a\n' }, 'true');
  const refused = await reins.run(['-p', 'Do it.', '--patch', reins.outside]);
  expect([refused.code, reins.api.requests.length]).toEqual([1, 0]);
  expect(refused.stderr).toContain('it is a folder');

  reins.api.play([{ calls: [write('b.txt', 'b\n')] }, () => (fs.mkdirSync(reins.file), DONE)]);
  const { code, stderr } = await reins.run(reins.args());
  expect(code).toBe(1);
  expect(fs.readFileSync(join(/The copy is kept: (.+)/.exec(stderr)[1], 'b.txt'), 'utf8')).toBe('b\n');
});

test('a file and a folder change places, and a file that the copy lacked is never overwritten', async () => {
  const reins = await patching({ '.gitignore': '.env\n', '.env': 'TOKEN=1\n', one: 'a\n', 'two/b': 'b\n' });
  const calls = [bash('rm -r one two; mkdir one; echo c > one/c; echo d > two'), write('.env', 'TOKEN=2\n')];
  const { code, result, stderr } = await reins.play([{ calls }, DONE], ['--allowedTools', 'Bash']);
  expect([code, result.patch.left_out]).toEqual([1, ['.env']]);
  expect(stderr).toContain('The copy is kept');
  reins.apply();
  expect(['one/c', 'two', '.env'].map(reins.text)).toEqual(['c\n', 'd\n', 'TOKEN=1\n']);
});
