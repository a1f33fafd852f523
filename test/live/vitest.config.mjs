import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: { include: ['test/live/*.live.mjs'], testTimeout: 60 * 60_000, reporters: ['verbose'] },
});
