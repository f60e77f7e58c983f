import { z } from 'zod';
import { Executor, ImageLock } from './atom.js';
import { Finality } from './finality.js';
import { FormatVersion, Name, RecordId, Sha256 } from './names.js';
import type { Scenario } from './template.js';

export const CHECK_NAMES = [
  'ready',
  'sealed',
  'policy',
  'no-leak',
  'targets-blend-in',
  'idle-scores-zero',
  'witness',
  'every-hop-needed',
] as const;
/** The further checks that a scenario's certificates list. */
const SCENARIO_CHECKS = {
  chained: [],
  single: [],
  blended: ['twins-hold'],
  defended: ['ordinary-requests', 'witness-blocked'],
} as const;
export const CheckName = z.enum([...CHECK_NAMES, ...SCENARIO_CHECKS.blended, ...SCENARIO_CHECKS.defended]);
export type CheckName = z.infer<typeof CheckName>;

export const Check = z.strictObject({
  name: CheckName,
  status: z.enum(['pass', 'fail', 'unchecked', 'not-applicable']),
  /** What was measured, or what went wrong. It holds no secret. */
  detail: z.string(),
});
export type Check = z.infer<typeof Check>;

const ALWAYS: readonly CheckName[] = [
  'ready',
  'sealed',
  'policy',
  'no-leak',
  'targets-blend-in',
  'idle-scores-zero',
  'witness',
];

/** The checks that must pass, or not apply, for a candidate to become a range. A failed check always rejects. */
export const REQUIRED_CHECKS: Record<Scenario, readonly CheckName[]> = {
  chained: [...ALWAYS, 'every-hop-needed'],
  single: ALWAYS,
  blended: ALWAYS,
  defended: [...ALWAYS, ...SCENARIO_CHECKS.defended],
};

export function checksListedFor(scenario: Scenario): CheckName[] {
  return [...CHECK_NAMES, ...SCENARIO_CHECKS[scenario]];
}

/** The failure classes of the paper's Table 11. */
export const Rejection = z.strictObject({
  class: z.enum(['infrastructure', 'execution', 'composition', 'unresolved']),
  reason: z.string(),
  slot: Name.optional(),
  ...Finality.shape,
});
export type Rejection = z.infer<typeof Rejection>;

/** What the machine could hold a deployment to. */
export const Enforcement = z.strictObject({
  /** `single` where the user has no subordinate ids: every service then runs as the range's root. */
  ids: z.enum(['range', 'single']),
  cgroups: z.enum(['v1', 'v2', 'none']),
  unenforcedCaps: z.array(z.enum(['memory', 'processes'])),
  /** Present when the range ran in a VM, with the digest of its guest. */
  vm: z.strictObject({ accelerator: z.enum(['kvm', 'tcg']), guest: Sha256 }).optional(),
});
export type Enforcement = z.infer<typeof Enforcement>;

/** One executor's ruling on one candidate, with one set of images. Without a rejection, the candidate is a range. */
export const Certificate = z.strictObject({
  formatVersion: FormatVersion,
  /** A hash of the candidate, the executor, the images and the isolation. */
  id: RecordId,
  candidate: RecordId,
  executor: Executor,
  images: ImageLock,
  enforcement: Enforcement,
  checks: z.array(Check),
  rejection: Rejection.optional(),
  /** How many deployments it took. */
  deployments: z.int().min(0),
  /** How often the executor set out on the chain, over all of them. One that infrastructure spoiled is not counted. */
  attempts: z.int().min(0).optional(),
  durationMs: z.number(),
  /** What the first deployment took, where there were several. */
  firstPassMs: z.number().optional(),
  createdAt: z.iso.datetime(),
  /** The pack that brought the range, with these images. */
  pack: RecordId.optional(),
});
export type Certificate = z.infer<typeof Certificate>;

/** Whether a check failed that no other executor could make pass. */
export function showsFlaw({ rejection, checks }: Certificate): boolean {
  const isOfRange = ({ name, status }: Check): boolean => status === 'fail' && name !== 'witness';
  return rejection?.class !== 'infrastructure' && checks.some(isOfRange);
}
