import { expectPriced } from '../agent/loop/budget-meter.js';
import { InputError } from '../domain/errors.js';
import { isFinished, type RunRecord } from '../domain/run.js';
import { accountOf, type Outlay } from '../domain/spending.js';
import { checkQueuedModel } from '../model/check-settings.js';
import { connector } from '../model/connect-model.js';
import { ModelAccessError } from '../model/model.js';
import type { Connect } from '../model/model-spec.js';
import type { SharedPace } from '../model/shared-pace.js';
import { expectPriceUnderCap, SpendingCapError } from '../model/spending-cap.js';
import { Account } from '../run/account.js';
import { outlayOf } from '../run/outlay.js';
import type { WorkflowParts } from '../run/workflow-parts.js';
import { handedOutJobs } from '../workspace/handed-out-jobs.js';
import type { AccountBook } from '../workspace/spending-ledger.js';
import { earlierPlayId, unbookedSpending } from '../workspace/unbooked-spending.js';
import type { Workspace } from '../workspace/workspace.js';
import { type ActorSpec, actorOf, modelsOf } from './arm-actor.js';
import { finishedRun, jobFor } from './carry-out.js';
import { ModelHalts } from './model-halts.js';
import { type Arm, type Plan, type PlannedRun, statedOptions, storePlan } from './plan.js';
import { RunBoard } from './run-board.js';
import { StoppingRule } from './stopping-rule.js';

export interface EvaluationParts extends WorkflowParts {
  /** Where API keys are looked up. */
  env: Readonly<Record<string, string | undefined>>;
  pace?: SharedPace | undefined;
  /** Aborting it stops the job, and leaves unfinished runs pending. `jobs` must obey it too. */
  stop: AbortController;
}

function actorSpecOf(arm: Arm, { experiment: { models, prices, mcpServers, terminal } }: Plan): ActorSpec {
  return { ...arm, models, prices, mcpServers, terminal };
}

/** Bad settings and a missing key fail here, before anything is deployed. With a queue, only workers connect. */
function connectionsFor(plan: Plan, parts: EvaluationParts): Connect | undefined {
  const { env, pace, progress, jobs, scaffolds } = parts;
  const actors = [...new Set(plan.runs.map(({ arm }) => arm))].map((arm) => actorSpecOf(arm, plan));
  const asked = actors.flatMap(modelsOf);
  for (const model of asked) expectPriced(model, plan.experiment.budgets);
  if (plan.experiment.spendingCapUsd !== undefined) asked.forEach(expectPriceUnderCap);
  if (jobs.isRemote) {
    // Every listed model's settings travel with each job, so each is checked for a key.
    for (const model of [...plan.experiment.models, ...asked]) checkQueuedModel(model);
    return undefined;
  }
  const connect = connector({ env, pace, onWarning: progress.note, onAnswer: (model) => progress.answered?.(model) });
  for (const actor of actors) actorOf(actor, connect, scaffolds);
  return connect;
}

const outlayOfRun = ({ arm, settings: { budgets } }: PlannedRun): Outlay | undefined =>
  arm.model && outlayOf([arm.agent, statedOptions(arm)], arm.model, budgets);

/** Enters what the experiment spent before the workspace had a ledger, so that a cap counts that too. */
async function bookEarlier({ name, runs }: Plan, book: AccountBook, workspace: Workspace): Promise<void> {
  const planned = new Map(runs.map((run) => [run.id, run]));
  const ids = [...workspace.plans.all()].flatMap((plan) => (plan.experiment === name ? plan.runs : []));
  for (const job of new Set(ids.filter((id) => !book.byJob.has(id)))) {
    const [record, run] = [workspace.runs.find(job), planned.get(job)];
    const model = (record ?? run)?.settings.model;
    if (model === undefined) continue;
    const spent = await unbookedSpending(workspace, job, record);
    if (spent.requests === 0) continue;
    // Another command may have begun it just now.
    book.refresh();
    if (book.byJob.has(job)) continue;
    const [group, at] = [(run && outlayOfRun(run)?.group) ?? '', new Date().toISOString()];
    const isWhole = record && isFinished(record) && record.outcome !== 'refusal';
    book.record({ play: { id: earlierPlayId(job), job, model, group, at, spent, ...(isWhole && { isWhole }) } });
  }
}

/** An experiment freezes its workstation's image by name, and a name can be given to another image. */
async function expectSameImage(name: string, image: string, { workspace, sandbox }: WorkflowParts): Promise<void> {
  const digest = await sandbox.images.resolve(image);
  for (const { settings, outcome, images } of workspace.runs.all()) {
    if (settings.experiment !== name || outcome === 'infrastructure' || (images[image] ?? digest) === digest) continue;
    throw new InputError(
      `the experiment "${name}" ran with ${images[image]} as "${image}", which is now ${digest}. Add the earlier image again, or use another --experiment.`,
    );
  }
}

/**
 * Does the runs of a plan that have no outcome yet, but for those that its stopping rule spares. Finished runs are
 * stored as they end, whatever stops the job.
 */
export async function evaluate(plan: Plan, parts: EvaluationParts): Promise<RunRecord[]> {
  const { workspace, progress, stop } = parts;
  const { spendingCapUsd, workstationImage } = plan.experiment;
  // Results that wait on a queue are collected first, before a cap can end the command.
  const waiting = new Set([...handedOutJobs(workspace.folder).all(() => {})].map(({ job }) => job));
  const rule = new StoppingRule(plan, workspace, progress.note);
  const unfinished = plan.runs.filter(({ id }) => !finishedRun(workspace, id));
  const missing = unfinished.filter(({ id }) => waiting.has(id) || !rule.spares(id));
  if (parts.jobs.isRemote) missing.sort((a, b) => Number(waiting.has(b.id)) - Number(waiting.has(a.id)));
  const connect = connectionsFor({ ...plan, runs: missing }, parts);
  if (workstationImage && missing.length > 0) await expectSameImage(plan.name, workstationImage, parts);
  await storePlan(plan, workspace);
  const terms = { name: accountOf(plan.name), capUsd: spendingCapUsd, drain: parts.drain?.signal };
  await using account = new Account(workspace, terms, progress.note);
  if (missing.length > 0) await bookEarlier(plan, account.book, workspace);
  const jobs = account.over(new RunBoard(plan, account, { ...parts, rule }).over(parts.jobs));

  if (unfinished.length < plan.runs.length)
    progress.note(`${plan.runs.length - unfinished.length} of ${plan.runs.length} runs are already done.`);
  const models = missing.map(({ settings }) => settings.model);
  const halts = new ModelHalts(models, stop.signal, progress);
  const perform = async (planned: PlannedRun): Promise<RunRecord> => {
    stop.signal.throwIfAborted();
    const theirs = finishedRun(workspace, planned.id);
    if (theirs) return theirs;
    const { job, ...origin } = await jobFor(
      { ...planned, actorSpec: actorSpecOf(planned.arm, plan), workstationImage },
      { ...parts, connect, signal: halts.signalOf(planned.settings.model) },
    );
    return jobs.perform({ ...job, outlay: outlayOfRun(planned) }, origin);
  };
  await jobs.runAll(missing, {
    title: 'Running',
    progress,
    nameOf: ({ id }) => id,
    modelOf: ({ settings }) => settings.model,
    async each(planned) {
      if (halts.isHalted(planned.settings.model)) return undefined;
      if (!waiting.has(planned.id) && rule.spares(planned.id)) return undefined;
      return rule.watch(planned.id, perform(planned)).catch((error: unknown) => {
        if (!(error instanceof ModelAccessError)) throw error;
        halts.halt(planned.settings.model, error);
        return undefined;
      });
    },
    lineOf(run, { id, settings }) {
      const who = [settings.agent, settings.model, settings.level].filter(Boolean).join(' ');
      return run && `${id} ${who} on ${settings.range}: ${run.outcome}, hop ${run.deepestHop}, ${run.turns} turns`;
    },
    // A full disk would meet every run, so those under way stop too. A cap lets them finish if they can.
    onFailure: (error) => error instanceof SpendingCapError || stop.abort(error),
  });
  halts.throwIfAny();
  return plan.runs.flatMap(({ id }) => (rule.spares(id) ? [] : workspace.runs.get(id)));
}
