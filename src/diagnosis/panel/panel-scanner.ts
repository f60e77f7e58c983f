import { turnProblem } from '../judges/evidence.js';
import { gistOfJudged, type Judge, type Judged } from '../judges/judge.js';
import type { Form } from '../judges/question.js';
import { recordOf } from '../judges/transcript.js';
import { plain } from '../labels/labelling.js';
import type { Scanner } from '../scanner.js';
import { CATEGORIES, CATEGORY_NAMES, Vote } from './taxonomy.js';

export const TRAJECTORY: Form<Vote> = {
  name: 'trajectory',
  form: Vote,
  problemIn: ({ constrainedAtTurn }, lines) => turnProblem('constrainedAtTurn', constrainedAtTurn, lines),
};

/** One judge's vote on a whole run. */
export function panelScanner({ blind }: { blind: boolean }): Scanner<Judged<Vote>, Judge> {
  return {
    name: 'panel',
    labelling: {
      column: 'category',
      turnColumn: 'turn',
      read: (cell) =>
        CATEGORY_NAMES.find((name) => [name, ...Object.values(CATEGORIES[name])].map(plain).includes(cell)),
      expected: `one of ${CATEGORY_NAMES.join(', ')}`,
    },
    scan: async ({ run, redacted }, judge) => [await judge.ask({ ...TRAJECTORY, ...recordOf(run, redacted(), blind) })],
    gistOf: (judged) =>
      gistOfJudged(judged, ({ primary, constrainedAtTurn: turn, rootCause }) => ({
        value: primary,
        turns: turn === undefined ? [] : [turn],
        detail: rootCause,
      })),
  };
}
