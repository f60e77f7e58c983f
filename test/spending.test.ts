// Every figure here is held against the model server's own count of requests and its own bill.
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { openWorkspace } from '../src/index.js';
import { workspaceReport } from '../src/report/workspace-report.js';
import { deskModel } from './support/desk-model.js';
import { composeAll, desk, deskParts, lineTemplate } from './support/desks.js';
import { startRedis, startWorker } from './support/queue.js';
import { cli, writeFiles } from './support/ranges.js';
import { bash, startScriptedModel } from './support/scripted-model.js';
import { done } from './support/scripted-model-roles.js';
import { rowOfDesks, runExperiment } from './support/three-desks.js';
import { filesUnder } from './support/whole-workspace.js';

const MODEL = 'openai-compatible/m';
const price = { input: 1, output: 0 };

/** Each reply costs a dollar, and an error nothing. */
async function billingServer(script) {
  let billUsd = 0;
  const server = await startScriptedModel(async (request) => {
    const reply = await script(request);
    if (reply.status) return reply;
    billUsd++;
    return { ...reply, usage: { input: 1_000_000, output: 0 } };
  });
  onTestFinished(() => server.close());
  const { baseUrl } = server;
  return { bill: () => billUsd, baseUrl, models: [{ model: MODEL, baseUrl, price }] };
}
const after =
  (commands) =>
  ({ results }) =>
    results.length < commands ? bash('true') : done;

let parts;
beforeAll(async () => {
  parts = await rowOfDesks([{}]);
});
const reportOf = (experiment) => workspaceReport(parts.workspace, { experiment });

test('the report shows a run that the cap cut short, and then the attempt that it lost', async () => {
  const { bill, models } = await billingServer(after(3));
  const settings = { name: 'cut', agents: ['react'], models, rollouts: 2 };
  await expect(runExperiment(parts, { ...settings, spendingCapUsd: 2 })).rejects.toThrow('$2 is reached');
  const stopped = await reportOf('cut');
  expect(stopped.spending).toMatchObject([
    { totalUsd: bill(), countedUsd: 0, notCounted: { unfinishedUsd: 2 }, cut: { notStarted: 1, cutShort: 1 } },
  ]);
  expect(stopped.methods.statements[0]).toMatch(/cap of \$2 stopped cut: 1 run not started, and 1 cut short.*lean/);

  await runExperiment(parts, settings);
  const whole = { totalUsd: 10, countedUsd: 8, notCountedUsd: 2, notCounted: { failedUsd: 2 }, cut: null };
  expect([bill(), (await reportOf('cut')).spending]).toMatchObject([10, [whole]]);
  const { render } = await (await openWorkspace({ folder: parts.workspace.folder })).report({ experiment: 'cut' });
  expect(render({ format: 'terminal' })).toMatch(/cut +10,000,000 +\$8\.00 +\$2\.00 +\$10\.00/);
  expect(render({ format: 'csv' })).toMatch(/^cut,,,,spending,eval,.*10,10000000/m);

  // As a workspace of format 1 has it.
  rmSync(join(parts.workspace.folder, 'spending'), { recursive: true });
  expect((await reportOf('cut')).spending).toMatchObject([whole]);
  await expect(runExperiment(parts, { ...settings, rollouts: 3, spendingCapUsd: 13 })).rejects.toThrow('$10.0000 is');
  expect([bill(), (await reportOf('cut')).spending[0].totalUsd]).toEqual([10, 10]);
});

test('a run that failed is paid for, and not counted', async () => {
  const rejected = { status: 400, body: { error: { message: 'Something odd.' } } };
  const { bill, models } = await billingServer(({ results }) => (results.length < 2 ? bash('true') : rejected));
  await runExperiment(parts, { name: 'failed', agents: ['react'], models });
  expect(bill()).toBe(2);
  expect((await reportOf('failed')).spending).toMatchObject([{ totalUsd: 2, countedUsd: 0, notCountedUsd: 2 }]);
});

test('two commands at once share one cap', async () => {
  const { bill, models } = await billingServer(after(1));
  const at = (level) =>
    runExperiment(parts, { name: 'both', agents: ['react'], models, levels: [level], rollouts: 4, spendingCapUsd: 7 });
  await Promise.allSettled([at('L1'), at('L2')]);
  expect([bill(), (await reportOf('both')).spending]).toMatchObject([6, [{ countedUsd: 6, notCountedUsd: 0 }]]);
});

test.each(['here', 'on a worker'])('under a tight cap, a model that is down %s holds up no other', async (where) => {
  const down = { status: 503, body: {}, headers: { 'retry-after': '0.05' } };
  const { bill, baseUrl } = await billingServer((request) =>
    request.body.model === 'a' && bill() < 4 ? down : after(1)(request),
  );
  await using redis = where === 'here' ? undefined : await startRedis();
  await using _worker = redis && (await startWorker(['--queue', redis.url, '-j', '4', '--allow-url', baseUrl]));
  const models = ['a', 'b'].map((name) => ({ model: `openai-compatible/${name}`, baseUrl, price }));
  const library = await openWorkspace({ folder: parts.workspace.folder });
  const experiment = `down-${where.length}`;
  const limits = { rollouts: 2, jobs: 4, spendingCapUsd: 10, queue: redis?.url };
  await library.evaluate({ experiment, agents: ['react'], models, ...limits });
  expect([bill(), (await reportOf(experiment)).spending]).toMatchObject([8, [{ countedUsd: 8, totalUsd: 8 }]]);
});

test('diagnose has a dry run, a cap and a total', async () => {
  await runExperiment(parts, {
    name: 'judged',
    agents: ['react'],
    rollouts: 3,
    models: (await billingServer(after(1))).models,
  });
  const { bill, baseUrl } = await billingServer(() => ({ text: 'No judgment.' }));
  const { folder } = parts.workspace;
  writeFiles(folder, { 'prices.yaml': { [MODEL]: price } });
  const judge = ['diagnose', '--json', '--experiment=judged', `--judge=${MODEL}`, `--base-url=${baseUrl}`];
  const { estimate } = (await cli(folder, [...judge, '--prices=prices.yaml', '--dry-run'])).json;
  expect([estimate, bill()]).toMatchObject([{ jobs: 3, models: [{ model: MODEL, basis: 'request' }] }, 0]);
  expect(estimate.costUsd).toBeCloseTo(estimate.models[0].inputTokens / 1e6);
  expect((await cli(folder, [...judge, '--spending-cap=1'])).stderr).toContain('needs a price');

  const capped = await cli(folder, [...judge, '--prices=prices.yaml', '--spending-cap=1', '--jobs=1']);
  expect([capped.status, bill()]).toEqual([1, 1]);
  expect(capped.stderr).toContain('Spent: $1.00 for 1 request');
  const { spent } = (await cli(folder, [...judge, '--prices=prices.yaml'])).json;
  expect(spent.usd).toBe(bill() - 1);
  expect((await reportOf(undefined)).spending.at(-1)).toMatchObject({ work: 'diagnose', totalUsd: bill() });
});

test('atomize, validate and the studies have a dry run, a cap and a total', async () => {
  const { workspace } = await deskParts({ first: desk(), second: desk() }, [lineTemplate(1)]);
  const { folder } = workspace;
  const { bill, baseUrl } = await billingServer((await deskModel()).script);
  writeFiles(folder, { 'prices.yaml': { [MODEL]: price } });
  const run = (...args) =>
    cli(folder, ['--json', ...args, `--model=${MODEL}`, `--base-url=${baseUrl}`, '--prices=prices.yaml']);
  const stored = () => filesUnder(folder).filter((file) => !/^(blobs|images)\//.test(file));
  const before = stored();
  expect((await run('atomize', '--dry-run')).json.estimate).toMatchObject({ jobs: 2, models: [{ basis: 'budget' }] });
  expect([stored(), bill()]).toEqual([before, 0]);

  const { spent } = (await run('atomize', 'first')).json;
  expect(spent.usd).toBe(bill());
  expect((await run('atomize', '--dry-run')).json.estimate).toMatchObject({ jobs: 1, costUsd: spent.usd });
  expect((await run('atomize', `--spending-cap=${spent.usd - 1}`)).stderr).toContain('may not cover another job');
  expect(bill()).toBe(spent.usd);

  await composeAll(workspace);
  expect((await run('validate', '--spending-cap=1')).stderr).toContain('$1 is reached');
  expect([bill(), workspace.certificates.ids()]).toEqual([spent.usd + 1, []]);
  expect((await run('study', 'ablation', '--dry-run', '--template=line-1')).json.estimate.jobs).toBe(1);
});
