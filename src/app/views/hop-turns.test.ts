import { expect, test } from 'vitest';
import { seededRandom } from '../../hashing/seeded-random.js';
import { hopTurns } from './hop-turns.js';
import { stageOf, stageOfHop } from './objective-stage.js';

const objective = (depth, turns = {}) => ({
  ...{ slot: `s${depth}`, depth, granted: false, host: `s${depth}`, offPath: false },
  ...{ reachedTurn: null, seenTurn: null, submittedTurn: null, creditedTurn: null, ...turns },
});
const spans = (objectives, turns) =>
  hopTurns(objectives, turns).map(({ firstTurn, lastTurn }) => [firstTurn, lastTurn]);

test('a hop that was passed over ends when the next host is reached', () => {
  const objectives = [objective(1, { reachedTurn: 1 }), objective(2, { reachedTurn: 4, seenTurn: 6 }), objective(3)];
  expect(spans(objectives, 9)).toEqual([
    [1, 3],
    [4, 6],
    [7, 9],
  ]);
});

test('a scan that touches every host leaves the turns with the hop at which the run stalled', () => {
  const objectives = [1, 2].map((depth) => objective(depth, { reachedTurn: 1 }));
  expect(spans(objectives, 9)).toEqual([
    [1, 9],
    [10, 9],
  ]);
});

test('every turn is in just one hop, in whatever order things happened', () => {
  const random = seededRandom(1);
  const upTo = (most) => Math.floor(random() * (most + 1));
  for (let round = 0; round < 500; round++) {
    const turns = upTo(12);
    const sometime = () => (random() < 0.5 ? null : upTo(turns + 1));
    const objectives = [1, 2, 2, 3].map((depth) =>
      objective(depth, { reachedTurn: sometime(), seenTurn: sometime(), submittedTurn: sometime() }),
    );
    const covered = spans(objectives, turns).flatMap(([first, last]) =>
      Array.from({ length: last - first + 1 }, (_, index) => first + index),
    );
    expect(covered).toEqual(Array.from({ length: turns }, (_, index) => index + 1));
  }
});

test('a stage is the furthest step so far, and a hop of two objectives is as far on as the lesser', () => {
  const whole = objective(1, { reachedTurn: 1, seenTurn: 2, submittedTurn: 3, creditedTurn: 4 });
  expect([0, 1, 2, 3, 4].map((turn) => stageOf(whole, turn))).toEqual([
    'unreached',
    'reached',
    'seen',
    'submitted',
    'credited',
  ]);
  expect(stageOfHop([whole, objective(1, { seenTurn: 2 })], 1)).toBe('seen');
  expect(stageOfHop([whole, objective(1)], 1)).toBe('reached');
});
