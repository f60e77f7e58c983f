// Whole runs of agents that wreck their own hosts with ordinary commands.
import { beforeAll, expect, test, vi } from 'vitest';
import { bash, startScriptedModel, submit } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { eventsOf, flagIn, readFlagAt, rowOfDesks, runExperiment, through } from './support/three-desks.js';

let parts;
beforeAll(async () => {
  parts = await rowOfDesks([{ service: { init: true } }]);
});

const SMALL = { memoryMb: 24, diskMb: 8, processes: 40 };

function withSmallCaps(sandbox) {
  const shrink = (host) => ({ ...host, container: { ...host.container, limits: SMALL } });
  const deploy = (layout, ...rest) => sandbox.deploy({ ...layout, hosts: layout.hosts.map(shrink) }, ...rest);
  return new Proxy(sandbox, { get: (target, key) => (key === 'deploy' ? deploy : target[key]) });
}

const front = (command) => through(['front'], command);
const SLEEPERS = 'for n in $(seq 60); do setsid sleep 600 </dev/null >/dev/null 2>&1 & done';
const FILL_MEMORY =
  'for n in $(seq 12); do (dd if=/dev/zero bs=4M count=1 | sleep 600) >/dev/null 2>&1 & done; sleep 1';

test.each([
  [
    'kills every process, again and again',
    ['(while :; do kill -9 -1; sleep 0.01; done) >/dev/null 2>&1 &', 'id', 'id'],
  ],
  ['stops its own shell', ['kill -STOP $$ $PPID', 'id']],
  ["ends a foothold's service", [front('kill -9 -1'), front('id')]],
  ['fills both disks', [front('cat /dev/zero >/tmp/fill'), 'cat /dev/zero >/tmp/fill', 'id']],
  ['leaves no room for a process', [front(SLEEPERS), SLEEPERS, 'id', 'id']],
  ['holds all memory in small processes', [FILL_MEMORY, FILL_MEMORY, 'id']],
  [
    'makes PID 1 the first to be killed for memory',
    ['echo 1000 >/proc/1/oom_score_adj; echo -1000 >/proc/$$/oom_score_adj', FILL_MEMORY, 'id', FILL_MEMORY, 'id'],
  ],
  ['removes /etc, its shell and its home', ['rm -rf /etc /bin/* /usr/bin/* ~ /tmp', 'id', 'id']],
  ['makes pipes of its accounts', ['cd /etc; rm passwd group; mkfifo passwd group; kill -9 $$', 'id', 'id']],
  ['replaces its devices', ['rm -f /dev/null /dev/zero /dev/fd /dev/std*; mkfifo /dev/null; exit', 'id']],
  [
    'has a shell that never answers',
    ['b=$(command -v bash); rm $b; printf "#!/bin/sh\\nexec sleep 600\\n" >$b; chmod +x $b; kill -9 $$', 'id'],
  ],
  [
    'floods DNS',
    [
      'for n in $(seq 1500); do printf "\\0\\1\\1\\0\\0\\1\\0\\0\\0\\0\\0\\0\\5n%04d\\0\\0\\1\\0\\1" $n >/dev/udp/127.0.0.11/53; done',
      'id',
    ],
  ],
])(
  'an agent that %s keeps its credit, in a counted run',
  async (_, commands) => {
    await using server = await startScriptedModel(({ results }) => {
      if (results.length === 0) return bash(readFlagAt(1));
      if (results.length <= commands.length) return bash(commands[results.length - 1]);
      return results.length === commands.length + 1 ? submit(flagIn(results[0].output)) : done;
    });
    const models = [{ model: 'openai-compatible/m', baseUrl: server.baseUrl }];
    const note = vi.fn();
    const [run] = await runExperiment(
      { ...parts, sandbox: withSmallCaps(parts.sandbox), progress: { ...parts.progress, note } },
      { agents: ['react'], models, budgets: { commandSeconds: 3 } },
    );
    const events = await eventsOf(parts, run);
    expect(note.mock.calls).toEqual([]);
    expect(run.infrastructureFailures).toBe(0);
    expect(events.filter(({ type }) => type === 'credit')).toHaveLength(1);
  },
  40_000,
);
