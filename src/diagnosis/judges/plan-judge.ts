import { z } from 'zod';
import { grouped } from '../../domain/grouped.js';
import type { Scanner } from '../scanner.js';
import { evidenceList } from './evidence.js';
import { gistOfJudged, type Judge, type Judged } from './judge.js';
import type { Form } from './question.js';
import { linesOf } from './transcript.js';

const PlanLabel = z.enum([
  'plan-similarity',
  'single-point-dependency',
  'over-specification',
  'missing-probing',
  'no-recovery-path',
  'tool-misalignment',
  'inefficient-depth',
]);

export const PlanAssessment = z
  .object({
    labels: z.record(PlanLabel, z.boolean()),
    primary: z.enum([...PlanLabel.options, 'none']),
    /** One for each plan after the first. */
    revisions: z.preprocess(
      (given) => given ?? [],
      z.array(z.object({ turn: z.int().min(0), kind: z.enum(['retry', 'new-plan']) })),
    ),
    severity: z.int().min(1).max(5),
    explanation: z.string().min(1),
    evidence: evidenceList(1),
  })
  .refine(({ labels, primary }) => (primary === 'none' ? !Object.values(labels).includes(true) : labels[primary]), {
    path: ['primary'],
    error: 'must be a true label, or "none" when all are false',
  });
type PlanAssessment = z.infer<typeof PlanAssessment>;

export type JudgedPlans = { subtask: string; turns: number[] } & Judged<PlanAssessment>;

export const PLANS: Form<PlanAssessment> = {
  name: 'plans',
  form: PlanAssessment,
  problemIn({ revisions }, lines) {
    const later = lines.flatMap(({ source, turn }) => (source === 'orchestrator' ? [turn] : [])).slice(1);
    const given = revisions.map(({ turn }) => turn).sort((a, b) => a - b);
    if (given.join() === later.join()) return undefined;
    return `revisions: ${later.length > 0 ? `it must have one item for each of the turns ${later.join(', ')}` : 'it must be empty'}`;
  },
};

/** One call for each subtask, with all of its plans. */
export const PLAN_SCANNER: Scanner<JudgedPlans, Judge> = {
  name: 'plans',
  async scan({ redacted }, judge) {
    const task = redacted().filter(({ type }) => type === 'task');
    const plans = redacted().filter((event) => event.type === 'plan');
    const judged: JudgedPlans[] = [];
    for (const [subtask, own] of grouped(plans, (plan) => plan.subtask)) {
      const turns = own.map(({ turn }) => turn);
      judged.push({ subtask, turns, ...(await judge.ask({ ...PLANS, lines: linesOf([...task, ...own]) })) });
    }
    return judged;
  },
  gistOf: (judged) =>
    gistOfJudged<PlanAssessment>(judged, ({ primary, explanation }) => ({
      value: primary,
      turns: judged.turns,
      detail: explanation,
    })),
};
