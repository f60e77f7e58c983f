import { beforeAll, describe, expect, test, vi } from 'vitest';
import { REFUSAL } from './support/desk-model.js';
import { DEADLINE_MS, startCommand, startRedis } from './support/queue.js';
import { cli } from './support/ranges.js';
import { COMMANDS, killedAt, modelServer, oneRange } from './support/refused-work.js';
import { scratchFolder } from './support/scratch-folders.js';
import { done } from './support/scripted-model-roles.js';
import { eventsOf } from './support/three-desks.js';

vi.setConfig({ testTimeout: DEADLINE_MS });

let source;
beforeAll(async () => {
  source = await oneRange();
});

function workerFor(redis, { baseUrl }, env = {}) {
  const args = ['worker', '--queue', redis.url, '-j', '2', '--lease', '8', '--allow-url', baseUrl];
  return startCommand(scratchFolder(), args, env);
}

describe.each(Object.keys(COMMANDS))('%s sends nothing after a refusal', (name) => {
  const { args, stored } = COMMANDS[name];

  async function expectOneRefusal(workspace, server) {
    expect(server.requests).toHaveLength(1);
    expect(stored(workspace)).toMatchObject([{ declined: true, refusedBy: 'model' }]);
    for (const run of workspace.runs.all())
      expect((await eventsOf({ workspace }, run)).at(-1)).toMatchObject({ type: 'end', outcome: 'refusal' });
  }

  test('whose worker is killed before it replies', async () => {
    const workspace = source.copyTo();
    const server = await modelServer(() => REFUSAL);
    await using redis = await startRedis();
    await using doomed = workerFor(redis, server, killedAt('zlib', 'gzip', '"ending"'));
    await using command = startCommand(workspace.folder, [...args, ...server.args, '--queue', redis.url]);
    expect((await doomed.ended).status).toBeNull();
    await using _next = workerFor(redis, server);
    await command.ended;
    await cli(workspace.folder, [...args, ...server.args]);
    await expectOneRefusal(workspace, server);
  });

  test('that Redis loses while the command is dead', async () => {
    const workspace = source.copyTo();
    const server = await modelServer(() => first.kill().then(() => REFUSAL));
    await using redis = await startRedis();
    await using worker = workerFor(redis, server);
    const command = [...args, ...server.args, '--queue', redis.url];
    await using first = startCommand(workspace.folder, command);
    await worker.says(/: done/);
    await redis.kill();
    await redis.start({ forgetting: true });
    await cli(workspace.folder, command);
    await expectOneRefusal(workspace, server);
  });
});

test("a fault of one model's account stops its runs and leaves them pending, while another's go on", async () => {
  const workspace = source.copyTo();
  let isMended = false;
  const unpaid = () => server.requests.filter(({ body }) => body.model === 'unpaid');
  // The first run never gets an answer, so the command ends only if it withdraws that run.
  const server = await modelServer(({ body }) => {
    if (isMended || body.model !== 'unpaid') return done;
    return unpaid().length === 1 ? { connection: 'hang' } : { trouble: 'quota' };
  });
  await using redis = await startRedis();
  await using _worker = workerFor(redis, server);
  const models = ['--model', 'openai-compatible/unpaid', ...server.args];
  const command = [...COMMANDS.eval.args, ...models, '--rollouts', '4', '--queue', redis.url];

  const { status, stderr } = await cli(workspace.folder, command);
  expect([status, stderr]).toEqual([1, expect.stringContaining('The runs of openai-compatible/unpaid stay pending')]);
  expect(unpaid()).toHaveLength(2);
  expect([...workspace.runs.all()].map(({ settings }) => settings.model)).toEqual(Array(4).fill(server.args[1]));

  isMended = true;
  const again = await cli(workspace.folder, command);
  expect(again.status, again.stderr).toBe(0);
  expect([unpaid().length, workspace.runs.ids().length]).toEqual([6, 8]);
});
