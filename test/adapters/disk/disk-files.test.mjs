import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { buildSync } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { diskFiles } from '../../../src/extension/adapters/disk/disk-files.ts';
import { scratch } from '../../support/scratch.mjs';

const replace = async (path, text) => diskFiles.write(path, text, await diskFiles.read(path));

test('keeps the mode and every name of a file, and leaves nothing beside it', async () => {
  const { root, path, text } = scratch({ script: 'a', shared: 'a long text' });
  fs.chmodSync(path('script'), 0o2777);
  fs.linkSync(path('shared'), path('other'));
  await replace(path('script'), 'b');
  await replace(path('shared'), 'short');
  expect(fs.statSync(path('script')).mode & 0o7777).toBe(0o2777);
  expect(text('other')).toBe('short');
  await replace(path('shared'), 'a longer text again');
  expect(text('other')).toBe('a longer text again');
  expect(fs.readdirSync(root).toSorted()).toEqual(['other', 'script', 'shared']);
});

test('a write that runs out of room fails and loses nothing', () => {
  const { root, outside, path, text } = scratch({ plain: 'old', linked: 'old' });
  fs.linkSync(path('linked'), path('other'));
  const bundle = `${outside}/replace.cjs`;
  buildSync({
    entryPoints: ['src/extension/adapters/disk/replace-file.ts'],
    bundle: true,
    platform: 'node',
    outfile: bundle,
  });
  const script = `for (const name of ['plain', 'linked', 'new'])
    try { require(${JSON.stringify(bundle)}).replaceFile(name, Buffer.alloc(50000, 'x')) } catch ({ code }) { console.log(code) }`;
  // A size limit cuts a write short in the same way as a full disk.
  const printed = execFileSync('sh', ['-c', 'ulimit -f 8; exec "$0" -e "$1"', process.execPath, script], { cwd: root });
  expect(String(printed)).toBe('EFBIG\n'.repeat(3));
  expect(['plain', 'linked'].map(text)).toEqual(['old', 'old']);
  expect(fs.readdirSync(root).toSorted()).toEqual(['linked', 'other', 'plain']);
});

test('does not write through a link that appeared after the path was judged', async () => {
  const { path, outside } = scratch();
  fs.symlinkSync(outside, path('folder'));
  await expect(diskFiles.write(path('folder/a'), 'a', null)).rejects.toThrow(/through a link/);
  expect(fs.readdirSync(outside)).toEqual([]);
});

test('refuses the names that Windows reserves, on Windows', async () => {
  const { path } = scratch();
  const check = (name) => diskFiles.check(path(name), '', null);
  await check('nul');
  const platform = Object.getOwnPropertyDescriptor(process, 'platform');
  onTestFinished(() => void Object.defineProperty(process, 'platform', platform));
  Object.defineProperty(process, 'platform', { value: 'win32' });
  for (const name of ['nul', 'NUL.txt', 'aux/a.js', 'com1', 'a.js:stream', 'name.'])
    await expect(check(name)).rejects.toThrow(/Windows/);
  for (const name of ['null.js', 'console/a.js']) await check(name);
});
