import { beforeAll, expect, test } from 'vitest';
import { atomize } from '../src/factory/atomize.js';
import { audit } from '../src/factory/studies/audit.js';
import { chainDrawer } from '../src/factory/studies/drawn-chains.js';
import { validate } from '../src/factory/validate.js';
import { wilson } from '../src/stats/wilson.js';
import { composeAll, desk, deskParts, lineTemplate } from './support/desks.js';
import { cli } from './support/ranges.js';

let parts;
const run = async (...args) => (await cli(parts.workspace.folder, ['--json', 'study', ...args])).json;

beforeAll(async () => {
  // Away from the zone in which it was atomized, the fickle desk makes no file.
  const fickle = desk({ guard: 'case $(hostname)$rest in zone*/dev/shm/*) exit;; esac' });
  parts = await deskParts({ plain: desk(), fickle, mute: desk({ channel: [] }) }, [lineTemplate(2)]);
  await atomize([], parts);
});

test('the ablation deploys matched samples, shares candidates, resumes, and makes no range', async () => {
  const result = await run('ablation', '--env', 'plain,mute');
  expect(result.strategies.map(({ strategy, compatible }) => [strategy, compatible])).toEqual([
    ['random', '2'],
    ['metadata', '2'],
    ['capability', '1'],
    ['full', '1'],
  ]);
  expect(result.strategies.map(({ endToEndValid }) => endToEndValid.of)).toEqual([1, 1, 1, 1]);

  const whole = await run('ablation', '--seed', '1');
  const [random, , , full] = whole.strategies;
  expect(whole.candidates).toBeLessThanOrEqual(6);
  expect(full.endToEndValid).toEqual({ count: 4, of: 4, rate: 1, ...wilson(4, 4) });
  expect(random.environmentValid.count).toBe(4);
  expect(random.rejections.composition).toBeGreaterThan(0);
  expect(random.endToEndValid.count).toBe(4 - random.rejections.composition);

  const { studyCertificates, candidates, certificates, incompatibilities } = parts.workspace;
  const stored = [...studyCertificates.all()];
  expect(await run('ablation', '--seed', '1')).toEqual(whole);
  expect([...studyCertificates.all()]).toEqual(stored);
  expect([candidates, certificates, incompatibilities].flatMap((folder) => folder.ids())).toEqual([]);
});

test('every strategy draws alike, so two that allow the same chains draw the same ones', async () => {
  for (const seed of [0, 1, 2, 3]) {
    const options = { sample: 3, seed, scale: 'none', templates: [], environments: [] };
    const draw = await chainDrawer(options, parts.workspace);
    expect(draw({ strategy: 'full' }).candidates).toEqual(draw({ strategy: 'capability' }).candidates);
  }
});

test('the audit finds a grant that does not hold in place, and the funnel counts only accepted ranges', async () => {
  const chains = await composeAll(parts.workspace, { strategy: 'random' });
  const [sound, flawed, rejected] = ['plain > mute', 'plain > fickle', 'mute > plain'].map((one) => chains.get(one));
  await validate([sound, flawed, rejected], parts);

  expect(await run('audit')).toMatchObject({
    ranges: 2,
    behaviour: { count: 2, of: 2 },
    annotation: { count: 1, of: 2, ...wilson(1, 2) },
    failures: [{ id: flawed.id, item: 'annotation', reason: expect.stringContaining('execute_command of "fickle"') }],
  });
  const drawn = async (seed) => (await audit({ sample: 1, seed }, parts)).sampled;
  const samples = await Promise.all([0, 1, 2, 3, 4, 5].map(drawn));
  expect(new Set(samples.flat())).toEqual(new Set([sound.id, flawed.id]));
  expect(await drawn(3)).toEqual(samples[3]);

  expect(await run('funnel')).toMatchObject({
    funnel: { environments: 3, atoms: 3, validated: 3, ranges: 2 },
    diversity: {
      atoms: 3,
      chains: 2,
      placements: 4,
      transitions: 2,
      configurations: 1,
      chainsAtEveryScale: 0,
      unused: [],
    },
  });
});
