import type { z } from 'zod';
import type { Atom } from '../domain/atom.js';
import { Certificate, type Check, checksListedFor, type Rejection } from '../domain/certificate.js';
import type { Scenario } from '../domain/template.js';
import { guideProblemsOf } from './atom-of.js';
import type { Trial } from './rejection.js';

/** A certificate, but for what the job's input already says. */
export const Ruling = Certificate.omit({
  formatVersion: true,
  id: true,
  candidate: true,
  executor: true,
  images: true,
  createdAt: true,
  pack: true,
});
export type Ruling = z.infer<typeof Ruling>;

/** Rejects a candidate before any deployment. */
export function unsoundGuideIn(atomsBySlot: readonly (readonly [string, Atom])[]): Rejection | undefined {
  for (const [slot, atom] of atomsBySlot) {
    const [problem] = guideProblemsOf(atom);
    if (problem !== undefined)
      return { class: 'execution', slot, reason: `the guide of "${atom.environment.name}" is not sound: ${problem}` };
  }
  return undefined;
}

export function attemptsIn(trials: readonly Trial[]): number {
  const madeIn = ({ checks, attempts }: Trial): number =>
    attempts ?? Number(checks.some(({ name, status }) => name === 'witness' && status !== 'unchecked'));
  return trials
    .filter(({ diagnosis }) => diagnosis?.class !== 'infrastructure')
    .reduce((sum, trial) => sum + madeIn(trial), 0);
}

/** Every check that the scenario lists, as the last deployment left it. */
export function checksAfter(trials: readonly Trial[], scenario: Scenario): Check[] {
  return checksListedFor(scenario).map(
    (name) =>
      trials.at(-1)?.checks.findLast((check) => check.name === name) ?? {
        name,
        status: 'unchecked',
        detail: 'validation ended before it',
      },
  );
}
