import { readdirSync, readFileSync } from 'node:fs';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const ALL = ['src', 'test'].flatMap((folder) =>
  readdirSync(folder, { recursive: true }).flatMap((path) => (path.endsWith('.test.ts') ? `${folder}/${path}` : [])),
);

/** It needs Python, so scripts/test-inspect runs it. */
const INSPECT = 'test/inspect-guide.test.ts';

/** What needs no sandbox and no browser: nearly all tests beside the code, and these of `test/`. */
const FAST = [
  /^src\/(?!jobs\/worker\/delivery\.|sandbox\/container\/prerequisites\.)/,
  /^test\/(any-.*|api-guards|bench-measure|generated-files|import-rule|judges|limits|questions|score-judge|start-up)\./,
];

const CHOSEN = {
  test: (file) => file !== INSPECT,
  fast: (file) => FAST.some((pattern) => pattern.test(file)),
  inspect: (file) => file === INSPECT,
};

/**
 * Loading the code takes seconds, so files share processes. One gets its own if it changes a module, the clock or the
 * environment, or if it tests the sandbox, and so looks at what its process has left behind.
 */
const needsOwnProcess = (file) =>
  /^test\/(conformance\/|differential\/|sandbox-|vm)/.test(file) ||
  /\bvi\s*\.(mock|spyOn|stubEnv|useFakeTimers)\b/.test(readFileSync(file, 'utf8'));

/** Short files that take minutes. Vitest starts the longest text first, which would leave these to run alone at the end. */
const SLOW =
  /\/(vm|vm-command-line|ordinary-user|manual|stock-daemons|differential|guides|papers|planted-faults)\.test\.ts$/;

/** Each project's files stay together, since a process is kept only if the next file can share it. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort(
      (a, b) => a.project.name.localeCompare(b.project.name) || SLOW.test(b.moduleId) - SLOW.test(a.moduleId),
    );
  }
}

const project = (name, isolate, files) => ({
  oxc: { target: 'node20' },
  test: {
    ...{ name, isolate, include: files.filter((file) => needsOwnProcess(file) === isolate) },
    setupFiles: 'test/support/each-file.ts',
    // Deadlines only catch hangs. Speed is for benchmarks to judge.
    testTimeout: 300_000,
    hookTimeout: 600_000,
  },
});

export default defineConfig(({ mode }) => {
  const files = ALL.filter(CHOSEN[mode] ?? CHOSEN.test);
  return {
    test: {
      projects: [project('apart', true, files), project('shared', false, files)],
      globalSetup: 'test/support/build-first.ts',
      // One more than two cores, since many tests wait for a server, a download or a lease.
      maxWorkers: 3,
      sequence: { sequencer: SlowFirst },
    },
  };
});
