// Reins as built in this checkout, with its defaults: sandbox, undo and log on.
import { join } from 'node:path';
import { readManifest } from '../../../scripts/lib/dependencies.mjs';
import { root } from '../../../scripts/lib/run.mjs';
import { claude, headlessFlags } from './claude.mjs';

export const reins = {
  title: 'Reins',
  own: { files: join(root, 'dist'), version: readManifest(root).version },
  launch: ({ baseUrl, apiKey, prompt, model }) => ({
    command: process.execPath,
    args: [join(root, 'dist/cli.js'), ...headlessFlags({ prompt, model })],
    env: { ANTHROPIC_BASE_URL: baseUrl, ANTHROPIC_API_KEY: apiKey },
  }),
  calls: { ...claude.calls, search: ({ pattern, path }) => ({ name: 'Grep', input: { pattern, path } }) },
};
