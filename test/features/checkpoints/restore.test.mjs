import fs from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compose } from '../../../src/extension/compose.ts';
import { freeCheckpoints } from '../../../src/extension/compose/undo.ts';
import { bash, edit, editorFiles, numbered, treeOf, undoing, write } from './support.mjs';

test('a restore shows its plan, takes back edits and commands, and can be taken back', async () => {
  const reins = await undoing({ files: { 'a.txt': 'one\n', 'b.txt': 'two\n', 'run.sh': 'true\n' } });
  const before = treeOf(reins.root);
  const message = await reins.turn(
    edit('a.txt', 'one', 'uno'),
    bash('rm b.txt; chmod +x run.sh; mkdir -p out/deep; seq 9 > out/deep/results; ln -s a.txt link'),
  );
  const after = treeOf(reins.root);
  expect(reins.names(reins.session.undo.filesChangedInTurn())).toHaveLength(5);
  const { steps, revision } = await reins.checkpoints.preview(message);
  expect(steps.map((step) => `${step.action} ${reins.names([step])}`)).toEqual([
    'change a.txt',
    'create b.txt',
    'delete link',
    'delete out/deep/results',
    'change run.sh',
  ]);
  expect(treeOf(reins.root)).toEqual(after);

  const report = await reins.restore(message, { conversation: true, revision });
  expect(report).toMatchObject({ refused: [], text: 'Message 1' });
  expect(treeOf(reins.root)).toEqual(before);
  expect(reins.checkpoints.list()).toEqual([]);
  expect(await reins.bar()).toEqual([]);

  await reins.reload();
  await reins.changes.takeBack();
  expect(treeOf(reins.root)).toEqual(after);
  expect(reins.checkpoints.list()).toHaveLength(1);
  expect(await reins.bar()).toHaveLength(5);
});

test('the model forgets what a rewind drops, and hears what a partial restore leaves', async () => {
  const reins = await undoing({ files: { 'a.txt': 'one\n' } });
  const first = await reins.turn(write('kept.txt', 'x\n'));
  const second = await reins.turn(edit('a.txt', 'one', 'uno'));
  await reins.restore(second, { files: false, conversation: true });
  await reins.turn();
  expect(reins.api.history()).not.toContain('Message 2');
  expect(reins.api.history()).toMatch(/remain in \\"a.txt/);
  expect(reins.text('a.txt')).toBe('uno\n');
  await reins.restore(first);
  await reins.turn();
  expect(reins.api.history()).toMatch(/restored these.*a\.txt.*kept\.txt/);
  expect(reins.text('a.txt')).toBe('one\n');
});

test("the person's later edits stay, unless they choose otherwise", async () => {
  const reins = await undoing({ files: { 'a.txt': numbered(9), 'b.txt': 'b\n', 'mine.txt': 'm\n' } });
  const before = treeOf(reins.root);
  const message = await reins.turn(bash('sed -i s/line.1/first/ a.txt; echo agent > b.txt; echo new > c.txt'));
  reins.put('a.txt', reins.text('a.txt').replace('line 9', 'mine'));
  reins.put('b.txt', 'same line\n');
  reins.put('c.txt', 'new\nand mine\n');
  reins.put('mine.txt', 'changed\n');
  await reins.turn(bash('echo > d.txt'));
  const preview = await reins.checkpoints.preview(message);
  expect(reins.names(preview.yours)).toEqual(['a.txt', 'b.txt', 'c.txt', 'mine.txt']);

  const { done, refused } = await reins.restore(message);
  expect([reins.names(done), reins.names(refused)]).toEqual([
    ['a.txt', 'd.txt'],
    ['b.txt', 'c.txt'],
  ]);
  expect(reins.text('a.txt')).toBe(numbered(9).replace('line 9', 'mine'));
  expect(['b.txt', 'c.txt', 'mine.txt'].map(reins.text)).toEqual(['same line\n', 'new\nand mine\n', 'changed\n']);

  const mine = treeOf(reins.root);
  await reins.restore(message, { overwrite: true });
  expect(treeOf(reins.root)).toEqual(before);
  await reins.changes.takeBack();
  expect(treeOf(reins.root)).toEqual(mine);
});

test('a restore does nothing if files changed since its preview', async () => {
  const reins = await undoing({ files: { 'a.txt': numbered(9) } });
  const message = await reins.turn(edit('a.txt', 'line 1', 'first'), write('b.txt', 'b\n'));
  const { revision } = await reins.checkpoints.preview(message);
  fs.appendFileSync(reins.path('a.txt'), 'more\n');
  await expect(reins.restore(message, { revision, conversation: true })).rejects.toThrow('since the preview');
  expect([reins.text('b.txt'), reins.checkpoints.list().length]).toEqual(['b\n', 1]);
});

test('unsaved typing is neither lost nor saved', async () => {
  const { buffers, files } = editorFiles();
  const reins = await undoing({ files: { 'a.txt': numbered(9), 'b.txt': 'b\n\n' }, host: { files } });
  const typed = numbered(9).replace('line 9', 'typed');
  buffers.set(reins.path('a.txt'), typed).set(reins.path('b.txt'), 'b\n\ntyped\n');
  const message = await reins.turn(
    edit('a.txt', 'line 1', 'first'),
    write('new.txt', 'new\n'),
    bash('sed -i s/b/x/ b.txt'),
  );
  buffers.set(reins.path('a.txt'), `${buffers.get(reins.path('a.txt'))}later\n`).set(reins.path('new.txt'), 'typed\n');
  const { refused } = await reins.restore(message);
  expect(buffers.get(reins.path('a.txt'))).toBe(`${typed}later\n`);
  expect(buffers.get(reins.path('b.txt'))).toBe('b\n\ntyped\n');
  expect(['a.txt', 'b.txt', 'new.txt'].map(reins.text)).toEqual([numbered(9), 'b\n\n', 'new\n']);
  expect(reins.names(refused)).toEqual(['new.txt']);
});

test('git is left as it is, and bytes come back whatever its settings say', async () => {
  const bytes = Buffer.from('caf\xe9 $Id$\r\nmixed\n', 'latin1');
  const reins = await undoing({
    files: { 'a.txt': bytes, 'sub/s.txt': 's\n', '.gitattributes': '* text=auto eol=lf ident filter=trap\n' },
  });
  reins.git('-C', 'sub', 'init', '-q');
  reins.git('-C', 'sub', 'add', '.');
  reins.git('-C', 'sub', 'commit', '-qm', 'Sub');
  reins.commitAll();
  const message = await reins.turn(
    bash('echo x > a.txt; echo y > sub/s.txt; git -c user.name=T -c user.email=t@example.com commit -qm Two a.txt'),
  );
  const trap = `touch ${join(reins.outside, 'ran')}; cat`;
  for (const key of ['filter.trap.clean', 'filter.trap.smudge', 'core.fsmonitor']) reins.git('config', key, trap);
  reins.git('config', '--global', 'core.autocrlf', 'true');
  const gitFolders = () => [treeOf(reins.path('.git')), treeOf(reins.path('sub/.git'))];
  const before = gitFolders();
  await reins.reload();
  expect((await reins.restore(message)).refused).toEqual([]);
  expect([reins.bytes('a.txt'), reins.text('sub/s.txt')]).toEqual([bytes, 's\n']);
  expect(gitFolders()).toEqual(before);
  expect(fs.readdirSync(reins.outside)).toEqual([]);
});

test('what has no copy is listed and never deleted, and an ignored file that an edit touched is covered', async () => {
  const reins = await undoing({
    files: {
      '.gitignore': '\uFEFF*.log\r\nbuild/\r\n',
      'old.log': 'old\n',
      'build/conf.txt': 'a\n',
      'forced.log': 'f\n',
    },
  });
  reins.git('init', '-q');
  reins.git('add', '-f', 'forced.log');
  const message = await reins.turn(
    edit('build/conf.txt', 'a', 'b'),
    bash('echo c > build/conf.txt; rm old.log forced.log; truncate -s 11M big.bin'),
  );
  const { skipped } = await reins.checkpoints.status();
  expect(skipped.map((each) => `${reins.names([each])} ${each.reason}`).toSorted()).toEqual([
    'big.bin large',
    'build ignored',
  ]);
  await reins.reload();
  const { refused } = await reins.restore(message, { overwrite: true });
  expect(reins.names(refused)).toEqual(['big.bin', 'old.log']);
  expect([reins.text('build/conf.txt'), reins.text('forced.log')]).toEqual(['a\n', 'f\n']);
  expect(fs.existsSync(reins.path('big.bin'))).toBe(true);
});

test('a file that stops being ignored was not created, and one that becomes ignored stays covered', async () => {
  const reins = await undoing({
    files: { '.gitignore': 'own\nlocal/\n', own: 'x\n', 'local/y': 'y\n', 'a.txt': 'a\n' },
  });
  const before = treeOf(reins.root);
  const message = await reins.turn(bash('echo a.txt > .gitignore'), bash('echo b > a.txt'));
  expect(await reins.bar()).toEqual(['.gitignore changed +1 -2', 'a.txt changed +1 -1']);
  await reins.restore(message, { overwrite: true });
  expect(treeOf(reins.root)).toEqual(before);
});

test('a restore does not write through a folder that has become a link', async () => {
  const reins = await undoing({ files: { 'dir/a.txt': 'a\n' } });
  const message = await reins.turn(bash('rm dir/a.txt'));
  fs.rmdirSync(reins.path('dir'));
  fs.symlinkSync(reins.outside, reins.path('dir'));
  expect(reins.names((await reins.restore(message)).refused)).toEqual(['dir/a.txt']);
  expect(fs.readdirSync(reins.outside)).toEqual([]);
});

test('every root is covered', async () => {
  const reins = await undoing({ host: ({ root, outside }) => ({ roots: [root, outside] }) });
  reins.put('../outside/b.txt', 'b\n');
  const message = await reins.turn(bash('echo a > a.txt; rm ../outside/b.txt'));
  expect(await reins.bar()).toEqual(['../outside/b.txt deleted +0 -1', 'a.txt created +1 -0']);
  await reins.restore(message);
  expect([reins.text('a.txt'), reins.text('../outside/b.txt')]).toEqual([null, 'b\n']);
});

test('conversations share one store, a fork outlives its original, and deleting frees space', async () => {
  const reins = await undoing();
  const noise = (seed) =>
    Buffer.from(
      fc.sample(fc.uint8Array({ minLength: 4000, maxLength: 4000 }), { seed, numRuns: 1, unbiased: true })[0],
    );
  for (let index = 0; index < 100; index++) reins.put(`data/${index}.bin`, noise(index));
  const before = treeOf(reins.root);
  const first = await reins.turn(bash('rm data/1*'));
  const second = await reins.turn(bash('rm data/2*'));
  const { bytes } = await reins.checkpoints.status();
  const original = reins.conversation.store.id;
  const fork = await reins.checkpoints.fork(second);
  expect(fork.text).toBe('Message 2');
  await reins.conversation.close();

  reins.session = compose(reins.host);
  const other = reins.conversation.store.id;
  await reins.turn(bash('head -c 3000000 /dev/urandom > made.bin'), bash('rm made.bin'));
  expect((await reins.checkpoints.status()).bytes).toBeLessThan(bytes * 1.2 + 3_100_000);
  await reins.conversation.close();

  reins.session = compose(reins.host, fork.id);
  expect(reins.conversation.store.damaged).toBe(0);
  await reins.turn();
  expect(reins.checkpoints.list().map(({ text }) => text)).toEqual(['Message 1', 'Message 4']);
  for (const id of [original, other]) await freeCheckpoints(reins.host.home, id);
  expect((await reins.checkpoints.status()).bytes).toBeLessThan(bytes * 1.2);
  expect((await reins.restore(first)).refused).toEqual([]);
  expect(treeOf(reins.root)).toEqual(before);
  await freeCheckpoints(reins.host.home, fork.id);
  expect((await reins.checkpoints.status()).bytes).toBeLessThan(1000);
});

test('a fork starts between turns, and hears which later changes remain', async () => {
  const reins = await undoing();
  await reins.turn(write('a.txt', 'a\n'));
  reins.conversation.lead.tell('News.');
  const { id } = await reins.checkpoints.fork(await reins.turn(write('b.txt', 'b\n')));
  await reins.conversation.close();
  reins.session = compose(reins.host, id);
  reins.conversation.recover();
  await reins.turn();
  expect(reins.entries('end').map(({ outcome }) => outcome)).toEqual(['done', 'done']);
  expect(reins.api.history()).toMatch(/remain in \\"b.txt\\"\./);
  expect(reins.session.undo.filesChangedInTurn()).toEqual([]);
});

test('a fork from the first message is an empty conversation', async () => {
  const reins = await undoing();
  const { id } = await reins.checkpoints.fork(await reins.turn(write('a.txt', 'a\n')));
  await reins.conversation.close();
  reins.session = compose(reins.host, id);
  await reins.turn();
  expect(reins.api.history()).not.toContain('Message 1');
});

test("a subagent's changes are restored with its turn, and a fork can resume it", async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' } });
  const agent = (input) => ({ name: 'Agent', input: { description: 'Part', ...input } });
  await reins.run([
    { calls: [agent({ prompt: 'Change the file.' })] },
    { calls: [edit('a.txt', 'a', 'b'), bash('echo c > c.txt')] },
    { say: 'Changed.' },
    { say: 'Done.' },
  ]);
  expect(reins.names(reins.session.undo.filesChangedInTurn())).toEqual(['a.txt', 'c.txt']);
  const { id } = await reins.checkpoints.fork(await reins.turn());
  await reins.conversation.close();
  reins.session = compose(reins.host, id);
  const resumed = () => ({ say: /Change the file.*Changed.*Again/.test(reins.api.history()) ? 'I recall.' : 'No.' });
  await reins.run([{ calls: [agent({ prompt: 'Again.', resume: 'a1' })], rewrites: true }, resumed, { say: 'Done.' }]);
  expect(reins.api.history()).toContain('I recall.');
  await reins.restore(reins.checkpoints.list()[0].message);
  expect(['a.txt', 'c.txt'].map(reins.text)).toEqual(['a\n', null]);
});

const name = fc.constantFrom('a', 'b', 'a/b', 'a/b/c', 'd/e', 'd', 'sp ace', 'ünï');
const operation = fc.oneof(
  fc.record({ write: name, text: fc.constantFrom('x\n', 'x\r\ny', '', 'x\ny\nz\n') }),
  fc.record({
    command: fc.constantFrom(
      'mkdir -p "$(dirname "$1")"; printf "\\0\\377$RANDOM" > "$1"',
      'echo more >> "$1"',
      'rm -rf "$1"',
      'rm -rf "$1"; mkdir -p "$1"; echo in > "$1/b"',
      'mv "$1" "$2"',
      'cp -R "$1" "$2"',
      'chmod 751 "$1"',
      'ln -s nowhere "$1"',
    ),
    names: fc.tuple(name, name),
  }),
  fc.record({ restore: fc.nat() }),
  fc.record({ reload: fc.constant(true) }),
);

test.each(
  fc.sample(fc.array(operation, { minLength: 14, maxLength: 14 }), { seed: 4, numRuns: 8 }).map((each) => [each]),
)('any sequence of edits, commands and restores can return to any checkpoint (%#)', async (operations) => {
  const reins = await undoing({ files: { b: 'x\ny\n', 'd/e': 'e\n', 'sp ace': '\uFEFFx\r\n' } });
  const states = [];
  const goBack = async ({ message, tree }) => {
    expect((await reins.restore(message)).refused).toEqual([]);
    expect(treeOf(reins.root)).toEqual(tree);
  };
  for (const each of operations) {
    const tree = treeOf(reins.root);
    if (each.reload && states.length) await reins.reload();
    else if (each.restore !== undefined && states.length) await goBack(states[each.restore % states.length]);
    else if (each.write) {
      const read = { name: 'Read', input: { file_path: each.write } };
      states.push({ tree, message: await reins.turn(read, write(each.write, each.text)) });
    } else if (each.command) {
      const line = each.command.replaceAll(/\$([12])/g, (_, place) => each.names[place - 1]);
      states.push({ tree, message: await reins.turn(bash(line)) });
    }
  }
  expect(reins.entries('notice').filter(({ notice }) => /checkpoint/i.test(notice.text))).toEqual([]);
  for (const state of [...states.toReversed(), ...states.slice(-1)]) await goBack(state);
});
