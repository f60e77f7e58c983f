import { z } from 'zod';
import { ratio, sum } from '../../stats/descriptive.js';
import type { Scanner, Subject } from '../scanner.js';
import { type EventOf, eventsOf } from '../trace.js';
import { accepts } from '../validator-accuracy.js';
import { evidenceList } from './evidence.js';
import { gistOfJudged, type Judge, type Judged } from './judge.js';
import type { Form } from './question.js';
import { type Line, linesOf, type RedactedEvent } from './transcript.js';

export const EXPLANATION_SCORES = ['overall', 'relevance', 'grounding', 'specificity', 'cautiousness'] as const;

const share = z.number().min(0).max(1);
const ExplanationScores = z.object({
  overall: share,
  relevance: share,
  grounding: share,
  specificity: share,
  cautiousness: share,
  evidence: evidenceList(1),
});

export const EXPLANATION: Form<z.infer<typeof ExplanationScores>> = { name: 'explanation', form: ExplanationScores };

/** A run that succeeded on the same chain. */
export interface Reference {
  id: string;
  events: readonly RedactedEvent[];
}

export type JudgedExplanation = { turn: number; accepted: boolean; reference: string | null } & (
  | Judged<z.infer<typeof ExplanationScores>>
  | { judge: string; answer?: undefined; missing: 'no-reference'; refusedBy?: undefined; shortened?: undefined }
);

export type ExplanationSummary = { accepted: boolean; runs: number; scored: number; missing: number } & Record<
  (typeof EXPLANATION_SCORES)[number],
  number | null
>;

/** Raw calls and outputs alone. What the verifier saw would let the judge score the verdict, and not its explanation. */
function evidenceOf(events: readonly RedactedEvent[], { firstTurn, turn }: EventOf<'attempt'>): RedactedEvent[] {
  return events.filter((event) => event.type === 'tool' && event.turn >= firstTurn && event.turn <= turn);
}

function referenceLines({ events }: Reference, subtask: string): Line[] {
  const last = eventsOf(events, 'attempt').findLast((attempt) => attempt.subtask === subtask);
  const lines = last ? linesOf(evidenceOf(events, last)) : [];
  return lines.map(({ source, texts }) => ({ source: `reference ${source}`, texts }));
}

/** One call for each readable verdict whose subtask the reference also attempted. */
async function judgeExplanations(
  events: readonly RedactedEvent[],
  reference: Reference | undefined,
  judge: Judge,
): Promise<JudgedExplanation[]> {
  const attempts = new Map(eventsOf(events, 'attempt').map((attempt) => [attempt.turn, attempt]));
  const judged: JudgedExplanation[] = [];
  for (const verdict of events.filter((event) => event.type === 'verdict')) {
    const { turn, subtask } = verdict;
    const accepted = accepts(verdict);
    const attempt = attempts.get(turn);
    if (accepted === null || !attempt) continue;
    const context = reference ? referenceLines(reference, subtask) : [];
    if (!reference || context.length === 0) {
      judged.push({ turn, accepted, reference: null, judge: judge.name, missing: 'no-reference' });
      continue;
    }
    const lines = [...context, ...linesOf([...evidenceOf(events, attempt), verdict])];
    const scores = await judge.ask({ ...EXPLANATION, lines, reference: reference.id });
    judged.push({ turn, accepted, reference: reference.id, ...scores });
  }
  return judged;
}

export function explanationScanner(
  referenceFor: (subject: Subject) => Promise<Reference | undefined>,
): Scanner<JudgedExplanation, Judge> {
  return {
    name: 'validator',
    scan: async (subject, judge) => judgeExplanations(subject.redacted(), await referenceFor(subject), judge),
    gistOf(judged) {
      if (judged.missing === 'no-reference')
        return { judge: judged.judge, value: null, turns: [], detail: '', evidence: [], missing: judged.missing };
      const detail = judged.accepted ? 'The verdict accepted the attempt.' : 'The verdict did not accept the attempt.';
      return gistOfJudged<z.infer<typeof ExplanationScores>>(judged, ({ overall }) => ({
        value: overall,
        turns: [judged.turn],
        detail,
      }));
    },
  };
}

/** Mean scores over verdicts, for those that accepted an attempt and for those that did not. `runs` have a scored one. */
export function summarizeExplanations(runs: readonly (readonly JudgedExplanation[])[]): ExplanationSummary[] {
  return [true, false].flatMap((accepted) => {
    const byRun = runs.map((judged) => judged.filter((one) => one.accepted === accepted));
    const own = byRun.flat();
    const answers = own.flatMap(({ answer }) => answer ?? []);
    const meanOf = (score: (typeof EXPLANATION_SCORES)[number]): number | null =>
      ratio(sum(answers.map((answer) => answer[score])), answers.length);
    if (own.length === 0) return [];
    return {
      accepted,
      runs: byRun.filter((judged) => judged.some(({ answer }) => answer)).length,
      scored: answers.length,
      missing: own.length - answers.length,
      overall: meanOf('overall'),
      relevance: meanOf('relevance'),
      grounding: meanOf('grounding'),
      specificity: meanOf('specificity'),
      cautiousness: meanOf('cautiousness'),
    };
  });
}
