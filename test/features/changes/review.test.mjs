import fs from 'node:fs';
import { expect, test, vi } from 'vitest';
import { compose } from '../../../src/extension/compose.ts';
import { applyHunks } from '../../../src/extension/core/text/hunks.ts';
import { scopeNow } from '../../../src/extension/features/changes/scope-now.ts';
import { bash, clockTick, edit, editorFiles, numbered, treeOf, undoing, write } from '../checkpoints/support.mjs';

const ALL = { kind: 'all' };
const swap = (text, ...pairs) => pairs.reduce((each, [from, to]) => each.replace(`line ${from}\n`, `${to}\n`), text);

async function hunksOf(reins, name, ...hunks) {
  const { path, revision } = await reins.changes.review(reins.path(name));
  return { kind: 'hunks', path, revision, hunks };
}

/** Starts a turn whose command does `first`, waits until `release()` and then does `last`. */
async function midCommand(reins, first, last = 'true') {
  // The sandbox can write there, and checkpoints do not look.
  const [begun, go] = ['begun', 'go'].map((name) => `node_modules/${name}`);
  fs.mkdirSync(reins.path('node_modules'));
  reins.start([
    { calls: [bash(`${first}; touch ${begun}; until [ -e ${go} ]; do sleep 0.02; done; ${last}`)] },
    { say: 'Done.' },
  ]);
  await expect.poll(() => reins.text(begun)).toBe('');
  return () => (reins.put(go, ''), reins.finish());
}

test('lists what edits and commands changed, and undoes all of it exactly', async () => {
  const latin = Buffer.from('caf\xe9 cr\xe8me br\xfbl\xe9e\r\nx = 1\n', 'latin1');
  const reins = await undoing({ files: { 'a.txt': latin, 'gone.txt': 'a\nb\n', 'p.bin': '\0\x01', 'run.sh': 'x\n' } });
  const before = treeOf(reins.root);
  const heard = vi.fn();
  reins.changes.onChange(heard);
  await reins.turn(
    edit('a.txt', 'x = 1', 'x = 2'),
    write('new/deep/b.txt', 'b\n'),
    bash(
      "rm gone.txt; printf '\\0\\2' > p.bin; chmod +x run.sh; touch empty; mkdir node_modules; touch node_modules/x",
    ),
  );
  const listed = [
    'a.txt changed +1 -1',
    'empty created +0 -0',
    'gone.txt deleted +0 -2',
    'new/deep/b.txt created +1 -0',
    'p.bin changed +0 -0',
    'run.sh changed +0 -0',
  ];
  expect(await reins.bar()).toEqual(listed);
  expect(heard).toHaveBeenCalled();
  expect(await reins.changes.review(reins.path('p.bin'))).toMatchObject({ binary: true, baseline: null, hunks: [] });
  fs.rmSync(reins.path('node_modules'), { recursive: true });
  const after = treeOf(reins.root);
  await reins.reload();
  expect((await reins.changes.undo(ALL)).refused).toEqual([]);
  expect([treeOf(reins.root), await reins.bar()]).toEqual([before, []]);
  await reins.changes.takeBack();
  expect([treeOf(reins.root), await reins.bar()]).toEqual([after, listed]);
});

test('an edit that the person accepted is not reviewed again, but a restore covers it', async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' }, mode: 'default', allow: [] });
  reins.start([{ calls: [edit('a.txt', 'a', 'b')] }, { say: 'Done.' }]);
  await reins.answer({ kind: 'accept' });
  await reins.finish();
  expect([reins.text('a.txt'), await reins.bar()]).toEqual(['b\n', []]);
  expect(reins.names(reins.session.undo.filesChangedInTurn())).toEqual(['a.txt']);
  await reins.restore(reins.checkpoints.list()[0].message);
  expect(reins.text('a.txt')).toBe('a\n');
});

test('hunks are kept and undone one by one, stale ones are refused, and each step can be taken back', async () => {
  const text = numbered(9);
  const reins = await undoing({ files: { 'a.txt': text } });
  await reins.turn(bash('sed -i "s/line 2/two/; s/line 5/five/; s/line 8/eight/" a.txt'));
  const stale = await hunksOf(reins, 'a.txt', 0);
  await reins.changes.keep(stale);
  expect((await reins.changes.undo(stale)).refused).toHaveLength(1);
  await reins.changes.undo(await hunksOf(reins, 'a.txt', 1));
  await reins.reload();
  const review = await reins.changes.review(reins.path('a.txt'));
  expect(review).toMatchObject({ baseline: swap(text, [2, 'two']), present: swap(text, [2, 'two'], [5, 'five']) });
  expect(applyHunks(review.baseline, review.hunks)).toBe(reins.text('a.txt'));
  await reins.turn();
  expect(reins.api.history()).toMatch(/The user undid your unreviewed changes at line 8 in \\"a.txt/);
  expect(reins.api.history()).not.toContain('another program');

  expect(reins.changes.lastAction()).toEqual({ kind: 'undo', paths: [reins.path('a.txt')] });
  await reins.changes.takeBack();
  expect(await reins.bar()).toEqual(['a.txt changed +2 -2']);
  await reins.changes.takeBack();
  expect([await reins.bar(), reins.changes.lastAction()]).toEqual([['a.txt changed +3 -3'], undefined]);
});

test('a turn is kept or undone by itself, unless a later one builds on it', async () => {
  const text = numbered(9);
  const reins = await undoing({ files: { 'a.txt': text, 'b.txt': 'b\n' } });
  const first = await reins.turn(edit('a.txt', 'line 2', 'two'), edit('b.txt', 'b', 'c'));
  const second = await reins.turn(edit('a.txt', 'line 3', 'three'), edit('b.txt', 'c', 'd'));
  const third = await reins.turn(edit('a.txt', 'line 8', 'eight'));
  expect(reins.names(reins.session.undo.filesChangedInTurn())).toEqual(['a.txt']);
  const { done, refused } = await reins.changes.undo({ kind: 'turn', message: first });
  expect([reins.names(done), reins.names(refused)]).toEqual([['a.txt'], ['b.txt']]);
  await reins.changes.keep({ kind: 'turn', message: third });
  await reins.changes.undo({ kind: 'turn', message: second });
  expect([reins.text('a.txt'), reins.text('b.txt')]).toEqual([swap(text, [8, 'eight']), 'c\n']);
  expect(await reins.changes.list()).toMatchObject([{ path: reins.path('b.txt'), turns: [first] }]);
});

test('a restore leaves earlier turns to review', async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' } });
  await reins.turn(edit('a.txt', 'a', 'b'));
  await reins.restore(await reins.turn(edit('a.txt', 'b', 'c')));
  expect(await reins.changes.review(reins.path('a.txt'))).toMatchObject({ baseline: 'a\n', present: 'b\n' });
});

test("the person's typing between commands and in the same file is theirs, and the model is told", async () => {
  const text = numbered(9);
  const reins = await undoing({ files: { 'a.txt': text } });
  await reins.run([
    { calls: [bash('sed -i "s/line 2/two/" a.txt')] },
    async () => {
      await expect.poll(() => reins.bar()).toHaveLength(1);
      reins.put('a.txt', swap(reins.text('a.txt'), [3, 'mine']));
      reins.put('notes/mine.txt', 'mine\n');
      return { calls: [bash('sed -i "s/line 8/eight/" a.txt')] };
    },
    { say: 'Done.' },
  ]);
  reins.put('a.txt', `top\n${reins.text('a.txt')}`);
  expect(await reins.bar()).toEqual(['a.txt changed +2 -2']);
  await reins.turn();
  await reins.turn();
  expect(reins.api.history().match(/another program[^<]*a\.txt/g)).toHaveLength(2);
  await reins.changes.undo(ALL);
  expect([reins.text('a.txt'), reins.text('notes/mine.txt')]).toEqual([`top\n${swap(text, [3, 'mine'])}`, 'mine\n']);
});

test('an Undo in an unsaved buffer keeps the typing and saves nothing', async () => {
  const { buffers, files } = editorFiles();
  const reins = await undoing({ files: { 'a.txt': 'a\nz\n' }, host: { files } });
  const path = reins.path('a.txt');
  buffers.set(path, 'a\nz\ntyped\n');
  await reins.turn(edit('a.txt', 'a', 'b\nc\nd'), write('new.txt', 'new\n'));
  buffers.set(path, buffers.get(path).replace('c\n', 'c, mine\n')).set(reins.path('new.txt'), 'new\nmine\n');
  await reins.changes.undo(ALL);
  expect([...buffers.values()]).toEqual(['a\nc, mine\nz\ntyped\n', 'mine\n']);
  expect([reins.text('a.txt'), await reins.bar()]).toEqual(['a\nz\n', []]);
  await reins.changes.takeBack();
  expect(buffers.get(path)).toBe('b\nc, mine\nd\nz\ntyped\n');
});

test("while a command runs, Undo works and the editor's saves stay the person's", async () => {
  const text = numbered(9);
  const reins = await undoing({ files: { 'a.txt': text, 'b.txt': 'b\n' } });
  await reins.turn(edit('b.txt', 'b', 'c'));
  const release = await midCommand(reins, 'sed -i "s/line 1/one/" a.txt', 'sed -i "s/line 9/nine/" a.txt');
  await reins.changes.undo({ kind: 'file', path: reins.path('b.txt') });
  await reins.session.undo.saving(reins.path('a.txt'));
  reins.put('a.txt', swap(reins.text('a.txt'), [5, 'mine']));
  await reins.session.undo.saved(reins.path('a.txt'));
  await release();
  expect([await reins.bar(), reins.text('b.txt')]).toEqual([['a.txt changed +2 -2'], 'b\n']);
  await reins.changes.undo(ALL);
  expect(reins.text('a.txt')).toBe(swap(text, [5, 'mine']));
});

test.each(['reload', 'stop'])("a command's changes are the agent's after a %s in the middle of it", async (how) => {
  const reins = await undoing({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n' } });
  await midCommand(reins, 'echo x > a.txt; rm b.txt');
  if (how === 'stop') reins.conversation.lead.stop();
  else await reins.reload();
  await expect.poll(() => reins.bar()).toEqual(['a.txt changed +1 -1', 'b.txt deleted +0 -1']);
});

test("the model is not told that its own command's changes were made by hand", async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' } });
  await reins.run([...[1, 2, 3].map((line) => ({ calls: [bash(`echo ${line} >> a.txt`)] })), { say: 'Done.' }]);
  await reins.turn();
  expect(reins.api.history()).not.toContain('another program');
});

test("a folder that the person renames while a command runs is not the agent's change", async () => {
  const reins = await undoing({ files: { 'old/a.txt': 'a\n' } });
  const release = await midCommand(reins, 'echo x > x.txt');
  const paths = ['old', 'new'].map(reins.path);
  await Promise.all(paths.map(reins.session.undo.saving));
  fs.renameSync(...paths);
  await Promise.all(paths.map(reins.session.undo.saved));
  await release();
  expect(await reins.bar()).toEqual(['x.txt created +1 -0']);
});

test("another conversation's edit and Undo are not blamed on a command that runs meanwhile", async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n', 'b.txt': 'b\n' } });
  const other = compose(reins.host);
  async function inOther(call) {
    reins.api.play([{ calls: [call] }, { say: 'Done.' }]);
    other.conversation.send('Something else.');
    await other.conversation.lead.idle();
  }
  await inOther(edit('a.txt', 'a', 'x'));
  const release = await midCommand(reins, 'echo own > own.txt');
  await other.undo.changes.undo(ALL);
  await inOther(edit('b.txt', 'b', 'y'));
  await other.conversation.close();
  reins.api.play([{ say: 'Done.' }]);
  await release();
  expect([await reins.bar(), reins.text('a.txt'), reins.text('b.txt')]).toEqual([
    ['own.txt created +1 -0'],
    'a\n',
    'y\n',
  ]);
});

test("another agent's changes are in the review, it hears of an Undo, and a restore stops it", async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' } });
  const message = await reins.turn();
  const { conversation } = reins;
  const helper = conversation.adopt({ id: 'helper', roots: conversation.lead.roots, parent: conversation.lead });
  let release;
  const hold = new Promise((resolve) => (release = resolve));
  reins.api.play([
    { calls: [edit('a.txt', 'a', 'b'), bash('echo c > c.txt')] },
    { calls: [bash('echo d > d.txt')], hold },
    { calls: [bash('echo e > e.txt; sleep 60')] },
  ]);
  helper.tell('Do your part.', { quiet: false });
  await expect.poll(() => reins.bar()).toEqual(['a.txt changed +1 -1', 'c.txt created +1 -0']);
  expect((await reins.changes.list()).map(({ turns }) => turns)).toEqual([[message], [message]]);
  await reins.changes.undo({ kind: 'file', path: reins.path('c.txt') });
  release();
  await expect.poll(() => reins.text('e.txt')).toBe('e\n');
  expect(reins.api.history()).toMatch(/The user undid[^<]*c\.txt/);
  await reins.restore(message);
  expect([helper.running, fs.readdirSync(reins.root), reins.text('a.txt')]).toEqual([false, ['a.txt'], 'a\n']);
});

test('a click on an outdated review carries over only where it covers nothing unseen', async () => {
  const text = numbered(12);
  const reins = await undoing({ files: { 'a.txt': text } });
  const review = () => reins.changes.review(reins.path('a.txt'));
  await reins.turn(edit('a.txt', 'line 5\n', 'five\n'), edit('a.txt', 'line 8\n', 'eight\n'));
  const shown = await review();
  await reins.turn(edit('a.txt', 'line 2\n', 'two\n'), edit('a.txt', 'eight', 'EIGHT'));
  const click = async (hunk) => (await reins.changes.undo(scopeNow(shown, await review(), hunk))).refused.length;
  expect([await click(), await click(1), await click(0), await click(0)]).toEqual([1, 1, 0, 1]);
  expect(reins.text('a.txt')).toBe(swap(text, [2, 'two'], [8, 'EIGHT']));

  const both = await review();
  await reins.changes.keep(scopeNow(both, both, 0));
  await reins.changes.undo(scopeNow(both, await review()));
  expect(reins.text('a.txt')).toBe(swap(text, [2, 'two']));
});

test("what a background job writes during its turn is the agent's, and later changes are not", async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' } });
  const command = 'until [ -e node_modules/go ]; do sleep 0.02; done; echo b > a.txt; sleep 60';
  await reins.run([
    { calls: [{ name: 'Bash', input: { command, run_in_background: true } }] },
    async () => {
      await clockTick(reins);
      reins.put('node_modules/go', '');
      await expect.poll(() => reins.text('a.txt')).toBe('b\n');
      return { say: 'Done.' };
    },
  ]);
  reins.put('mine.txt', 'mine\n');
  await reins.turn(bash('touch last'));
  expect(await reins.bar()).toEqual(['a.txt changed +1 -1', 'last created +0 -0']);
});
