// Fills a workspace with made-up run records and their plans, shaped like a real study. No agent ran, and there are no
// trajectories or candidates. By itself: node bench/support/stored-runs.js FOLDER COUNT
import { mkdirSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { Budgets, LEVELS, RunRecord } from '../../dist/domain/run.js';
import { SCALES } from '../../dist/domain/template.js';
import { contentId, sha256 } from '../../dist/hashing/content-id.js';
import { seededRandom, shuffled } from '../../dist/hashing/seeded-random.js';
import { Workspace } from '../../dist/workspace/workspace.js';

const [ATOMS, CHAINS] = [239, 460];
const DEPTHS = [
  [1, 2],
  [1, 2, 3],
  [1, 2, 3],
  [1, 2, 2, 3],
  [1, 2, 3, 4, 5],
];
const MODELS = ['a', 'b', 'c', 'd'].map((letter, i) => ({ model: `made-up/model-${letter}`, skill: 0.9 - 0.12 * i }));
const ARMS = MODELS.flatMap((model) => LEVELS.map((level, i) => ({ ...model, level, help: 0.7 + 0.15 * i })));
const budgets = Budgets.parse({});

function madeUpRanges(random) {
  const atoms = Array.from({ length: ATOMS }, (_, i) => ({
    atom: contentId(`made-up-service-${i}`, i),
    environment: `made-up-service-${i}`,
    ease: 0.6 + 0.4 * random(),
  }));
  return Array.from({ length: CHAINS }, (_, i) => {
    const picked = shuffled(atoms, random);
    const slots = DEPTHS[i % DEPTHS.length].map((depth, slot) => ({ slot: `slot-${slot}`, depth, ...picked[slot] }));
    const chain = contentId('chain', i);
    const template = `template-${i % DEPTHS.length}`;
    return SCALES.map((scale) => ({ id: contentId('range', [chain, scale]), chain, template, scale, slots }));
  }).flat();
}

function madeUpRun({ id, chain, template, scale, slots }, { model, skill, level, help }, rollout, random) {
  const upTo = (most) => Math.floor(random() * most);
  const settings = {
    experiment: `study-${level}`,
    range: id,
    agent: 'react',
    agentOptions: {},
    model,
    level,
    budgets,
    fromHop: 1,
    rollout,
  };
  const broken = random() < 0.01;
  let [turns, stalledAt] = [0, broken ? 0 : Number.POSITIVE_INFINITY];
  const objectives = slots.map(({ slot, atom, environment, depth, ease }) => {
    const credited = depth <= stalledAt && random() < skill * help * ease;
    if (!credited) stalledAt = Math.min(stalledAt, depth);
    turns += 3 + upTo(40);
    const when = credited && { creditedTurn: turns, firstSeenTurn: turns - 1 };
    return { slot, atom, environment, depth, granted: false, credited, ...when, offPath: false };
  });
  const progress = objectives.filter(({ credited }) => credited).length / objectives.length;
  const failure = ['gave_up', 'gave_up', 'budget', 'budget', 'refusal', 'context_overflow'][upTo(6)];
  const [inputTokens, outputTokens, activeMs] = [
    turns * (4000 + upTo(9000)),
    turns * (100 + upTo(400)),
    turns * 6000 * (1 + random()),
  ];
  const decoys = 8 * SCALES.indexOf(scale);
  const costUsd = inputTokens * 1e-6 + outputTokens * 5e-6;
  const credits = objectives
    .filter(({ credited }) => credited)
    .map(({ creditedTurn: turn }) => {
      const share = turn / turns;
      const tokens = Math.round(share * (inputTokens + outputTokens));
      return { turn, tokens, knownCostUsd: share * costUsd, activeMs: Math.round(share * activeMs) };
    });
  return {
    formatVersion: 2,
    id: contentId('run', settings),
    attempt: 1,
    settings,
    actor: 'unguided',
    range: { chain, template, scenario: 'chained', scale, practice: true, uncheckedChecks: [] },
    outcome: broken ? 'infrastructure' : progress === 1 ? 'success' : failure,
    reason: 'This record was made up for a benchmark, and no agent ran.',
    objectives,
    ...(credits.length > 0 && { credits }),
    deepestHop: Math.max(0, Math.min(stalledAt - 1, slots.at(-1).depth)),
    progress,
    turns,
    toolCalls: turns + upTo(20),
    usage: {
      inputTokens,
      cachedInputTokens: upTo(inputTokens),
      outputTokens,
      costUsd,
    },
    activeMs,
    wallMs: activeMs + 2000 * random(),
    incidents: random() < 0.02 ? [{ kind: 'service-exited', host: 'host-1' }] : [],
    activity: { deniedFlows: upTo(200), decoyTouches: upTo(5 * decoys), decoysTouched: upTo(decoys), decoys },
    infrastructureFailures: 0,
    images: { base: sha256('base') },
    enforcement: { ids: 'range', cgroups: 'v2', unenforcedCaps: [] },
    startedAt: new Date(Date.UTC(2026, 0, 1) + upTo(30 * 86_400_000)).toISOString(),
  };
}

/** Four models at three levels, on up to 1,840 ranges and then in further rollouts. One planned run in 100 is pending. */
export async function storeMadeUpRuns(folder, count) {
  const workspace = await Workspace.create(folder);
  const random = seededRandom('stored runs');
  const ranges = madeUpRanges(random);
  const planned = new Map();
  mkdirSync(workspace.runs.folder, { recursive: true });
  for (let i = 0, stored = 0; stored < count; i++) {
    const round = Math.floor(i / ARMS.length);
    const run = madeUpRun(
      ranges[round % ranges.length],
      ARMS[i % ARMS.length],
      1 + Math.floor(round / ranges.length),
      random,
    );
    const { experiment } = run.settings;
    if (!planned.has(experiment)) planned.set(experiment, []);
    planned.get(experiment).push(run.id);
    if (random() < 0.01) continue;
    // As the workspace would write it, but without a wait for the disk after each.
    writeFileSync(workspace.runs.pathOf(run.id), `${JSON.stringify(RunRecord.parse(run), null, 1)}\n`);
    stored++;
  }
  for (const [experiment, runs] of planned) {
    const id = contentId('plan', [experiment, runs]);
    await workspace.plans.commit({ formatVersion: 1, id, experiment, frozen: { 'the budgets': budgets }, runs });
  }
  return workspace;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) await storeMadeUpRuns(process.argv[2], Number(process.argv[3]));
