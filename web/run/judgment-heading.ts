import { writtenAnswerOf } from '../../src/app/views/scanner-answers.js';
import type { StoredJudgment } from '../data/shapes.js';
import { words } from '../parts/figures.js';

/** A written question's name alone, such as `claimed-success`, would read as a yes, so its answer stands beside it. */
export function headingOf(judgment: StoredJudgment): string {
  const { question, missing, vote } = judgment;
  const none = missing && `no answer (${words(missing)})`;
  const written = writtenAnswerOf(judgment);
  return written ? `${words(written.name)}: ${none ?? written.said}` : (none ?? words(vote?.primary ?? question));
}
