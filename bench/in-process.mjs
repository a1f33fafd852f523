// Reins in this process, with an object as its model, so that figures hold none of the time for sending.
import { createRequire } from 'node:module';
import { join, resolve } from 'node:path';
import { buildSync } from 'esbuild';

const repository = resolve(import.meta.dirname, '..');
export const dist = join(repository, 'dist');

/** Builds the sources into `folder`. Returns their exports, and in `bundle` their file. */
export function loadReins(folder) {
  const bundle = join(folder, 'reins.cjs');
  buildSync({
    stdin: {
      resolveDir: join(repository, 'src/extension'),
      contents: `export * from './compose'; export { historyOf } from './compose/endurance';
        export * from './adapters/disk/disk-files'; export * from './adapters/store/project';`,
    },
    outfile: bundle,
    bundle: true,
    platform: 'node',
    mainFields: ['module', 'main'],
    loader: { '.md': 'text' },
    logLevel: 'error',
    external: ['@anthropic-ai/*', '*.lazy'],
  });
  return { ...createRequire(import.meta.url)(bundle), bundle };
}

/** It uses nothing from outside itself, so that it can be run from its text in a fresh process. */
export function hostFor({ diskFiles }, { root, userHome, mode, ...more }, stream) {
  const traits = {
    id: 'claude-opus-5-6',
    contextWindow: 1e9,
    maxTokens: 64_000,
    maxTokensCeiling: 64_000,
    efforts: [],
  };
  return {
    roots: [root],
    home: `${userHome}/.reins`,
    userHome,
    model: { traits: async () => traits, smallModel: (model) => model, stream },
    files: diskFiles,
    defaults: { model: traits.id, mode },
    attended: false,
    trusted: () => true,
    rules: { allow: ['Bash'], deny: [] },
    credentials: () => [],
    environment: async () => ({ PATH: process.env.PATH }),
    caps: { usd: 1e9 },
    ...more,
  };
}

let calls = 0;

/** A reply that makes these calls, each as [name, input], or without any says `text`. */
export function replyWith(made, text = 'Done.') {
  const blocks = made.map(([name, input]) => ({ type: 'tool_use', id: `call_${++calls}`, name, input }));
  return {
    model: 'claude-opus-5-6',
    content: blocks.length ? blocks : [{ type: 'text', text }],
    stop: blocks.length ? 'tool_use' : 'end_turn',
    usage: { input_tokens: 1000, output_tokens: 50 },
  };
}
