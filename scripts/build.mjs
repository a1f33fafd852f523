// Writes dist/. With --dev, bundles keep their names and get source maps.
import { chmodSync, copyFileSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { rgPath } from '@vscode/ripgrep';
import { build } from 'esbuild';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const dev = process.argv.includes('--dev');
const common = { bundle: true, minify: !dev, sourcemap: dev, logLevel: 'warning', legalComments: 'linked' };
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
    bundler.onResolve({ filter: /^[@a-z]/ }, ({ path, kind, importer }) => {
      if (kind !== 'dynamic-import' || path.startsWith('node:') || importer.includes('node_modules')) return undefined;
      const name = path.replace('@', '').replaceAll('/', '-');
      lazyPackages[name] = path;
      return { path: `./lib/${name}.js`, external: true };
    });
  },
};

/** Each `NAME.process.ts` is a program that Reins starts, built as dist/NAME.js. */
const programs = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.process.ts'))
  .map((file) => [basename(file, '.process.ts'), join('src', file)]);

async function buildNode() {
  const shared = { ...node, outdir: 'dist', plugins: [splitLazyPackages] };
  await Promise.all([
    build({ ...shared, entryPoints: { cli: 'src/cli/main.ts' }, banner: { js: '#!/usr/bin/env node' } }),

    build({ ...shared, entryPoints: { extension: 'src/extension/editor/activate.ts' }, external: ['vscode'] }),
    build({ ...shared, entryPoints: Object.fromEntries(programs) }),
  ]);
  await build({ ...node, entryPoints: lazyPackages, outdir: 'dist/lib' });
  chmodSync('dist/cli.js', 0o755);
}

function buildWebview() {
  return build({
    ...common,
    entryPoints: ['src/webview/main.tsx'],
    outdir: 'dist/webview',
    format: 'esm',
    target: 'chrome120',
    splitting: true,
    jsx: 'automatic',
    loader: { '.ttf': 'file' },
    define: { 'process.env.NODE_ENV': JSON.stringify(dev ? 'development' : 'production') },
  });
}

function copyPrograms() {
  const folder = join('dist/vendor', `${process.platform}-${process.arch}`);
  mkdirSync(folder, { recursive: true });
  const copy = (from) => {
    copyFileSync(from, join(folder, basename(from)));
    chmodSync(join(folder, basename(from)), 0o755);
  };
  copy(rgPath);
  if (process.platform === 'linux')
    copy(`node_modules/@anthropic-ai/sandbox-runtime/vendor/seccomp/${process.arch}/apply-seccomp`);
}

rmSync('dist', { recursive: true, force: true });
copyPrograms();
await Promise.all([buildNode(), buildWebview()]);
