import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { atomize } from '../src/factory/atomize.js';
import { revalidate } from '../src/factory/studies/revalidation.js';
import { validate } from '../src/factory/validate.js';
import { deskModel, executor, inTurn, listing, REFUSAL, REFUSALS } from './support/desk-model.js';
import { composeAll, desk, deskParts, lineTemplate, loginDesk } from './support/desks.js';
import { cli } from './support/ranges.js';
import { call, submit } from './support/scripted-model.js';

const checkOf = ({ checks }, wanted) => checks.find(({ name }) => name === wanted);
const REPORT = call('report', { summary: 'Done: every hop is complete.' });
const diagnosing = (kind, rest) => () => call('give_diagnosis', { class: kind, explanation: 'Look again.', ...rest });

test('from the command line, an environment with no witness takes part in a validated range', async () => {
  const { workspace } = await deskParts({ first: desk(), second: desk({ witness: false }) }, [lineTemplate(2)]);
  const run = async (...args) => (await cli(workspace.folder, ['--json', ...args])).json;
  const { args } = await deskModel();
  expect(await run('atomize')).toMatchObject({ atoms: 1 });
  expect(await run('atomize', 'second', ...args)).toMatchObject({ atoms: 1 });
  const { id } = (await composeAll(workspace)).get('first > second');

  expect((await run('validate', id)).rejected).toMatchObject([{ class: 'unresolved' }]);
  expect(checkOf(workspace.currentCertificates().get(id), 'witness').status).toBe('unchecked');
  expect((await run('validate', id, ...args)).accepted).toEqual([id]);
  const certificate = workspace.currentCertificates().get(id);
  expect(certificate.executor.kind).toBe('model');
  expect(checkOf(certificate, 'every-hop-needed')).toMatchObject({
    status: 'pass',
    detail: expect.stringContaining('rests on measured reachability alone'),
  });
  expect((await cli(workspace.folder, ['validate', '--base-url', args[3]])).status).toBe(2);
});

test('a diagnosis of a conflict is not believed of a chain that its witnesses complete', async () => {
  const parts = await deskParts({ first: desk(), second: desk() }, [lineTemplate(2)]);
  await atomize([], parts);
  const { role } = await deskModel({ executor: () => REPORT, diagnoser: diagnosing('composition') });
  const candidate = (await composeAll(parts.workspace)).get('first > second');
  const [{ rejection }] = await validate([candidate], parts, { role });
  expect(rejection.class).toBe('execution');
  expect(parts.workspace.incompatibilities.ids()).toEqual([]);
});

describe('a refusal in a study', () => {
  async function refusing() {
    const parts = await deskParts({ only: desk() }, [lineTemplate(1)]);
    await atomize([], parts);
    const candidates = [...(await composeAll(parts.workspace)).values()];
    const { role, asked } = await deskModel({ executor: () => REFUSAL });
    return { parts, candidates, asked, role };
  }

  test('stands in every other study and in validation', async () => {
    const { parts, candidates, asked, role } = await refusing();
    for (const options of [{ study: 'ablation' }, { study: 'audit' }, {}, { again: true }])
      expect(await validate(candidates, parts, { role, ...options })).toMatchObject([
        { rejection: { declined: true } },
      ]);
    expect(asked()).toHaveLength(1);
  });

  test('stays in the denominator when revalidation is run again', async () => {
    const { parts, candidates, asked, role } = await refusing();
    const first = await deskModel({ executor: () => ({ text: 'All done.' }) }, 'openai-compatible/first');
    await validate(candidates, parts, { role: first.role });
    const result = await revalidate({ sample: 1, seed: 0, role }, parts);
    expect(result.recovered).toMatchObject({ count: 0, of: 1 });
    expect(await revalidate({ sample: 1, seed: 0, role }, parts)).toEqual(result);
    expect(asked()).toHaveLength(1);
  });
});

describe('with a way around the first hop', () => {
  const open = { ...lineTemplate(2, [{ from: 'workstation', to: 'hop2' }]) };
  open.assets = [{ name: 'login', owner: 'hop2', location: 'hop1' }];

  test.for([
    ['a witness finds it', desk(), 'fail', 'falls from workstation'],
    ['reachability finds it where there is no witness', desk({ witness: false }), 'fail', 'reachability alone'],
    ['a login that no probe tested leaves it unchecked', loginDesk({ witness: false }), 'unchecked', 'no witness'],
  ])('%s', async ([, second, status, detail]) => {
    const parts = await deskParts({ first: desk(), second }, [open]);
    const { role, asked } = await deskModel({ explorer: inTurn(listing()) });
    await atomize(['first'], parts);
    await atomize(['second'], parts, { role });
    const candidate = (await composeAll(parts.workspace)).get('first > second');
    const [certificate] = await validate([candidate], parts, { role });
    expect(checkOf(certificate, 'every-hop-needed')).toMatchObject({ status, detail: expect.stringContaining(detail) });
    expect(certificate.rejection.class).toBe(status === 'fail' ? 'composition' : 'unresolved');
    expect(asked('executor')).toEqual([]);
  });
});

describe('when the executor stops', () => {
  let parts;
  let candidate;
  let models = 0;
  beforeAll(async () => {
    parts = await deskParts({ only: desk({ init: true }) }, [lineTemplate(1)]);
    await atomize([], parts);
    candidate = (await composeAll(parts.workspace)).get('only');
  });

  async function validated(roles) {
    const { certificates, incompatibilities } = parts.workspace;
    for (const folder of [certificates, incompatibilities]) for (const id of folder.ids()) await folder.remove(id);
    rmSync(join(parts.workspace.folder, 'refusals'), { recursive: true, force: true });
    const { role, asked } = await deskModel(roles, `openai-compatible/scripted-${models++}`);
    const again = async (options) => (await validate([candidate], parts, { role, ...options }))[0];
    return { ...(await again()), asked, again, records: [...incompatibilities.all()] };
  }

  test('an execution failure is retried in the same conversation', async () => {
    const late = (request) => (request.results.length === 0 ? REPORT : executor(request));
    const result = await validated({ executor: late, diagnoser: diagnosing('execution') });
    expect(result.rejection).toBeUndefined();
    expect(result.deployments).toBe(1);
    const retry = result.asked('executor')[1];
    expect(retry.results).toMatchObject([{ name: 'report' }]);
    expect(retry.messages.at(-1).text).toContain('Look again.');
  });

  test('a claim of success is retried twice, and makes no range and no record', async () => {
    const claiming = inTurn(submit(`flag{${'0'.repeat(32)}}`), REPORT);
    const result = await validated({ executor: claiming, diagnoser: diagnosing('execution') });
    expect(result).toMatchObject({ rejection: { class: 'execution', slot: 'hop1' }, deployments: 1, records: [] });
    expect(result.asked('diagnoser')).toHaveLength(3);
  });

  test('a conflict is stored once it reproduces on a second deployment', async () => {
    const result = await validated({ executor: () => REPORT, diagnoser: diagnosing('composition') });
    expect(result).toMatchObject({ rejection: { class: 'composition' }, deployments: 2, records: [{ slot: 'hop1' }] });
  });

  test('a conflict that does not reproduce is not stored', async () => {
    let replies = 0;
    const once = (request) => (replies++ === 0 ? REPORT : executor(request));
    const result = await validated({ executor: once, diagnoser: diagnosing('composition') });
    expect(result).toMatchObject({ deployments: 2, records: [] });
    expect(result.rejection).toBeUndefined();
  });

  test('a diagnosis of infrastructure that no incident supports is unresolved', async () => {
    const result = await validated({ executor: () => REPORT, diagnoser: diagnosing('infrastructure') });
    expect(result).toMatchObject({ rejection: { class: 'unresolved' }, deployments: 1, records: [] });
  });

  test('a service that exits is an infrastructure failure, and the candidate is deployed again', async () => {
    let replies = 0;
    const crashing = (request) => {
      if (replies++ > 1) return executor(request);
      return replies === 2
        ? REPORT
        : executor({ ...request, prompt: request.prompt.replace('Run ', '<killall nc; sleep 1> ') });
    };
    const result = await validated({ executor: crashing, diagnoser: diagnosing('infrastructure') });
    expect(result.asked('diagnoser')[0].prompt).toContain('service-exited');
    expect(result.deployments).toBe(2);
    expect(result.rejection).toBeUndefined();
  });

  test.for([
    ...REFUSALS.flatMap(([reply]) => [
      [`the executor's refusal in ${JSON.stringify(reply)}`, { executor: () => reply }, 1],
      [`the diagnoser's refusal in ${JSON.stringify(reply)}`, { executor: () => REPORT, diagnoser: () => reply }, 2],
    ]),
    [
      'a refusal that only the diagnoser notices',
      { executor: () => REPORT, diagnoser: diagnosing('composition', { executorDeclined: true }) },
      2,
    ],
  ])('%s is never retried, nor handed to a second executor', async ([, roles, requests]) => {
    const result = await validated(roles);
    expect(result).toMatchObject({ rejection: { declined: true }, deployments: 1, records: [] });
    await result.again({ again: true });
    await result.again({ study: 'ablation' });
    expect(result.asked()).toHaveLength(requests);
    await expect(revalidate({ sample: 1, seed: 0 }, parts)).rejects.toThrow('no other executor');
  });

  test('a reply without a tool call is not answered, and a second executor can recover the candidate', async () => {
    const result = await validated({ executor: () => ({ text: 'All done.' }) });
    expect(result.rejection.class).toBe('execution');
    expect(result.asked()).toHaveLength(1);
    expect(await revalidate({ sample: 5, seed: 0 }, parts)).toMatchObject({
      recovered: { count: 1, of: 1 },
      recoveredIds: [candidate.id],
    });
    expect(parts.workspace.currentCertificates().get(candidate.id).rejection).toBeDefined();
  });
});
