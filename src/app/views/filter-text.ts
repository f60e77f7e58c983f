import type { DisplayNames } from '../../report/display-names.js';
import type { RunFilter } from './shapes.js';

/** For the keys that do not read as words. */
const WORDING: Record<string, string> = {
  q: 'the text',
  minDepth: 'depth at least',
  minHop: 'hops at least',
  maxHop: 'hops at most',
  matched: 'chains run at all',
  sharedWith: 'ranges shared with',
  refusedBy: 'refused by the',
  answer: 'a judge’s answer',
  modal: 'a latest panel that leads with',
  vote: 'a latest panel with a vote for',
} satisfies { [Key in keyof RunFilter]?: string };

/** Such as `level L1 or L2, and model openai/a`. Null for a filter that keeps every run that can be scored. */
export function filterText(filter: object, names?: DisplayNames): string | null {
  const conditions = Object.entries(filter)
    .filter(([key, value]) => value !== undefined && !(key === 'origin' && value === 'own'))
    .map(([key, value]) => {
      const values = [value].flat().map((one) => names?.get(one) ?? one);
      return `${WORDING[key] ?? key} ${values.join(' or ')}`;
    });
  return conditions.sort().join(', and ') || null;
}
