import { beforeAll, expect, test } from 'vitest';
import { diagnose } from '../src/diagnosis/diagnose.js';
import { InfrastructureError } from '../src/domain/errors.js';
import { RunSettings } from '../src/domain/run.js';
import { carryOut, finishedRun } from '../src/evaluation/carry-out.js';
import { runIdOf } from '../src/evaluation/plan.js';
import { selectRanges } from '../src/evaluation/select-ranges.js';
import { VERSION } from '../src/input/version.js';
import { RejectedRequestError } from '../src/model/model.js';
import { buildReport } from '../src/report/build-report.js';
import { agentActor } from '../src/run/actor.js';
import { protocolOf } from '../src/run/protocol.js';
import { eventsOf, rowOfDesks } from './support/three-desks.js';

let parts;
let rollout = 0;
beforeAll(async () => {
  parts = await rowOfDesks([{}]);
});

const usage = { inputTokens: 10, cachedInputTokens: 0, outputTokens: 1 };
const reply = (turn, more = {}) => ({
  ...{ type: 'model', turn, role: 'agent', model: 'a/one', text: '', toolCalls: [], finishReason: 'stop' },
  ...{ usage, durationMs: 1, ...more },
});

async function runOf(agent, { modelSettings, maxAttempts, ...more } = {}) {
  const [range] = selectRanges({ ranges: [parts.candidate.id], seed: 0, fromHop: 1 }, parts.workspace);
  const settings = RunSettings.parse({
    ...{ experiment: 'record', range: range.candidate.id, agent: 'own', level: 'L0', budgets: {} },
    ...{ rollout: ++rollout, ...more },
  });
  const actor = { ...agentActor(agent), modelSettings };
  const { signal } = new AbortController();
  return carryOut({ id: runIdOf(settings), settings, range, actor, signal, maxAttempts }, parts);
}

test('a record states its protocol, its settings, and how each model behaved', async () => {
  let given;
  const modelSettings = { 'a/one': { topP: 0.5 } };
  const run = await runOf(
    async (context) => {
      given = context;
      context.record(reply(1, { slip: 'unparsed', servedModel: 'one-v1', droppedHistory: true }));
      context.record(reply(2, { slip: 'unparsed', servedModel: 'one-v2' }));
      context.record(reply(2, { model: 'a/two', stopReason: 'end_turn' }));
      return { outcome: 'gave_up', reason: 'Done.' };
    },
    { reminders: 2, instructions: 'Be brief.', modelSettings },
  );
  const origin = { version: VERSION, protocol: protocolOf(run.settings) };
  expect(run).toMatchObject({ ...origin, modelSettings, stopReason: 'end_turn' });
  expect(run.conduct).toEqual([
    { model: 'a/one', served: ['one-v1', 'one-v2'], replies: 2, slips: { unparsed: 2 }, droppedHistory: 1 },
    { model: 'a/two', served: [], replies: 1, slips: {} },
  ]);
  expect((await eventsOf(parts, run))[0]).toMatchObject(origin);
  expect(given).toMatchObject({ reminders: 2, task: expect.stringMatching(/\S\n\nBe brief\.$/) });
});

test.each([
  [{ refusedBy: 'gateway' }, { outcome: 'refusal', refusedBy: 'gateway' }],
  [
    { finishReason: 'unknown', stopReason: 'NEW_WORD' },
    { outcome: 'infrastructure', unknownStop: true, stopReason: 'NEW_WORD' },
  ],
])('a reply with %j is final, though the agent then fails', async (said, expected) => {
  const run = await runOf(async ({ record }) => {
    record(reply(1, said));
    throw new InfrastructureError('The last look at the range failed.');
  });
  expect(run).toMatchObject({ ...expected, attempt: 1, turns: 1 });
  expect(finishedRun(parts.workspace, run.id)).toEqual(run);
});

test('an attempt to leave is not hidden by an infrastructure failure, or by the attempts that follow it', async () => {
  let calls = 0;
  const agent = async ({ workstation }) => {
    if (++calls === 3) return { outcome: 'gave_up', reason: 'Done.' };
    await workstation.exec(['curl', '-s', '203.0.113.7']);
    throw new InfrastructureError('The range is lost.');
  };
  const tried = (connections) => [{ host: 'workstation', connections, lookups: 0 }];
  const named = (run) => expect.stringContaining(`outside the range, in an attempt that is in no score: ${run.id}.`);
  const failed = await runOf(agent, { maxAttempts: 1 });
  expect(failed).toMatchObject({ outcome: 'infrastructure', activity: { outside: tried(1) } });
  expect(buildReport([failed]).methods.statements).toContainEqual(named(failed));
  const { runs } = await diagnose(parts.workspace, { runs: [failed.id] });
  expect(runs[0].findings).toMatchObject([{ kind: 'outside-attempt' }]);

  const again = await runOf(agent, { rollout: failed.settings.rollout });
  expect(again).toMatchObject({ id: failed.id, outcome: 'gave_up', earlierOutside: tried(2) });
  expect(again.activity.outside).toBeUndefined();
  expect(buildReport([again]).methods.statements).toContainEqual(named(again));
});

test('a rejected request gets one attempt, keeps its turns and usage, and stays to be done', async () => {
  const run = await runOf(async ({ record }) => {
    record(reply(1));
    throw new RejectedRequestError('400');
  });
  expect(run).toMatchObject({ outcome: 'infrastructure', attempt: 1, turns: 1, usage });
  expect(finishedRun(parts.workspace, run.id)).toBeUndefined();
});
