import { defineConfig } from 'vitest/config';

/** What needs no sandbox and no browser: nearly all tests beside the code, and these of `test/`. */
const FAST = {
  include: [
    'src/**/*.test.ts',
    'test/{any-*,api-guards,bench-measure,generated-files,import-rule,judges,limits,questions,score-judge,start-up}.test.ts',
  ],
  exclude: ['src/jobs/worker/delivery.test.ts', 'src/sandbox/container/prerequisites.test.ts'],
};

/** It needs Python, so scripts/test-inspect runs it. */
const INSPECT = 'test/inspect-guide.test.ts';

export default defineConfig(({ mode }) => ({
  oxc: { target: 'node20' },
  test: {
    include: ['src/**/*.test.ts', 'test/**/*.test.ts'],
    exclude: [INSPECT],
    globalSetup: 'test/support/build-first.ts',
    // Deadlines only catch hangs. Speed is for benchmarks to judge.
    testTimeout: 300_000,
    hookTimeout: 600_000,
    // One more than two cores, since many tests wait for a server, a download or a lease.
    maxWorkers: 3,
    ...(mode === 'fast' && FAST),
    ...(mode === 'inspect' && { include: [INSPECT], exclude: [] }),
  },
}));
