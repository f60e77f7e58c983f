import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Of the tests beside the code, these need the sandbox. */
const SANDBOXED = ['src/jobs/worker/delivery.test.ts', 'src/sandbox/container/prerequisites.test.ts'];
/** These replace a module, which would stay replaced for other files. */
const MOCKING = ['src/model/spending-cap.test.ts', 'src/workspace/file-stamp.test.ts'];
/** Of `test/`, these need no sandbox and no browser. */
const FAST =
  'test/{any-*,api-guards,bench-measure,generated-files,import-rule,judges,limits,questions,score-judge,start-up}.test.ts';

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

const SHARED = {
  oxc: { target: 'node20' },
  // Deadlines only catch hangs. Speed is for benchmarks to judge.
  test: { setupFiles: 'test/support/each-file.ts', testTimeout: 300_000, hookTimeout: 600_000 },
};
const project = (test) => ({ ...SHARED, test: { ...SHARED.test, ...test } });

/** Loading the code is most of what these cost, so they share processes. Each file of the others gets its own. */
const units = project({
  name: 'units',
  include: ['src/**/*.test.ts'],
  exclude: [...SANDBOXED, ...MOCKING],
  isolate: false,
});
const apart = (include, exclude = []) => project({ name: 'apart', include, exclude });

const PROJECTS = {
  test: [apart(['test/**/*.test.ts', ...SANDBOXED, ...MOCKING], [INSPECT]), units],
  fast: [apart([FAST, ...MOCKING]), units],
  inspect: [apart([INSPECT])],
};

export default defineConfig(({ mode }) => ({
  test: {
    projects: PROJECTS[mode],
    globalSetup: 'test/support/build-first.ts',
    // One more than two cores, since many tests wait for a server, a download or a lease.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
  },
}));
