import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { bundlesIn } from '../../scripts/lib/bundles.mjs';
import { installExtension } from '../../scripts/lib/code-server.mjs';
import { scratchFolder } from '../../scripts/lib/example.mjs';
import { root } from '../../scripts/lib/run.mjs';
import { packageExtension, vsixFile } from '../../scripts/lib/vsix.mjs';
import { API_KEY } from '../support/api-server.mjs';

const home = scratchFolder();
const env = { PATH: process.env.PATH, HOME: home, EXTENSIONS_GALLERY: '{}' };
const manifest = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));
const installed = path.join(home, 'extensions', `reins.reins-${manifest.version}`);

const filesIn = (folder) =>
  fs.readdirSync(folder, { recursive: true }).filter((file) => fs.statSync(path.join(folder, file)).isFile());
const installedFiles = (pattern) =>
  filesIn(installed)
    .filter((file) => pattern.test(file))
    .map((file) => path.join(installed, file));
/** Bundles that Reins starts as processes. Loading one would run it. */
const PROGRAMS = bundlesIn('src').flatMap((bundle) => (bundle.in.endsWith('.process.ts') ? `${bundle.out}.js` : []));

beforeAll(() => installExtension({ profile: home, vsix: vsixFile, env }));
afterAll(() => fs.rmSync(home, { recursive: true, force: true }));

test('it holds every built file but the CLI', () => {
  const ofCli = bundlesIn('src/cli').map(({ out }) => `${out}.js`);
  const built = filesIn(path.join(root, 'dist')).filter((file) => !/^cli[.-]/.test(file) && !ofCli.includes(file));
  expect(filesIn(path.join(installed, 'dist')).sort()).toEqual(built.sort());
});

test('it holds no sources, maps or test server', () => {
  const allowed = /^(dist\/|media\/|(package\.json|readme\.md|changelog\.md|license\.txt|\.vsixmanifest)$)/i;
  expect(filesIn(installed).filter((file) => !allowed.test(file) || /\.(map|tsx?|mjs)$/.test(file))).toEqual([]);
  expect(installedFiles(/\.js$/).filter((file) => fs.readFileSync(file).includes(API_KEY))).toEqual([]);
});

test('every Node bundle loads, with no node_modules in reach', () => {
  const libraries = installedFiles(/^dist\/(lib\/)?[^/]+\.js$/).filter(
    (file) => !PROGRAMS.includes(path.basename(file)),
  );
  expect(libraries).not.toEqual([]);
  // Only the editor can supply its module. test/editor activates the extension for real.
  const script = `
    const Module = require('node:module');
    const anything = new Proxy(function () {}, { get: (_, name) => (name === Symbol.toPrimitive ? () => 0 : anything) });
    const load = Module._load;
    Module._load = (name, ...rest) => (name === 'vscode' ? anything : load(name, ...rest));
    const [extension] = process.argv.slice(1).map(require);
    console.log(typeof extension.activate);`;
  const args = ['-e', script, path.join(installed, manifest.main), ...libraries];
  expect(execFileSync(process.execPath, args, { cwd: home, env, encoding: 'utf8' })).toBe('function\n');
});

test("every import in the webview's bundles is in the package", async () => {
  const entryPoints = installedFiles(/^dist\/webview\/[a-z]+\.js$/); // the names of other files hold a hash
  const options = { bundle: true, write: false, metafile: true, format: 'esm', outdir: home, logLevel: 'silent' };
  const { metafile } = await build({ entryPoints, ...options });
  expect(Object.keys(metafile.inputs)).toHaveLength(installedFiles(/^dist\/webview\/.*\.js$/).length);
});

test('the vendored programs can be run', () => {
  const programs = installedFiles(/^dist\/vendor\//);
  for (const program of programs) fs.accessSync(program, fs.constants.X_OK);
  const ripgrep = programs.find((program) => path.basename(program) === 'rg');
  expect(execFileSync(ripgrep, ['--version'], { encoding: 'utf8' })).toMatch(/^ripgrep \d/);
});

test('the notices cover the programs and the bundled packages', () => {
  const notices = fs.readFileSync(path.join(installed, 'dist/NOTICES.txt'), 'utf8');
  const [ripgrep] = installedFiles(/^dist\/vendor\/.*\/rg$/);
  const [version] = /^ripgrep \S+/.exec(execFileSync(ripgrep, ['--version'], { encoding: 'utf8' }));
  for (const name of [version, 'PCRE2', 'apply-seccomp', '@anthropic-ai/sandbox-runtime', 'react-dom'])
    expect(notices).toContain(`\n${name} `);
});

test('its page has a picture, and no link that only works in a checkout', () => {
  const pages = installedFiles(/^(readme|changelog)\.md$/i).map((file) => fs.readFileSync(file, 'utf8'));
  expect(pages).toHaveLength(2);
  expect(pages.join().match(/\]\((?!https:|data:|#)[^)]*\)/g)).toBeNull();
  expect(/!\[[^\]]+\]\((https:|data:image\/png)/.test(pages.join())).toBe(true);
});

test('it is under 10 MB', () => {
  expect(fs.statSync(vsixFile).size).toBeLessThan(10e6);
});

test("made in GitHub Actions for another platform, it has that one's programs and links to the commit", async () => {
  const [profile, file] = ['other', 'other.vsix'].map((name) => path.join(home, name));
  const actions = { GITHUB_SERVER_URL: 'https://example.com', GITHUB_REPOSITORY: 'some/where', GITHUB_SHA: 'abc' };
  await packageExtension({ platform: 'win32-arm64', file, env: actions });
  await installExtension({ profile, vsix: file, env });

  const other = path.join(profile, path.relative(home, installed));
  expect(filesIn(path.join(other, 'dist/vendor'))).toEqual(['win32-arm64/rg.exe']);
  expect(fs.readFileSync(path.join(other, 'dist/vendor/win32-arm64/rg.exe'), 'latin1').slice(0, 2)).toBe('MZ');
  const page = fs.readFileSync(path.join(other, 'readme.md'), 'utf8');
  expect(page).toContain('(https://example.com/some/where/raw/abc/docs/images/review.png)');
  expect(page).toContain('(https://example.com/some/where/blob/abc/docs/chat.md)');
});
