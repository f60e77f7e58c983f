// The studies of first attempts, of guided retries, and of the failure memory.
import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { atomize } from '../src/factory/atomize.js';
import { chainDrawer } from '../src/factory/studies/drawn-chains.js';
import { openWorkspace } from '../src/index.js';
import { deskModel, executor, REFUSAL } from './support/desk-model.js';
import { BULKY, chainOf, desk, deskParts, lineTemplate, NARROW } from './support/desks.js';
import { cli } from './support/ranges.js';
import { scratchFolder } from './support/scratch-folders.js';
import { bash, call } from './support/scripted-model.js';

const ADVICE = 'Look again.';
const REPORT = call('report', { summary: 'I see no way on.' });
const diagnosing = (kind, rest) => () => call('give_diagnosis', { class: kind, explanation: ADVICE, ...rest });
const diagnoser = diagnosing('execution');
const isTold = ({ messages }, words) => messages.some(({ text }) => text?.includes(words));
const isRetry = (request) => isTold(request, 'has not credited');

async function opened(environments = { only: desk() }, templates = [lineTemplate(1)]) {
  const parts = await deskParts(environments, templates);
  await atomize([], parts);
  const { workspace } = parts;
  return { workspace, studies: (await openWorkspace({ folder: workspace.folder })).studies };
}

async function modelOf(roles, price?) {
  const { role, asked, args } = await deskModel(roles);
  return { asked, args, model: { model: role.model.model, baseUrl: role.model.baseUrl, ...(price && { price }) } };
}

test('a chain that needs a retry is told from one that needs none, and from one that is refused', async () => {
  const { studies } = await opened({ easy: desk(), hard: desk(), declined: desk() });
  let chains = 0;
  const { model } = await modelOf({
    diagnoser,
    executor(request) {
      if (request.results.length === 0) chains++;
      return chains === 3 ? REFUSAL : chains === 2 && !isRetry(request) ? REPORT : executor(request);
    },
  });
  const result = await studies.attempts({ model, jobs: 1 });
  expect(result).toMatchObject({
    environmentValid: { count: 3, of: 3 },
    firstAttempt: { count: 1 },
    afterRetry: { count: 1 },
    accepted: { count: 2 },
    neverAccepted: { count: 1 },
    refused: 1,
  });
  const files = await result.writeTables({ folder: scratchFolder() });
  expect(files.map((file) => file.split('.').at(-1))).toEqual(['csv', 'md', 'tex']);
  expect(readFileSync(files[0], 'utf8')).toMatch(
    /^Accepted after a retry,1,3,33.3,6.1,79.2,executor openai-compatible/m,
  );
});

describe('guided against unguided retries', () => {
  test('only one arm hears the diagnosis, and both get the same turns, even after the first budget ran out', async () => {
    const { studies, workspace } = await opened();
    const { model, asked } = await modelOf({ diagnoser, executor: () => bash('true') });
    const options = { model, budgets: { maxTurns: 2 }, retryTurns: 3 };
    expect(await studies.retries(options)).toMatchObject({
      guided: { recovered: { count: 0, of: 1 } },
      unguided: { recovered: { count: 0, of: 1 } },
    });
    const retries = asked('executor').filter(isRetry);
    expect(retries.map((request) => isTold(request, ADVICE))).toEqual([true, true, true, false, false, false]);
    expect(retries.every((request) => isTold(request, 'you have 3 turns'))).toBe(true);
    expect(asked('executor')).toHaveLength(2 * (2 + 3));

    await studies.retries(options);
    expect(asked('executor')).toHaveLength(10);
    await studies.retries({ ...options, budgets: { maxTurns: 1 } });
    expect(asked('executor')).toHaveLength(10 + 2 * (1 + 3));
    expect(workspace.certificates.ids()).toEqual([]);
  });

  test('a failure that is not one of execution gets no retry, and no second deployment', async () => {
    const { studies } = await opened({ only: desk() });
    const { model, asked } = await modelOf({ diagnoser: diagnosing('composition'), executor: () => REPORT });
    expect(await studies.retries({ model })).toMatchObject({ guided: { recovered: { of: 0 } }, difference: null });
    expect(asked('executor')).toHaveLength(2);
  });

  test.for([
    ['the first attempt', { executor: () => REFUSAL }, 1],
    ['the guided retry', { executor: (request) => (isRetry(request) ? REFUSAL : REPORT) }, 2],
    ['the unguided retry', { executor: (one) => (isRetry(one) && !isTold(one, ADVICE) ? REFUSAL : REPORT) }, 4],
    ['a report', { executor: () => REPORT, diagnoser: diagnosing('execution', { executorDeclined: true }) }, 1],
  ])('after a refusal in %s, no arm and no other study asks again', async ([, roles, requests]) => {
    const { studies } = await opened();
    const { model, asked } = await modelOf({ diagnoser, ...roles });
    const nothing = { firstAttempt: { of: 0 }, recovered: { of: 0 } };
    for (const retryTurns of [100, 200])
      expect(await studies.retries({ model, retryTurns })).toMatchObject({
        leftOut: { refused: 1 },
        guided: nothing,
        unguided: nothing,
      });
    expect(await studies.attempts({ model })).toMatchObject({ refused: 1 });
    expect(asked('executor')).toHaveLength(requests);
  });

  test('need a model, have a dry run of both arms, and stop at a cap', async () => {
    const { studies, workspace } = await opened();
    await expect(studies.retries({})).rejects.toThrow('needs a model');
    const { model, args, asked } = await modelOf({ diagnoser, executor: () => REPORT }, { input: 1000, output: 1000 });
    const { estimate } = (await cli(workspace.folder, ['--json', 'study', 'retries', '--dry-run', ...args])).json;
    expect([estimate.jobs, estimate.models[0].jobs, asked()]).toEqual([2, 2, []]);
    await expect(studies.retries({ model, spendingCapUsd: 0.01 })).rejects.toThrow('is reached');
    expect(asked().length).toBeLessThan(2);
  });
});

describe('the recurrence of conflicts', () => {
  const environments = { narrow: NARROW, bulky: BULKY, plain: desk(), mute: desk({ channel: [] }) };

  /** A seed whose first chains start as wanted. */
  async function seedFor(workspace, wanted, choice = {}) {
    for (let seed = 0; ; seed++) {
      const options = { sample: wanted.length, seed, scale: 'none', templates: [], environments: [], ...choice };
      const { candidates } = (await chainDrawer(options, workspace))();
      if (wanted.every((start, index) => chainOf(candidates[index]).startsWith(start))) return seed;
    }
  }

  test('a conflict comes back in new chains, but not with the memory, which stays private', async () => {
    const { studies, workspace } = await opened(environments, [lineTemplate(3)]);
    const seed = await seedFor(workspace, ['narrow > bulky', 'narrow > bulky']);
    const dryRun = async () =>
      (await cli(workspace.folder, ['--json', 'study', 'recurrence', '--dry-run', '--sample=1', `--seed=${seed}`]))
        .json;
    expect((await dryRun()).estimate.jobs).toBe(3);
    expect(await studies.recurrence({ sample: 1, seed })).toMatchObject({
      firstBatch: { conflicts: 1, endToEndValid: { count: 0, of: 1 } },
      withoutMemory: { recurredInPlace: { count: 1, of: 1 }, rejectedForConflicts: 1 },
      withMemory: { recurredInPlace: { count: 0, of: 1 }, endToEndValid: { of: 1 } },
    });
    expect((await dryRun()).estimate.jobs).toBe(0);
    expect(workspace.incompatibilities.ids()).toEqual([]);
    await expect(studies.recurrence({ sample: 12 })).rejects.toThrow('only 12 chains. Give a smaller --sample');
  });

  test('the memory does not stop the same pair from failing in another template', async () => {
    const templates = [lineTemplate(2), { ...lineTemplate(2), name: 'other' }];
    const { studies, workspace } = await opened({ narrow: NARROW, bulky: BULKY }, templates);
    const seed = await seedFor(workspace, ['narrow', 'bulky']);
    expect((await studies.recurrence({ sample: 2, seed })).withMemory).toMatchObject({
      recurred: { count: 1, of: 1 },
      recurredInPlace: { count: 0, of: 1 },
    });
  });
});
