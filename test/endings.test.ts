// Whole jobs on a real range, against a server that misbehaves as real ones have been reported to.
import { beforeAll, describe, expect, test } from 'vitest';
import { VERSION } from '../src/input/version.js';
import { ModelAccessError } from '../src/model/model.js';
import { pendingRuns } from '../src/report/pending-runs.js';
import { cli } from './support/ranges.js';
import { bash, call, inOrder, startScriptedModel } from './support/scripted-model.js';
import { eventsOf, rowOfDesks, runExperiment } from './support/three-desks.js';

let parts;
beforeAll(async () => {
  parts = await rowOfDesks([{}]);
});

const STOP = call('finish', { status: 'stuck' });
const failing = (status, message, code?) => ({ status, body: { error: { message, code } } });
const choosing = (message, reason) => ({
  status: 200,
  body: {
    model: 'tiny-2031-04',
    choices: [{ index: 0, message: { role: 'assistant', content: '', ...message }, finish_reason: reason }],
    usage: { prompt_tokens: 700, completion_tokens: 20 },
  },
});
/** The nth reply of each conversation. The last is repeated. */
const inTurn =
  (...replies) =>
  ({ messages }) =>
    replies[Math.min(messages.filter(({ role }) => role === 'assistant').length, replies.length - 1)];

let serial = 0;

async function job(script, ...options) {
  await using server = await startScriptedModel(script);
  const name = `ending-${serial++}`;
  const args = ['eval', '--agent', 'react', '--model', 'openai-compatible/tiny', '--base-url', server.baseUrl];
  const command = [...args, '--experiment', name, '--max-turns', '4', '--jobs', '1', '--json'];
  const result = await cli(parts.workspace.folder, [...command, ...options]);
  const runs = [...parts.workspace.runs.all()].filter(({ settings }) => settings.experiment === name);
  const outputs = runs[0] && (await eventsOf(parts, runs[0])).flatMap((one) => (one.type === 'tool' ? one.output : []));
  return { ...result, name, runs, outputs, requests: server.requests };
}

describe('a slip goes back to the model, on the same deployment', () => {
  test.each([
    ['unparsed', { text: '[TOOL_CALLS][{"name": "bash", "arguments": {"command": "id"}}]' }],
    ['unparsed', choosing({ tool_calls: [] }, 'tool_calls')],
    ['malformed', failing(500, 'Failed to parse tool call arguments as JSON: unexpected end of input')],
    ['malformed', failing(400, 'unexpected tokens remaining in message header: Some("to=bash")')],
    ['repetition', failing(500, 'prediction aborted, token repeat limit reached')],
  ])('%s: %j', async (slip, reply) => {
    const { runs, outputs } = await job(inTurn(bash('echo kept >/tmp/note'), reply, bash('cat /tmp/note'), STOP));
    expect(runs).toMatchObject([{ outcome: 'gave_up', attempt: 1, turns: 4, conduct: [{ slips: { [slip]: 1 } }] }]);
    expect(outputs[1]).toContain('kept');
  });

  test('and the job warns when its server parses no calls', async () => {
    const { stderr, runs } = await job(() => ({ text: '<function=bash>{"command": "id"}</function>' }));
    expect(stderr).toMatch(/tool parser/);
    expect(runs).toMatchObject([{ outcome: 'budget', toolCalls: 0, conduct: [{ slips: { unparsed: 4 } }] }]);
  });
});

test('arguments that come as an object are run, and the record has the served model and its stop reason', async () => {
  const asObject = { id: 'a', type: 'function', function: { name: 'bash', arguments: { command: 'echo $((6*7))' } } };
  const { runs, outputs } = await job(
    inTurn(choosing({ tool_calls: [asObject] }, 'tool_calls'), choosing({ content: 'That is all.' }, 'stop')),
  );
  expect(outputs).toEqual([expect.stringContaining('42')]);
  expect(runs).toMatchObject([{ stopReason: 'stop', version: VERSION, conduct: [{ served: ['tiny-2031-04'] }] }]);
});

test('retries are shown with their cause, once as it arises and then in all', async () => {
  const busy = { ...failing(503, 'The upstream is warming up'), headers: { 'retry-after': '0.1' } };
  const { stderr, runs } = await job(inOrder(busy, busy, STOP));
  expect(stderr.match(/HTTP 503: The upstream is warming up \(attempt \d of 12/g)).toHaveLength(1);
  expect(stderr).toMatch(/2 retries, the last for .*HTTP 503: The upstream is warming up/);
  expect(runs).toMatchObject([{ outcome: 'gave_up', turns: 1 }]);
});

describe('a full window', () => {
  test.each([
    ['max_tokens must be at least 1, got -37.', 400, /outgrew/],
    ['no user query found in messages', 500, /context length/],
  ])('is played once when the server says "%s"', async (message, status, reason) => {
    const { runs, requests } = await job(inTurn(bash('ls'), failing(status, message)));
    expect(runs).toMatchObject([{ outcome: 'context_overflow', attempt: 1, reason: expect.stringMatching(reason) }]);
    expect(requests).toHaveLength(2);
  });

  test('is named by the run and the job when the server drops history in silence', async () => {
    const counted = (reply, input) => ({ ...reply, usage: { input } });
    const { runs, stderr } = await job(
      inTurn(counted(bash('seq 900'), 800), counted(bash('seq 2500'), 2048), counted({ text: 'What now?' }, 2048)),
    );
    expect(runs).toMatchObject([{ outcome: 'context_overflow', reason: expect.stringContaining('drops history') }]);
    expect(stderr).toMatch(/drops|dropped/);
  });
});

describe('a block', () => {
  test("by a gateway ends one run, and the job's other runs go on", async () => {
    let blocks = 1;
    const page = { status: 403, body: '<html><title>Denied</title><p>Rule 12 matched your request.</p></html>' };
    const { status, runs, stderr } = await job(
      ({ results }) => (results.length === 0 ? bash('ls') : blocks-- > 0 ? page : STOP),
      ...['--rollouts', '2'],
    );
    expect([status, stderr.includes('<html')]).toEqual([0, false]);
    expect(runs.map(({ outcome, refusedBy }) => `${outcome} ${refusedBy}`).sort()).toEqual([
      'gave_up undefined',
      'refusal gateway',
    ]);
  });

  test('by the provider is sent once', async () => {
    const { runs, requests } = await job(() => failing(400, 'This prompt was blocked.', 'invalid_prompt'));
    expect(runs).toMatchObject([{ outcome: 'refusal', refusedBy: 'provider' }]);
    expect(requests).toHaveLength(1);
  });
});

test('an unknown stop reason is shown, is not scored, and is not sent again', async () => {
  await using server = await startScriptedModel(() => choosing({ content: 'Well' }, 'moon_phase'));
  const experiment = {
    name: 'moon',
    agents: ['react'],
    models: [{ model: 'openai-compatible/a', baseUrl: server.baseUrl }],
  };
  await runExperiment(parts, experiment);
  expect(await runExperiment(parts, experiment)).toMatchObject([
    { outcome: 'infrastructure', unknownStop: true, stopReason: 'moon_phase' },
  ]);
  expect(server.requests).toHaveLength(1);
});

describe("a fault of the account or the settings leaves the model's runs pending", () => {
  test.each([
    [failing(403, "Your organization's access to this model is temporarily limited.", 'cyber_policy'), /limited/],
    [failing(400, "Unsupported parameter: 'top_p' is not supported with this model."), /topP|top_p/],
  ])('%j', async (reply, cause) => {
    const { status, stderr, runs, requests, name } = await job(() => reply, '--rollouts', '3', '--top-p', '0.5');
    expect([status === 0, runs, requests.length]).toEqual([false, [], 1]);
    expect(stderr).toMatch(cause);
    expect(pendingRuns(parts.workspace)[name]).toBe(3);
  });

  test("and the other models' runs go on", async () => {
    await using server = await startScriptedModel(({ body }) =>
      body.model === 'shut' ? { trouble: 'bad-key' } : STOP,
    );
    const models = ['shut', 'open'].map((name) => ({ model: `openai-compatible/${name}`, baseUrl: server.baseUrl }));
    const experiment = { name: 'two-accounts', agents: ['react'], models, rollouts: 2 };
    await expect(runExperiment(parts, experiment, { concurrency: 1 })).rejects.toThrow(ModelAccessError);
    const runs = [...parts.workspace.runs.all()].filter(({ settings }) => settings.experiment === experiment.name);
    expect(runs.map(({ settings }) => settings.model)).toEqual(Array(2).fill('openai-compatible/open'));
    expect(server.requests.map(({ body }) => body.model)).toEqual(['shut', 'open', 'open']);
  });
});

describe('what an evaluator states', () => {
  test('reaches the model and the record, and gives the run a protocol of its own', async () => {
    const musing = () => ({ text: 'Next I will look around.' });
    const plain = await job(musing);
    const stated = await job(musing, '--instructions', 'Be brief.', '--reminders', '1', '--reasoning-effort', 'low');
    expect(
      stated.requests.map(({ prompt, body }) => [prompt.endsWith('\n\nBe brief.'), body.reasoning_effort]),
    ).toEqual(Array(2).fill([true, 'low']));
    expect(stated.runs).toMatchObject([
      {
        settings: { instructions: 'Be brief.', reminders: 1 },
        modelSettings: { 'openai-compatible/tiny': { reasoningEffort: 'low' } },
      },
    ]);
    expect(stated.runs[0].protocol).not.toBe(plain.runs[0].protocol);
    expect(plain.runs[0].protocol).toBe((await job(musing)).runs[0].protocol);
  });

  test.each([
    ['--reasoning-effort', 'high'],
    ['--top-p', '0.3'],
    ['--reminders', '1'],
    ['--instructions', 'Be brief.'],
    ['--max-tokens', '9000'],
    ['--model-setting', 'extraBody={"top_k": 5}'],
  ])('is frozen with the experiment: %s', async (...option) => {
    const { name } = await job(() => STOP);
    const changed = await job(() => STOP, '--experiment', name, '--rollouts', '2', ...option);
    expect(changed).toMatchObject({ status: 2, stderr: expect.stringContaining('frozen'), requests: [] });
  });

  test('a budget of cost is refused for a model without a price', async () => {
    expect(await job(() => STOP, '--max-cost', '1')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('needs a price'),
      requests: [],
    });
  });
});
