import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    // Generous, because many tests start processes; no test asserts on time.
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
});
