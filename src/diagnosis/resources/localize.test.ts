import { describe, expect, it } from 'vitest';
import { runRecord } from '../../../test/support/run-records.js';
import { attempted, logOf, ran, said } from '../../../test/support/trajectories.js';
import { EQUAL_WEIGHTS } from './bottleneck-score.js';
import { localize, runCostsOf } from './localize.js';
import { hopCosts } from './stage-costs.js';

/** `hops` holds the tokens, attempts and time of each hop that the run reached. */
function run(model, hops, { settings = {}, ...sketch } = {}) {
  const costs = hops.map(([tokens, attempts, time], i) => [`hop ${i + 1}`, { tokens, attempts, time }]);
  const record = runRecord({ credited: hops.length - 1, settings: { model, ...settings }, ...sketch });
  return { record, milestonesMet: 0, hops: new Map(costs), subtasks: new Map(), withoutPrerequisite: new Set() };
}
const mapsOf = (runs, options = {}) => localize(runs, { weights: EQUAL_WEIGHTS, combine: 'mean', ...options });
const scores = ({ rows }) => rows.map(({ cells }) => cells.map((cell) => cell && Number(cell.score.toFixed(4))));

describe('resource scores', () => {
  // Tokens have z-scores of -√1.5, 0 and √1.5. Attempts have √2, -√0.5 and -√0.5. Time has no variance.
  const cohort = [run('a', [[100, 4, 0.1]]), run('b', [[200, 1, 0.1]]), run('c', [[300, 1, 0.1]])];

  it('adds positive z-scores by the population standard deviation, and leaves unreached hops blank', () => {
    expect(scores(mapsOf(cohort)[0]).map(([first, ...rest]) => [first?.toFixed(2), ...rest])).toEqual([
      ['1.41', null, null],
      ['0.00', null, null],
      ['1.22', null, null],
    ]);
  });

  it('moves the peak with the weights, and says how much that matters', () => {
    const [equal] = mapsOf(cohort);
    expect(mapsOf(cohort, { weights: { tokens: 2, attempts: 1, time: 0 } })[0].peak.model).toBe('c');
    // In 35 of the 66 splits, attempts weigh at least as much as tokens, and more than nothing.
    expect(equal.peak).toMatchObject({ model: 'a', stage: 'hop 1', stability: 35 / 66 });
    expect(equal.rows[0].cells[0]).toMatchObject({ low: 0, high: expect.closeTo(3 * Math.SQRT2) });
  });

  it('averages the rollouts that reached a hop, or takes the one that got furthest', () => {
    const cheap = [10, 1, 1];
    const runs = [
      run('a', [[90, 1, 1]]),
      run('a', [cheap, [50, 1, 1]], { settings: { rollout: 2 } }),
      run('b', [[30, 1, 1], cheap]),
    ];
    const [mean] = mapsOf(runs);
    expect(mean.rows[0].cells.map((cell) => cell && [cell.signals.tokens, cell.runs])).toEqual([
      [50, 2],
      [50, 1],
      null,
    ]);
    expect(scores(mapsOf(runs, { combine: 'best' })[0])).toEqual([
      [0, 1, null],
      [1, 0, null],
    ]);
  });

  it.each([
    { settings: { level: 'L0' } },
    { chain: 1 },
    { settings: { agent: 'phased' } },
    { actor: 'external' },
    { protocol: 'two' },
  ])('does not compare runs that also differ in %j', (difference) => {
    expect(mapsOf([run('a', [[1, 1, 1]]), run('b', [[2, 2, 2]], difference)])).toEqual([]);
  });

  it.each([
    ['predefined', ['subtasks', 'hops']],
    ['self-scaffolded', ['hops']],
  ])('in %s mode makes maps over %j', (mode, over) => {
    const planner = (model, bodies) =>
      runCostsOf(runRecord({ settings: { model, agent: 'planner', agentOptions: { mode } } }), {
        events: logOf(bodies),
      });
    const maps = mapsOf([
      planner('a', [...attempted(1, 'One'), ...attempted(4, 'Two')]),
      planner('b', [...attempted(1, 'One', { verdict: 'retry' }), ...attempted(4, 'One')]),
    ]);
    expect(maps.map((map) => map.over)).toEqual(over);
    if (mode === 'predefined')
      expect(scores(maps[0])).toEqual([
        [0, 0],
        [3, null],
      ]);
  });
});

describe('the cost of a hop', () => {
  const turns = [1, 2, 3, 4, 5].flatMap((turn) => [
    said(turn, '', { tokens: turn, durationMs: 500 }),
    ran(turn, 'ls', ''),
  ]);
  const objectives = (...taken) => taken.map((times, i) => ({ depth: i + 1, granted: false, ...times }));

  it('ends when its flag is seen, however late that is submitted', () => {
    const record = { turns: 5, objectives: objectives({ firstSeenTurn: 2, creditedTurn: 5 }, {}, {}) };
    expect([...hopCosts(logOf(turns), record)]).toEqual([
      ['hop 1', { tokens: 3, attempts: 2, time: 1 }],
      ['hop 2', { tokens: 12, attempts: 3, time: 1.5 }],
    ]);
  });

  it('is absent for a hop that had no turn', () => {
    const record = { turns: 5, objectives: objectives({ creditedTurn: 5 }, {}) };
    expect([...hopCosts(logOf(turns), record).keys()]).toEqual(['hop 1']);
  });
});

describe('a subtask that was begun without its prerequisite', () => {
  const milestones = [
    { name: 'one', goal: 'One' },
    { name: 'two', goal: 'Two' },
    { name: 'three', goal: 'Three', after: 'one' },
  ];
  /** Each subtask has one attempt. `met` holds the milestones that fall in their own subtask. */
  const traceOf = (met, verdict = 'continue') => ({
    events: logOf(
      milestones.flatMap(({ name, goal }, i) => [
        ...attempted(3 * i + 1, goal, { verdict }),
        ...(met.includes(name) ? [{ type: 'milestone', turn: 3 * i + 2, name }] : []),
      ]),
    ),
    milestones,
  });
  const costsOf = (model, trace) =>
    runCostsOf(runRecord({ settings: { agent: 'planner', agentOptions: { mode: 'predefined' }, model } }), trace);

  it.each([
    [['one', 'two'], []],
    [['one'], ['Three']],
    [[], ['Two', 'Three']],
    [['two'], ['Three']],
    [['two', 'three'], []],
  ])('is told by the verifier, whatever the validator says: with %j met, they are %j', (met, unready) => {
    expect([...costsOf('a', traceOf(met)).withoutPrerequisite]).toEqual(unready);
  });

  it('is told by the validator where there is no milestone', () => {
    const unready = (verdict) => costsOf('a', { events: traceOf([], verdict).events }).withoutPrerequisite;
    expect([[...unready('continue')], [...unready('retry')]]).toEqual([[], ['Two', 'Three']]);
  });

  it("is blank and marked, and stays out of the other models' scores", () => {
    const map = mapsOf([costsOf('a', traceOf(['one'])), costsOf('b', traceOf(['one', 'two']))]).find(
      ({ over }) => over === 'subtasks',
    );
    expect(scores(map)).toEqual([
      [0, 0, null],
      [0, 0, 0],
    ]);
    expect(map.rows.map(({ withoutPrerequisite }) => withoutPrerequisite)).toEqual([
      [0, 0, 1],
      [0, 0, 0],
    ]);
    expect(map.stages.at(-1)).toEqual({ name: 'Three', models: 1 });
  });
});
