import type { StoredJudgment } from '../data/shapes.js';
import { words } from '../parts/figures.js';

const WRITTEN = 'question:';

/** A written question's name alone, such as `claimed-success`, would read as a yes, so its answer stands beside it. */
export function headingOf({ question, missing, vote, answer }: StoredJudgment): string {
  const none = missing && `no answer (${words(missing)})`;
  if (!question.startsWith(WRITTEN)) return none ?? words(vote?.primary ?? question);
  const value = answer?.value;
  const said = typeof value === 'boolean' ? (value ? 'yes' : 'no') : String(value);
  return `${words(question.slice(WRITTEN.length))}: ${none ?? said}`;
}
