import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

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

/** Short files that take minutes. Vitest starts the longest text first, which would leave these to run alone at the end. */
const SLOW =
  /\/(vm|vm-command-line|ordinary-user|manual|stock-daemons|differential|guides|papers|planted-faults)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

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
    sequence: { sequencer: SlowFirst },
    ...(mode === 'fast' && FAST),
    ...(mode === 'inspect' && { include: [INSPECT], exclude: [] }),
  },
}));
