// The product's side of scripts/check-lme4.
import { execFileSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { printTable } from '../bench/measure.js';
import { simulatedStudy } from '../bench/support/simulated-study.js';
import { byText } from '../dist/domain/grouped.js';
import { seededRandom } from '../dist/hashing/seeded-random.js';
import { hopCohorts } from '../dist/report/hop-cohorts.js';
import { fitMixedModel } from '../dist/stats/mixed-model.js';

/** In logits. */
const TOLERANCE = 0.002;

function fromR(args, input = '') {
  const script = fileURLToPath(new URL('check-lme4.R', import.meta.url));
  const text = execFileSync('Rscript', [script, ...args], { input, encoding: 'utf8', maxBuffer: 2 ** 26 });
  const lines = text.trim().split('\n');
  return Object.fromEntries(
    lines.map((line) => line.trim().split(/ +/)).map(([name, ...values]) => [name, values.map(Number)]),
  );
}

const estimates = (all) => all.map(({ estimate }) => estimate);
const rows = [];

function compare(data, ours, theirs, more = '') {
  const differences = Object.entries(ours).flatMap(([name, values]) => {
    if (values.length !== theirs[name].length) throw new Error(`${data}: lme4 has another number of ${name}`);
    return values.map((value, i) => ({ name, size: Math.abs(value - theirs[name][i]) }));
  });
  const failed = differences.find(({ size }) => !(size <= TOLERANCE));
  const { name, size } = failed ?? differences.reduce((a, b) => (b.size > a.size ? b : a));
  if (failed) process.exitCode = 1;
  rows.push([data, differences.length, size.toExponential(1), name, more, failed ? 'DIFFERS' : 'agrees']);
}

function checkVerbAgg() {
  const theirs = fromR([]);
  const columns = theirs.fixed.length;
  const cells = theirs.y.map((successes, i) => ({
    successes,
    trials: 1,
    fixed: [...theirs.design.slice(i * columns, (i + 1) * columns).entries()],
    levels: [theirs.item[i], theirs.person[i]],
  }));
  const { plain } = fitMixedModel({
    cells,
    columns,
    factors: [theirs.item, theirs.person].map((all) => new Set(all).size),
  });
  const ours = {
    fixed: estimates(plain.fixed),
    errors: plain.fixed.map(({ standardError }) => standardError),
    spreads: estimates(plain.spreads),
    modes: plain.effects.modes,
    deviations: plain.effects.variances.map(Math.sqrt),
    logLikelihood: [plain.logLikelihood],
  };
  compare('VerbAgg', ours, theirs);
}

function checkRanges(name, given, terms) {
  const runs = simulatedStudy(given, seededRandom(name)).runs();
  const lines = runs.flatMap(({ settings, range, objectives }, run) =>
    objectives.map(({ slot, atom, depth, credited }) =>
      [run, settings.model, range.scale, `${range.chain}/${slot}`, atom, depth, Number(credited)].join(),
    ),
  );
  const table = ['run,model,scale,place,atom,depth,credited', ...lines, ''].join('\n');
  const theirs = fromR([`credited ~ ${terms} + usual + before + (1 | atom)`], table);
  const [{ fit }] = hopCohorts(runs);
  const { cost } = fit.depth;
  const ours = {
    cost: [cost.estimate],
    scales: estimates(fit.scales.map((scale) => scale.cost)),
    abilities: estimates(fit.agents.map(({ ability }) => ability)),
    spreads: estimates(Object.values(fit.spreads).filter(Boolean)),
    difficulties: estimates(fit.atoms.toSorted((a, b) => byText(a.atom, b.atom)).map(({ difficulty }) => difficulty)),
  };
  const widening = (cost.high - cost.low) / 2 / theirs.halfWidth[0];
  if (!(widening > 0.99)) process.exitCode = 1;
  compare(name, ours, theirs, widening.toFixed(2));
}

const EVERY_TERM = '0 + model + scale + (1 | atom:model) + (1 | place)';
checkVerbAgg();
checkRanges('Three models', { chains: 80, depthCost: 0.4, strengths: 0.8, places: 0.6 }, EVERY_TERM);
checkRanges(
  'Branches, harder atoms deeper',
  {
    chains: 60,
    isSorted: true,
    shapes: [
      [1, 2, 2, 3],
      [1, 2],
    ],
  },
  EVERY_TERM,
);
checkRanges('Atoms all alike', { chains: 50, spread: 0 }, EVERY_TERM);
checkRanges('One model, one scale', { chains: 287, models: 1, scales: ['none'] }, '1');
printTable(['Data', 'Figures', 'Largest difference', 'In', "Depth's interval, over lme4's", 'Result'], rows);
