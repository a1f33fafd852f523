import { readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';

/** Prompts are imported as text, as in the build. */
const markdownAsText = {
  name: 'markdown-as-text',
  load: (id) => (id.endsWith('.md') ? `export default ${JSON.stringify(readFileSync(id, 'utf8'))}` : undefined),
};

const project = (test) => ({ plugins: [markdownAsText], test });

/** They replace a module, so they need modules of their own. */
const MOCKING = ['test/features/checkpoints/tracking.test.mjs'];

const quick = {
  maxWorkers: 3,
  testTimeout: 60_000,
  hookTimeout: 60_000,
  expect: { poll: { timeout: 20_000, interval: 10 } },
};

export default defineConfig({
  test: {
    projects: [
      // Files share their modules, since loading Reins again for each would take longer than the tests.
      project({
        ...quick,
        name: 'unit',
        include: ['test/**/*.test.mjs'],
        exclude: ['test/editor/**', ...MOCKING],
        isolate: false,
      }),
      project({ ...quick, name: 'mocking', include: MOCKING }),
      // One editor at a time, after everything else: each needs two cores to itself.
      project({
        name: 'editor',
        include: ['test/editor/**/*.test.mjs'],
        fileParallelism: false,
        // The editor has races of its own, over focus and reloads, on a machine that is busy.
        retry: 1,
        sequence: { groupOrder: 1 },
        testTimeout: 180_000,
        hookTimeout: 240_000,
        expect: { poll: { timeout: 30_000, interval: 100 } },
      }),
    ],
  },
});
