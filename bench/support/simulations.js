// What the statistics make of many made-up studies. The benchmarks run these at full size, and the tests run a few.
import { grouped } from '../../dist/domain/grouped.js';
import { sampled } from '../../dist/evaluation/select-ranges.js';
import { seededRandom } from '../../dist/hashing/seeded-random.js';
import { hopCohorts } from '../../dist/report/hop-cohorts.js';
import { sequenceOf } from '../../dist/report/stopping.js';
import { mean, median } from '../../dist/stats/descriptive.js';
import { wilson } from '../../dist/stats/wilson.js';
import { simulatedStudy } from './simulated-study.js';

/** An interval that was withheld counts as a miss. */
const covers = (interval, truth) => Number(Boolean(interval) && interval.low <= truth && truth <= interval.high);

function meansOf(trials, given, measure) {
  const random = seededRandom(JSON.stringify(given));
  const rows = Array.from({ length: trials }, (_, trial) => measure(random, trial));
  return { rows, ...Object.fromEntries(Object.keys(rows[0]).map((key) => [key, mean(rows.map((row) => row[key]))])) };
}

/** How often each kind of interval holds what was planted, and how often an effect of depth is reported. */
export function hopCoverage(given, trials) {
  return meansOf(trials, given, (random) => {
    const { plan, models, difficulties, runs } = simulatedStudy(given, random);
    const [{ fit, agents }] = hopCohorts(runs());
    const abilityOf = (id) => models.find(({ name }) => name === agents.find((one) => one.id === id).model).ability;
    return {
      found: Number(['costs', 'helps'].includes(fit.depth.finding)),
      cost: fit.depth.cost?.estimate ?? Number.NaN,
      depth: covers(fit.depth.cost, plan.depthCost),
      atoms: mean(fit.atoms.map(({ atom, difficulty }) => covers(difficulty, difficulties.get(atom)))),
      agents: mean(fit.agents.map(({ agent, ability }) => covers(ability, abilityOf(agent)))),
      scales: mean(fit.scales.map(({ cost }, i) => covers(cost, plan.scaleCost * (i + 1)))),
      spread: covers(fit.spreads.atoms, plan.spread),
    };
  });
}

/** The root mean squared error of end-to-end success, against that of all the study's ranges, for a number of runs. */
export function designErrors(given, runs, trials) {
  const squares = meansOf(trials, given, (random, seed) => {
    const { ranges, models, play, chanceOf } = simulatedStudy({ atoms: 213, chains: 287, models: 1, ...given }, random);
    const truth = mean(ranges.map((range) => chanceOf(range, models[0])));
    const squaredError = (design, sample) => {
      const played = sampled(ranges, { design, sample, seed }).map((range) => play(range, models[0]));
      return (mean(played.map(({ outcome }) => Number(outcome === 'success'))) - truth) ** 2;
    };
    return {
      everyScale: squaredError('every-scale', runs / 4),
      oneScale: squaredError('one-scale', runs),
      oneScaleHalf: squaredError('one-scale', runs / 2),
    };
  });
  const { rows: _, ...means } = squares;
  return Object.fromEntries(Object.entries(means).map(([design, square]) => [design, Math.sqrt(square)]));
}

/** The runs of `chains` in the order in which they end, `width` at a time. A failure takes 20 times as long. */
function* asTheyEnd(chains, width, { begin, isSuccess }) {
  const [waiting, underWay] = [chains.flat().reverse(), []];
  for (let now = 0; waiting.length + underWay.length > 0; ) {
    while (underWay.length < width && waiting.length > 0) {
      const id = waiting.pop();
      const completed = isSuccess(id);
      if (begin(id)) underWay.push({ id, completed, endsAt: now + (completed ? 1 : 20) });
    }
    const ended = underWay.sort((a, b) => b.endsAt - a.endsAt).pop();
    now = ended?.endsAt;
    if (ended) yield ended;
  }
}

/**
 * Looks after every run. `held` is how often the interval held the true rate at every look, and `wilsonHeld` the same
 * for Wilson's interval on the runs that had ended, from the tenth on. `lost` is the share of failures that never get
 * an outcome. The chains are drawn afresh from 2,000, whose rate is the truth.
 */
export function stoppingCoverage(given, trials) {
  const { within, design, width, lost = 0, ...world } = given;
  const study = simulatedStudy({ atoms: 213, chains: 2000, models: 1, ...world }, seededRandom('stopping'));
  const chances = new Map(study.ranges.map((range) => [range.candidate.id, study.chanceOf(range, study.models[0])]));
  const truth = mean([...chances.values()]);
  const population = [...grouped(study.ranges, ({ candidate }) => candidate.chain).values()];
  const measured = meansOf(trials, given, (random, seed) => {
    const ranges = Array.from({ length: 287 }, (_, i) =>
      population[Math.floor(random() * population.length)].map(({ candidate }) => ({
        candidate: { ...candidate, id: `${candidate.id} ${i}`, chain: `chain-${i}` },
      })),
    ).flat();
    const order = sampled(ranges, { design, seed, stopWithin: within }).map(({ candidate }) => candidate);
    const chains = Array.from(grouped(order, ({ chain }) => chain).values(), (own) => own.map(({ id }) => id));
    const plays = new Map();
    const seen = { held: 1, wilsonHeld: 1, met: 0, runs: 0 };
    let [spared, successes] = [new Set(), 0];
    const begin = (id) => !spared.has(id) && plays.set(id, {});
    const isSuccess = (id) => random() < chances.get(id.split(' ')[0]);
    for (const { id, completed } of asTheyEnd(chains, width, { begin, isSuccess })) {
      if (!completed && random() < lost) continue;
      plays.set(id, { group: 'made-up', completed });
      const sequence = sequenceOf(chains, within, plays);
      spared = new Set(sequence.spared);
      [seen.runs, successes] = [seen.runs + 1, successes + Number(completed)];
      seen.held &= covers(sequence.scored.stop.interval, truth);
      seen.met = Number(sequence.scored.stop.isMet);
      if (seen.runs >= 10) seen.wilsonHeld &= covers(wilson(successes, seen.runs), truth);
    }
    return { ...seen, runs: plays.size };
  });
  return { ...measured, truth, runs: median(measured.rows.map(({ runs }) => runs)) };
}
