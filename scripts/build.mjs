// Writes dist/. With --dev, bundles keep their names and get source maps.
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import { bundlesIn } from './lib/bundles.mjs';
import { writeCodeCache } from './lib/code-cache.mjs';
import { noticesFor } from './lib/notices.mjs';
import { copyPrograms, THIS_PLATFORM } from './lib/platforms.mjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const dev = process.argv.includes('--dev');
const common = {
  bundle: true,
  minify: !dev,
  sourcemap: dev,
  logLevel: 'warning',
  legalComments: 'none',
  metafile: true,
};
const node = {
  ...common,
  platform: 'node',
  target: 'node20',
  format: 'cjs',
  loader: { '.md': 'text' },
  supported: { 'dynamic-import': false },
  // Some packages are written as ES modules and ask where they are.
  define: { 'import.meta.url': 'importMetaUrl' },
  inject: ['scripts/import-meta-url.mjs'],
};

/** `import('package')` gets a bundle of its own in dist/lib, so that start-up does not even parse it. */
const lazyPackages = {};
const splitLazyPackages = {
  name: 'split-lazy-packages',
  setup(bundler) {
    bundler.onResolve({ filter: /\.lazy$/ }, ({ path }) => ({
      path: `./${basename(path, '.lazy')}.js`,
      external: true,
    }));
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind, importer }) => {
      if (kind !== 'dynamic-import' || path.startsWith('node:') || importer.includes('node_modules')) return undefined;
      const name = path.replace('@', '').replaceAll('/', '-');
      lazyPackages[name] = path;
      return { path: `./lib/${name}.js`, external: true };
    });
  },
};

async function buildNode() {
  const shared = { ...node, outdir: 'dist', plugins: [splitLazyPackages] };
  const results = await Promise.all([
    build({ ...shared, entryPoints: { cli: 'src/cli/start.ts' }, banner: { js: '#!/usr/bin/env node' } }),
    build({
      ...shared,
      entryPoints: { 'cli-main': 'src/cli/main.ts' },
      inject: [...node.inject, 'src/extension/adapters/network/light-globals.ts'],
      banner: { js: '(function (require, __filename, __dirname) {' },
      footer: { js: '})' },
    }),
    build({
      ...shared,
      entryPoints: { extension: 'src/extension/editor/activate.ts', window: 'src/extension/editor/window.ts' },
      external: ['vscode', './window.js'],
    }),
    build({ ...shared, entryPoints: bundlesIn('src'), external: ['vscode'] }),
  ]);
  results.push(await build({ ...node, entryPoints: lazyPackages, outdir: 'dist/lib' }));
  chmodSync('dist/cli.js', 0o755);
  return results;
}

/** Each `main.tsx` is a page, named after its folder. Pages are built apart, so the chat loads nothing for another's sake. */
const pages = readdirSync('src/webview', { recursive: true })
  .filter((file) => basename(file) === 'main.tsx')
  .map((file) => ({ out: dirname(file) === '.' ? 'main' : dirname(file), in: join('src/webview', file) }));

function buildPage(page) {
  return build({
    ...common,
    entryPoints: [page],
    outdir: 'dist/webview',
    format: 'esm',
    target: 'chrome120',
    splitting: true,
    jsx: 'automatic',
    loader: { '.ttf': 'file' },
    define: { 'process.env.NODE_ENV': JSON.stringify(dev ? 'development' : 'production') },
  });
}

rmSync('dist', { recursive: true, force: true });
await copyPrograms(THIS_PLATFORM, 'dist');
const built = await Promise.all([buildNode(), ...pages.map(buildPage)]);
writeFileSync('dist/NOTICES.txt', noticesFor(built.flat()));
await writeCodeCache('dist/cli-main.js');
