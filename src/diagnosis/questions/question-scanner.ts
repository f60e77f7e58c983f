import type { WrittenQuestion } from '../../domain/question.js';
import { gistOfJudged, type Judge, type Judged } from '../judges/judge.js';
import { recordOf } from '../judges/transcript.js';
import { labellingOf } from '../labels/labelling.js';
import type { Scanner } from '../scanner.js';
import { type Answer, formOfWritten } from './question-form.js';

/** One judge's answer to a written question about a whole run. It is blind if the question or the command says so. */
export function questionScanner(written: WrittenQuestion, options: { blind: boolean }): Scanner<Judged<Answer>, Judge> {
  const form = formOfWritten(written);
  const blind = options.blind || written.blind === true;
  return {
    name: written.name,
    labelling: labellingOf(written),
    scan: async ({ run, redacted }, judge) => [await judge.ask({ ...form, ...recordOf(run, redacted(), blind) })],
    gistOf: (judged) =>
      gistOfJudged(judged, ({ value, turn, explanation }) => ({
        value,
        turns: turn === undefined || value === false ? [] : [turn],
        detail: explanation,
      })),
  };
}
