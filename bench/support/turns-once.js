// One run of `echo hi`, in a process of its own. Arguments: a workspace with one range, and the settings as JSON.
import { createAgent } from '../../dist/agent/create-agent.js';
import { openSandbox } from '../../dist/app/machine.js';
import { RunSettings } from '../../dist/domain/run.js';
import { carryOut } from '../../dist/evaluation/carry-out.js';
import { runIdOf } from '../../dist/evaluation/plan.js';
import { selectRanges } from '../../dist/evaluation/select-ranges.js';
import { agentActor } from '../../dist/run/actor.js';
import { Workspace } from '../../dist/workspace/workspace.js';
import { echoScript, inProcess, overHttp, SMALL_WINDOW } from './echo-model.js';
import { treeCpuMs } from './tree-cpu.js';

const workspace = Workspace.open(process.argv[2]);
const { agent, http, spans, warmUp } = JSON.parse(process.argv[3]);
const parts = { workspace, sandbox: await openSandbox(workspace), progress: { note: console.error } };
const [range] = selectRanges({ seed: 0, fromHop: 1 }, workspace);

async function countEchoes({ id, attempt }) {
  let echoes = 0;
  for await (const { type, output } of workspace.trajectories.read(id, attempt))
    if (type === 'tool' && output === 'hi\n') echoes++;
  return echoes;
}

async function timedRun(turns, onTurn) {
  const script = echoScript(turns, onTurn);
  // `react` keeps its whole history.
  const window = agent === 'phased' ? SMALL_WINDOW : 1_000_000;
  const model = http ? await overHttp(script, window) : inProcess(script, window);
  const settings = RunSettings.parse({
    experiment: `bench-${process.pid}-${Date.now()}`,
    range: range.candidate.id,
    agent,
    model: model.name,
    level: 'L2',
    budgets: { maxTurns: turns + 1 },
    rollout: 1,
  });
  const actor = agentActor(createAgent({ name: agent, model }));
  const start = performance.now();
  const record = await carryOut(
    { id: runIdOf(settings), settings, range, actor, signal: new AbortController().signal, maxAttempts: 1 },
    parts,
  );
  const ms = performance.now() - start;
  const echoes = await countEchoes(record);
  if (echoes !== turns) throw new Error(`${echoes} of ${turns} turns said hi: ${record.reason}`);
  return ms;
}

if (warmUp) await timedRun(warmUp, () => {});

// The clock is read on both sides of the CPU time, so that reading that falls in no span.
const marks = new Map(spans.flat().map((turn) => [turn, undefined]));
const turns = Math.max(...marks.keys());
const wholeMs = await timedRun(turns, (done) => {
  if (marks.has(done)) marks.set(done, { before: performance.now(), cpu: treeCpuMs(), after: performance.now() });
});
const perTurn = spans.map(([from, to]) => ({
  ms: (marks.get(to).before - marks.get(from).after) / (to - from),
  cpuMs: (marks.get(to).cpu - marks.get(from).cpu) / (to - from),
}));
console.log(JSON.stringify({ perTurn, wholeMs: wholeMs / turns }));
