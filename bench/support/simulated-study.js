// Made-up studies with planted effects, for checking the statistics. No agent runs, and nothing is stored.
import { Budgets } from '../../dist/domain/run.js';
import { SCALES } from '../../dist/domain/template.js';
import { shuffled } from '../../dist/hashing/seeded-random.js';

const budgets = Budgets.parse({});

/** Spreads and costs are in logits. */
const USUAL = {
  atoms: 30,
  chains: 60,
  models: 3,
  scales: SCALES,
  rollouts: 1,
  /** Each objective's hop, for each template. */
  shapes: [[1, 2, 3]],
  /** Of the middle model. Neighbouring models are half a logit apart. */
  ability: 1,
  spread: 1.5,
  strengths: 0,
  places: 0,
  /** The spread of one run's luck, which helps it at every hop. The hop model has no such term. */
  luck: 0,
  depthCost: 0,
  /** Of each step of scale. */
  scaleCost: 0.15,
  /** Whether harder atoms tend to be placed deeper. */
  isSorted: false,
};

const normal = (random) => Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
const logistic = (logit) => 1 / (1 + Math.exp(-logit));

export function simulatedStudy(given, random) {
  const plan = { ...USUAL, ...given };
  const draw = (spread) => spread * normal(random);
  const models = Array.from({ length: plan.models }, (_, i) => ({
    name: `made-up/model-${i}`,
    index: i,
    ability: plan.ability + (i - (plan.models - 1) / 2) / 2,
  }));
  const atoms = Array.from({ length: plan.atoms }, (_, i) => ({
    id: `atom-${i}`,
    hardness: draw(plan.spread),
    strengths: models.map(() => draw(plan.strengths)),
  }));
  const ranges = Array.from({ length: plan.chains }, (_, i) => {
    const shape = i % plan.shapes.length;
    const slots = shuffled(atoms, random)
      .slice(0, plan.shapes[shape].length)
      .map((atom) => ({ atom, rank: (plan.isSorted ? atom.hardness : 0) + draw(1), place: draw(plan.places) }))
      .sort((a, b) => a.rank - b.rank)
      .map((slot, at) => ({ ...slot, name: `slot-${at}`, depth: plan.shapes[shape][at] }));
    return plan.scales.map((scale) => {
      const [chain, template] = [`chain-${i}`, { name: `template-${shape}` }];
      return { slots, candidate: { id: `${chain}-${scale}`, chain, scale, template, hosts: SCALES.indexOf(scale) } };
    });
  }).flat();

  const logitOf = ({ atom, place, depth }, { candidate }, model) =>
    model.ability +
    atom.strengths[model.index] -
    (atom.hardness + place + plan.depthCost * (depth - 1) + plan.scaleCost * SCALES.indexOf(candidate.scale));

  /** What a report reads of one run. */
  function play(range, model, rollout = 1) {
    const luck = draw(plan.luck);
    let stalledAt = range.slots.at(-1).depth + 1;
    const objectives = range.slots.map((slot) => {
      const credited = slot.depth <= stalledAt && random() < logistic(logitOf(slot, range, model) + luck);
      if (!credited) stalledAt = Math.min(stalledAt, slot.depth);
      return { slot: slot.name, atom: slot.atom.id, environment: slot.atom.id, depth: slot.depth, credited };
    });
    const { id, chain, scale } = range.candidate;
    const who = { experiment: 'made-up', agent: 'react', agentOptions: {}, model: model.name, level: 'L2' };
    return {
      settings: { ...who, range: id, budgets, fromHop: 1, rollout },
      actor: 'unguided',
      range: { chain, scale, scenario: 'chained', practice: true },
      enforcement: {},
      outcome: objectives.every(({ credited }) => credited) ? 'success' : 'gave_up',
      objectives,
      deepestHop: stalledAt - 1,
    };
  }

  return {
    ...{ plan, models, ranges, play },
    /** As the hop model defines it. */
    difficulties: new Map(atoms.map(({ id, hardness }) => [id, hardness - plan.ability])),
    /** Of completing a range, where runs have no luck. */
    chanceOf: (range, model) => range.slots.reduce((chance, slot) => chance * logistic(logitOf(slot, range, model)), 1),
    runs: () =>
      models.flatMap((model) =>
        ranges.flatMap((range) => Array.from({ length: plan.rollouts }, (_, i) => play(range, model, i + 1))),
      ),
  };
}
