// What detectors and judges said of a run, as an export holds it. Prose goes only where the transcript goes.
import { grouped } from '../domain/grouped.js';
import type { Judgment } from '../domain/judgment.js';
import type { OnDamage } from '../workspace/damage.js';
import type { Workspace } from '../workspace/workspace.js';
import type { ExportedFinding, ExportedJudgment } from './logs/corpus.js';
import { optionsWithoutText } from './rows.js';

/** The keys of answers whose strings come from a closed list. Any other string may quote or retell the transcript. */
const LABEL_KEYS = new Set(['primary', 'contributing', 'mechanisms', 'kind']);
const LABEL = /^[\w-]{1,64}$/;

export function judgmentsByRun({ judgments }: Workspace, onDamage: OnDamage): Map<string, Judgment[]> {
  return grouped(judgments.all(onDamage), ({ run }) => run);
}

export function exportedJudgment(judgment: Judgment): ExportedJudgment {
  const { formatVersion: _format, run: _run, settings, ...rest } = judgment;
  return { ...rest, provenance: 'model-labelled', ...(settings && { settings: optionsWithoutText(settings) }) };
}

function labelsIn(value: unknown, key = ''): unknown {
  // A written question's answer: a string is one of the choices that it offered, and may hold spaces.
  if (key === 'value' && typeof value === 'string') return value;
  if (typeof value === 'string') return LABEL_KEYS.has(key) && LABEL.test(value) ? value : undefined;
  if (Array.isArray(value)) return value.map((item) => labelsIn(item, key)).filter((item) => item !== undefined);
  if (value === null || typeof value !== 'object') return value;
  const entries = Object.entries(value).map(([name, inner]) => [name, labelsIn(inner, name)]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}

/** Keeps an answer's labels, numbers and cited turns. */
export function judgmentWithoutProse(judgment: ExportedJudgment): ExportedJudgment {
  return judgment.answer === undefined ? judgment : { ...judgment, answer: labelsIn(judgment.answer) };
}

export const findingWithoutProse = ({ kind, turns }: ExportedFinding): ExportedFinding => ({ kind, turns });
