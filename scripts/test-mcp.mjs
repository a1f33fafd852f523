// Runs the client scenarios of the MCP conformance suite, which needs Node 22. Arguments go to the suite.
import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';

const SUITE = '@modelcontextprotocol/conformance@0.1.16';
const CLIENT = '.cache/conformance/client.cjs';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
await build({
  entryPoints: ['test/conformance/client.mjs'],
  outfile: CLIENT,
  bundle: true,
  platform: 'node',
  loader: { '.md': 'text' },
  define: { 'import.meta.url': 'importMetaUrl', 'import.meta.dirname': '__dirname' },
  inject: ['scripts/import-meta-url.mjs'],
});
const chosen = process.argv.length > 2 ? process.argv.slice(2) : ['--suite', 'core'];
const { status } = spawnSync('npx', ['-y', SUITE, 'client', '--command', `node ${CLIENT}`, ...chosen], {
  stdio: 'inherit',
});
process.exitCode = status ?? 1;
