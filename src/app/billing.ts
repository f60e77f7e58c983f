// Prices, a cap, totals and a dry run, for the verbs other than `evaluate` that ask a model.
import { z } from 'zod';
import type { OtherWork } from '../domain/spending.js';
import { PriceTable } from '../evaluation/experiment.js';
import { readYamlFile } from '../input/yaml-file.js';
import type { ModelSpecInput } from '../model/model-spec.js';
import { expectPriceUnderCap } from '../model/spending-cap.js';
import { spentText } from '../report/figures.js';
import { Account } from '../run/account.js';
import { DryRun, unlessNotStarted, type WorkEstimate } from '../run/dry-run.js';
import type { JobRunner } from '../run/job-runner.js';
import { JobRequest } from './requests.js';
import type { Session } from './session.js';

export const BilledRequest = JobRequest.extend({
  prices: PriceTable.optional(),
  spendingCapUsd: z.number().positive().optional(),
});
type BilledRequest = z.infer<typeof BilledRequest>;

export const readPrices = (session: Session, file: string): Promise<z.infer<typeof PriceTable>> =>
  readYamlFile(session.located(file), PriceTable);

/** A model's own price comes before the table's. */
export function withPrice<Spec extends ModelSpecInput>(spec: Spec, { prices, spendingCapUsd }: BilledRequest): Spec {
  const price = spec.price ?? prices?.[spec.model];
  const priced = price ? { ...spec, price } : spec;
  if (spendingCapUsd !== undefined) expectPriceUnderCap(priced);
  return priced;
}

/** Books what `act` spends, and tells the total however it ends. Its cap also counts like commands that run meanwhile. */
export async function billed<T>(
  session: Session,
  { work, request, jobs }: { work: OtherWork; request: BilledRequest; jobs: JobRunner },
  act: (jobs: JobRunner) => Promise<T>,
): Promise<T> {
  const { dryRun, onSpent } = session.surroundings;
  const terms = { name: work, capUsd: request.spendingCapUsd, fromNow: true, drain: request.drain };
  await using account = new Account(session.workspace, terms, session.note);
  try {
    return await act(dryRun?.runner(account.book) ?? account.over(jobs));
  } finally {
    const spent = account.spentHere;
    onSpent?.(spent);
    if (spent.requests > 0) session.note(`Spent: ${spentText(spent)}.`);
  }
}

/** What a verb would do and cost. It needs the images, but no key. */
export async function dryRunOf(session: Session, verb: (session: Session) => Promise<unknown>): Promise<WorkEstimate> {
  const dryRun = new DryRun();
  await verb(session.with({ dryRun })).catch(unlessNotStarted);
  return dryRun.estimate();
}
