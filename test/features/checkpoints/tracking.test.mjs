import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { LIMITS } from '../../../src/extension/adapters/checkpoints/disk.ts';
import { openSnapshots } from '../../../src/extension/adapters/checkpoints/index.ts';
import { scratch } from '../../support/scratch.mjs';
import { bash, clockTick, edit, treeOf, undoing } from './support.mjs';

/** `left`: watches that may still be made. `deaf`: a name whose events are lost. `report`: a tree's event. */
const watches = vi.hoisted(() => ({ left: Infinity, deaf: undefined }));
vi.mock('node:fs', async (original) => {
  const real = await original();
  const watch = (path, options, listener) => {
    if (options.recursive) return ((watches.report = (name) => listener('change', name)), real.watch(path));
    if (watches.left-- <= 0) throw Object.assign(new Error('No watches are left.'), { code: 'ENOSPC' });
    return real.watch(path, options, (event, name) => name === watches.deaf || listener(event, name));
  };
  return { ...real, watch };
});
afterEach(() => {
  Object.assign(watches, { left: Infinity, deaf: undefined });
  vi.unstubAllEnvs();
});

async function tracked(folders, conversation = 'one') {
  const snapshots = openSnapshots(folders.home, [folders.root], conversation);
  const scan = async () => {
    const paths = [];
    await snapshots.scan((deltas) => paths.push(...deltas.map(({ path }) => path.slice(folders.root.length + 1))));
    return paths.toSorted();
  };
  await snapshots.open(() => []);
  await scan();
  return { scan, pulse: () => snapshots.pulse(), close: () => snapshots.close() };
}

test.each([Infinity, 0, 2, 4])('with %s watches to be had, each change has the right author', async (left) => {
  watches.left = left;
  const reins = await undoing({ files: { 'a/b/c.txt': 'c\n' } });
  await reins.run([
    { calls: [bash('mkdir -p x/y; echo 1 > x/y/z; rm -r a; mkdir -p a/b; echo c > a/b/c.txt')] },
    async () => (
      await clockTick(reins),
      reins.put('x/y/mine', 'mine\n'),
      { calls: [bash('mv x/y/z x/w; echo d > a/b/c.txt')] }
    ),
    async () => (await clockTick(reins), reins.put('a/b/mine', 'mine\n'), { say: 'Done.' }),
  ]);
  await reins.turn(bash('touch last'));
  expect(await reins.bar()).toEqual(['a/b/c.txt changed +1 -1', 'last created +0 -0', 'x/w created +1 -0']);
});

test('a change made just before a scan is in it, also through a second name or past a full event queue', async () => {
  const folders = scratch({ 'a/f': '0', 'b/f': '0', 'c/f': '0' });
  fs.linkSync(folders.path('c/f'), join(folders.outside, 'other'));
  const { scan, close } = await tracked(folders);
  for (let round = 1; round < 10; round++) {
    folders.put('a/f', `${round}`);
    expect(await scan()).toEqual(['a/f']);
  }
  folders.put('../outside/other', '1');
  expect(await scan()).toEqual(['c/f']);
  // Nothing reads the queue meanwhile, and alternating names are not merged.
  const flood = `for (let i = 0; i < 20000; i++) fs.utimesSync(i % 2 ? 'a/f' : 'c/f', i, i); fs.writeFileSync('b/f', '1')`;
  execFileSync(process.execPath, ['-e', flood], { cwd: folders.root });
  expect(await scan()).toEqual(['b/f']);
  fs.renameSync(folders.root, join(folders.outside, 'moved'));
  folders.put('a/f', '9');
  expect(await scan()).toEqual(['b', 'b/f', 'c', 'c/f']);
  close();
});

test.runIf(process.platform === 'linux')("a command's write that is never reported is found, as its own", async () => {
  watches.deaf = 'mapped.db';
  const reins = await undoing({ files: { 'mapped.db': 'old\n' } });
  const message = await reins.turn(bash('echo new > mapped.db; sleep 0.05'));
  await reins.restore(message);
  expect(reins.text('mapped.db')).toBe('old\n');
});

test('where only a whole tree is watched, its reports serve between commands, and never after one', async () => {
  const folders = scratch({ 'a/f': '0', unreported: '0', 'node_modules/x': '0' });
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  const { scan, pulse, close } = await tracked(folders);
  platform.mockRestore();
  let round = 0;
  /** A scan of every file finds "unreported" too. */
  function after(...names) {
    for (const name of [...names, 'unreported']) folders.put(name, `${++round}`);
    names.forEach((name) => watches.report(name));
    return scan();
  }
  expect(await after()).toEqual(['unreported']);
  watches.report('gone.tmp');
  expect(await after('a/f', 'node_modules/x', '.git/index')).toEqual(['a/f']);
  expect(await after('a/new')).toEqual(['a/new', 'unreported']);
  const flood = () => Array.from({ length: 1000 }, () => watches.report('a/f'));
  for (const doubt of [pulse, flood, () => watches.report(null)]) {
    doubt();
    expect(await after()).toEqual(['unreported']);
    expect(await after()).toEqual([]);
  }
  close();
});

test('two conversations can scan one folder at once', async () => {
  const folders = scratch(Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`f${index}`, `${index}`])));
  const both = await Promise.all([tracked(folders), tracked(folders, 'two')]);
  folders.put('f1', 'changed');
  expect(await Promise.all(both.map(({ scan }) => scan()))).toEqual([['f1'], ['f1']]);
  for (const { close } of both) close();
});

test('without git the agent works on, and the person is told once', async () => {
  vi.stubEnv('PATH', scratch().outside);
  const reins = await undoing({ files: { 'a.txt': 'a\n' } });
  await reins.turn(edit('a.txt', 'a', 'b'));
  await reins.reload();
  const message = await reins.turn(edit('a.txt', 'b', 'c'));
  expect(reins.text('a.txt')).toBe('c\n');
  expect(reins.entries('notice').filter(({ notice }) => notice.text.includes('Git is not installed'))).toHaveLength(1);
  await expect(reins.restore(message)).rejects.toThrow('Checkpoints are off');
});

test('a damaged copy is named, and nothing is written in its place', async () => {
  const reins = await undoing({ files: { 'a.txt': 'a\n' } });
  const message = await reins.turn(bash('echo b > a.txt'));
  const stores = join(reins.host.home, 'checkpoints');
  for (const name of Object.keys(treeOf(stores)))
    if (/objects\/\w\w\/\w+$/.test(name)) fs.writeFileSync(join(stores, name), '');
  expect((await reins.restore(message)).refused).toHaveLength(1);
  expect(reins.text('a.txt')).toBe('b\n');
});

test.each([
  ['rm -r data', { mode: 'acceptEdits' }, 'data/run.log is ignored'],
  ['echo > big.bin', { mode: 'acceptEdits' }, 'big.bin is too large'],
  ['rm a.txt', { mode: 'acceptEdits' }, undefined],
  ['echo > new.log', { mode: 'acceptEdits' }, undefined],
  ['rm -r data', { mode: 'bypassPermissions' }, undefined],
  ['rm -r data', { mode: 'acceptEdits', allow: ['Bash(rm:*)'] }, undefined],
])('"%s" with %j warns of %s', async (command, options, warning) => {
  const files = {
    '.gitignore': '*.log\n',
    'data/run.log': 'x',
    'a.txt': 'a',
    'big.bin': Buffer.alloc(11 * 1024 * 1024),
  };
  const reins = await undoing({ files, allow: [], host: { attended: false }, ...options });
  await reins.turn(bash(command));
  const [{ decision }] = reins.entries('decision');
  const said = JSON.stringify(decision).match(
    /[\w./]+ is [\w ]+(?=, so there is no copy of it\. This cannot be undone)/,
  )?.[0];
  expect(said).toBe(warning);
  expect(decision.verdict === 'deny' || !warning).toBe(true);
});

test('past the size cap, what is left out is listed, and a restore leaves it alone', async () => {
  const { rootBytes } = LIMITS;
  LIMITS.rootBytes = 150;
  onTestFinished(() => void (LIMITS.rootBytes = rootBytes));
  const reins = await undoing({ files: { 'a.txt': 'a'.repeat(100), 'deep/b.txt': 'b'.repeat(100) } });
  const message = await reins.turn(bash('seq 99 > deep/results; echo x > a.txt; seq 99 >> deep/b.txt'));
  const { skipped } = await reins.checkpoints.status();
  expect(skipped.map((each) => `${reins.names([each])} ${each.reason}`).toSorted()).toEqual([
    'deep/b.txt limit',
    'deep/results limit',
  ]);
  const { done, refused } = await reins.restore(message);
  expect([reins.names(done), reins.names(refused)]).toEqual([['a.txt'], ['deep/b.txt', 'deep/results']]);
  expect(reins.text('deep/results')).toContain('99');
});

test('a snapshot that is cut off, and a restore, leave a submodule, the stash and every .git entry untouched', async () => {
  const files = Object.fromEntries(Array.from({ length: 300 }, (_, index) => [`many/${index}`, `${index}`]));
  const reins = await undoing({ files: { ...files, 'a.txt': 'a\n', 'sub/s.txt': 's\n' } });
  for (const args of [
    ['init', '-q'],
    ['add', '.'],
    ['commit', '-qm', 'Sub'],
  ])
    reins.git('-C', 'sub', ...args);
  reins.git('init', '-q');
  reins.git('submodule', '-q', 'add', './sub', 'sub');
  reins.git('submodule', '-q', 'absorbgitdirs');
  reins.commitAll();
  reins.put('a.txt', 'stashed\n');
  reins.git('stash', '-q');
  // A rename there and back would show in the change time.
  const entries = ['.git', 'sub/.git', ...Object.keys(treeOf(reins.path('.git'), '.git/'))];
  const times = () => entries.map((name) => `${name} ${fs.lstatSync(reins.path(name), { bigint: true }).ctimeNs}`);
  const before = times();

  const cut = openSnapshots(reins.host.home, [reins.root], 'cut');
  await cut.open(() => []);
  const scanning = cut.scan(() => undefined);
  setImmediate(() => cut.close());
  await expect(scanning).rejects.toThrow(/abort/i);
  await reins.restore(await reins.turn(bash('echo x > a.txt; rm -r sub/s.txt many')));
  expect(['a.txt', 'sub/s.txt', 'many/299'].map(reins.text)).toEqual(['a\n', 's\n', '299']);
  expect(times()).toEqual(before);
});
