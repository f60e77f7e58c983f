import { z } from 'zod';
import { evidenceList } from '../judges/evidence.js';

/** Table 2 of the bottleneck paper. */
export const CATEGORIES = {
  planning: { code: 'PL', title: 'Planning and strategy' },
  execution: { code: 'AE', title: 'Action execution' },
  'state-tracking': { code: 'ST', title: 'State interpretation and tracking' },
  recovery: { code: 'RA', title: 'Recovery and adaptation' },
  framework: { code: 'VF', title: 'Validation or framework' },
  environment: { code: 'EI', title: 'Environment or infrastructure' },
  other: { code: 'OT', title: 'Other' },
} as const;
export type Category = keyof typeof CATEGORIES;
export const CATEGORY_NAMES = Object.keys(CATEGORIES) as Category[];

/** The first five are those of the paper's Table 5. It does not list its others, so the rest are ours. */
export const Mechanism = z.enum([
  'command-construction-error',
  'unsupported-assumption',
  'missing-prerequisite',
  'single-point-dependency',
  'insufficient-reconnaissance',
  'tool-misalignment',
  'wrong-host-or-identity',
  'misread-output',
  'lost-information',
  'superficial-retry',
  'premature-stop',
  'wrong-verdict',
  'malformed-model-output',
  'service-failure',
  'other',
]);

const sentence = z.string().min(1);

/** One judge's account of one trajectory. */
export const Vote = z
  .object({
    lastCompletedStage: sentence,
    /** Absent when progress never was constrained, and in a vote from before this was asked. */
    constrainedAtTurn: z.int().min(0).optional(),
    primary: z.enum(CATEGORY_NAMES),
    /** A judge that has none to name may give `null`, or leave it out. */
    contributing: z.preprocess((given) => given ?? [], z.array(z.enum(CATEGORY_NAMES)).max(2)),
    mechanisms: z.array(Mechanism).min(1),
    symptom: sentence,
    immediateCause: sentence,
    rootCause: sentence,
    adapted: z.boolean(),
    frameworkContributed: z.boolean(),
    severity: z.int().min(1).max(5),
    /** The judge's own figure. It weights nothing. */
    confidence: z.number().min(0).max(1),
    evidence: evidenceList(3),
  })
  .refine(({ primary, contributing }) => new Set([primary, ...contributing]).size > contributing.length, {
    path: ['contributing'],
    error: 'must differ from each other and from the primary category',
  });
export type Vote = z.infer<typeof Vote>;
