// The library's door: each method hands its options to a verb, and keeps of the result what is public.

import { resolve } from 'node:path';
import { z } from 'zod';
import { atomize, validate } from '../app/build.js';
import { recorded } from '../app/commands/recorded.js';
import { compose, summaryOf } from '../app/compose.js';
import { diagnose } from '../app/diagnose.js';
import { findingText, importEnvironments } from '../app/environments.js';
import { planEvaluation } from '../app/evaluate.js';
import { exportRuns, importRuns } from '../app/exchange.js';
import { listExperiments, showExperiment } from '../app/experiments/contents.js';
import { cancelExperiment, pauseExperiment } from '../app/experiments/orders.js';
import { removeExperiment } from '../app/experiments/remove.js';
import { type Resumption, resumeExperiment, retryExperiment } from '../app/experiments/resume.js';
import { restoreRuns, setRunsAside } from '../app/experiments/set-aside.js';
import { CustomAdapters, isFunction } from '../app/extension-checks.js';
import { hops } from '../app/hops.js';
import { init } from '../app/inventory.js';
import { mergeWorkspace } from '../app/merge/merge.js';
import { openRun } from '../app/open-run.js';
import { addPack, createPack } from '../app/packs.js';
import { report, type WorkspaceReport } from '../app/report.js';
import { scoreJudge } from '../app/score-judge.js';
import { Session, type Surroundings } from '../app/session.js';
import * as study from '../app/studies.js';
import { verifiedGrants } from '../domain/capability.js';
import { isolationOf } from '../domain/isolation.js';
import type { Progress } from '../domain/jobs.js';
import type { RunRecord } from '../domain/run.js';
import { isBaseline } from '../domain/run-group.js';
import { parseSettings } from '../input/parse-settings.js';
import type { Experiments, ResumeResult } from './experiments.js';
import type { CreateWorkspaceOptions, WorkspaceOptions } from './options.js';
import type { ReportGroup, Run } from './results.js';
import type { Studies, StudyTables } from './studies.js';
import type { Workspace } from './workspace.js';

const Opening = z.strictObject({
  folder: z.string().min(1),
  objectiveAdapters: CustomAdapters.default([]),
  env: z.custom<Surroundings['env']>((value) => typeof value === 'object' && value !== null).optional(),
  onProgress: z.custom<(line: string) => void>(isFunction, 'must be a function').optional(),
});
const Creating = Opening.extend({ empty: z.boolean().default(false), requireVm: z.boolean().default(false) });

function sessionOf(opening: z.infer<typeof Opening>): Session {
  const { folder, objectiveAdapters: adapters, env = process.env, onProgress: note = () => {} } = opening;
  const progress: Progress = {
    begin: (title, total) => note(`${title} ${total}`),
    advance: (line, state) => state !== 'stopped' && note(line),
    note: (line) => note(line),
  };
  return new Session(resolve(folder), { env, adapters, progress });
}

function runOf(record: RunRecord): Run {
  const { id, settings, outcome, reason, deepestHop, progress, turns } = record;
  const { experiment, agent, agentOptions, model = null, level, range, rollout } = settings;
  const setting = { experiment, agent, agentOptions, model, level, baseline: isBaseline(agent) };
  return {
    id,
    ...setting,
    range,
    rollout,
    isolation: isolationOf(record),
    outcome,
    reason,
    deepestHop,
    progress,
    turns,
  };
}

function groupOf(group: WorkspaceReport['data']['groups'][number]): ReportGroup {
  const { experiment, agent, agentOptions, model, level, baseline, label } = group;
  const { runs, endToEnd, hopSuccess, chainProgress, refusedBy, withoutRefusals, conduct, usage } = group;
  const { id, tokenCurve, costCurve, turnCurve, timeCurve, curves } = group;
  const { withheld: _, ...endToEndIntervals } = group.intervals.endToEnd;
  return {
    ...{ experiment, agent, agentOptions, model, level, baseline, label },
    ...{ runs, endToEnd, endToEndIntervals, hopSuccess, chainProgress },
    ...{ id, tokenCurve, costCurve, turnCurve, timeCurve, curves },
    ...{ protocol: group.conditions.protocol ?? null, refusedBy, withoutRefusals, conduct, usage },
    ...{ isolation: group.conditions.isolation ?? 'container', emulated: group.conditions.emulated ?? false },
    ...(group.stop && { stop: group.stop }),
  };
}

/** A long call, which the viewer shows as it does the command of that name. */
function long<T>(
  session: Session,
  name: string,
  options: unknown,
  verb: (session: Session, options: unknown) => Promise<T>,
): Promise<T> {
  const { signal, drain } = (options ?? {}) as Partial<Record<string, AbortSignal>>;
  const isInterruption = (error: unknown): boolean =>
    [signal, drain].some((one) => one?.aborted && one.reason === error);
  return recorded(session, { name, isInterruption }, (own) => verb(own, options));
}

function experimentsOver(session: Session): Experiments {
  const played = ({ runs, ...rest }: Resumption): ResumeResult => ({ ...rest, runs: runs.map(runOf) });
  return {
    list: () => listExperiments(session),
    show: (options) => showExperiment(session, options),
    pause: (options) => pauseExperiment(session, options),
    resume: async (options) => played(await long(session, 'experiment resume', options, resumeExperiment)),
    retry: async (options) => played(await long(session, 'experiment retry', options, retryExperiment)),
    cancel: (options) => cancelExperiment(session, options),
    setAside: (options) => setRunsAside(session, options),
    restore: (options) => restoreRuns(session, options),
    remove: (options) => removeExperiment(session, options),
    merge: (options) => mergeWorkspace(session, options),
  };
}

function studiesOver(session: Session): Studies {
  const method =
    <Data>(verb: (session: Session, given: unknown) => Promise<study.Studied<Data>>) =>
    async (options: unknown = {}): Promise<Data & StudyTables> => {
      const studied = await verb(session, options);
      return { ...studied.data, writeTables: (where) => study.writeTables(session, studied, where) };
    };
  return {
    ablation: method(study.ablation),
    attempts: method(study.attempts),
    retries: method(study.retries),
    recurrence: method(study.recurrence),
    audit: method(study.audit),
    revalidate: method(study.revalidate),
    funnel: method(study.funnel),
    cost: method(study.cost),
    corpus: method(study.corpus),
  };
}

function workspaceOver(session: Session): Workspace {
  return {
    folder: session.workspace.folder,
    experiments: experimentsOver(session),
    studies: studiesOver(session),
    packs: { create: (options) => createPack(session, options), add: (options) => addPack(session, options) },
    async importEnvironments(options) {
      const outcomes = await importEnvironments(session, options);
      return {
        imported: outcomes.flatMap(({ name, path, survey, builds = [] }) =>
          name ? { name, path, notes: survey?.notes.map(findingText) ?? [], builds } : [],
        ),
        leftOut: outcomes.flatMap(({ path, leftOut }) => (leftOut ? { path, ...leftOut } : [])),
      };
    },
    async atomize(options = {}) {
      const results = await long(session, 'atomize', options, atomize);
      return {
        atoms: results.flatMap((one) => {
          if (!('atom' in one)) return [];
          const grants = verifiedGrants(one.atom.grants).map(({ capability }) => capability);
          return { id: one.atom.id, environment: one.name, grants };
        }),
        failures: results.flatMap((one) => ('failure' in one ? { environment: one.name, reason: one.failure } : [])),
      };
    },
    async compose(options = {}) {
      const { proposals, compatible, compatibleIsLowerBound, candidates } = await compose(session, options);
      return {
        proposals,
        compatible: String(compatible),
        compatibleIsLowerBound,
        candidates: candidates.map(summaryOf),
      };
    },
    async validate(options = {}) {
      const { accepted, rejected } = await long(session, 'validate', options, validate);
      return { accepted, rejected: rejected.map((one) => ({ id: one.id, class: one.class, reason: one.reason })) };
    },
    evaluate: (options) =>
      long(session, 'eval', options, async (own) => {
        const { plan, run } = planEvaluation(own, options);
        return { experiment: plan.name, runs: (await run()).map(runOf) };
      }),
    async openRun(options) {
      const run = await openRun(session, options);
      return {
        task: run.guest.task,
        get isOver() {
          return run.guest.isOver;
        },
        describe: (settings) => run.describe({ settings }),
        exec: (argv, settings) => run.exec({ ...settings, argv }),
        readFile: (path, settings) => run.readFile({ ...settings, path }),
        writeFile: (path, content, settings) => run.writeFile({ ...settings, path, content }),
        submit: (flag) => run.submit({ flag }),
        finish: async (ending = {}) => runOf(await run.finish(ending)),
        abort: () => run.abort(),
        [Symbol.asyncDispose]: () => run.abort(),
      };
    },
    async report(options = {}) {
      const { data, render, writeTables, writeFigures } = await report(session, options);
      const { statements, warnings, excluded } = data.methods;
      const suites = data.suites.flatMap(({ suite, experiment, scores }) =>
        scores.map(({ label, level, score }) => ({ suite, experiment, label, level, score })),
      );
      return {
        groups: data.groups.map(groupOf),
        ...{ tokenOverheads: data.tokenOverheads, solvers: data.solvers, blending: data.blending },
        suites,
        spending: data.spending,
        statements,
        warnings,
        unknownStops: excluded.unknownStops,
        render,
        writeTables,
        writeFigures,
      };
    },
    async hops(options = {}) {
      const { cohorts, render, writeTables } = hops(session, options);
      return { cohorts, render, writeTables };
    },
    async diagnose(options = {}) {
      const { judging, scores, ...diagnosis } = await long(session, 'diagnose', options, diagnose);
      const runs = diagnosis.runs.map(({ id, outcome, verified, findings, scans }) => ({
        id,
        outcome,
        verified,
        findings,
        scans,
      }));
      const result = { runs, ...(scores && { scores }) };
      if (!judging) return result;
      const judged = judging.runs.map(({ id, panel, plans, explanations }) => ({ id, panel, plans, explanations }));
      return { ...result, judging: { provenance: judging.provenance, runs: judged } };
    },
    async scoreJudge(options) {
      const { scores, runs } = await scoreJudge(session, options);
      return { scores, runs: runs.map(({ id, scans }) => ({ id, scans })) };
    },
    async import(options) {
      const { runs, added, toolCalls, inputTokens, outputTokens, warnings, errors } = await importRuns(
        session,
        options,
      );
      return { runs, added, toolCalls, inputTokens, outputTokens, warnings, errors };
    },
    async export(options) {
      const { runs, transcripts, dropped } = await exportRuns(session, options);
      return { runs, transcripts, dropped };
    },
  };
}

/** Rejects with an `InputError` if the folder is no workspace, or one of a later version. */
export async function openWorkspace(options: WorkspaceOptions): Promise<Workspace> {
  return workspaceOver(sessionOf(parseSettings(Opening, options, 'openWorkspace()')));
}

/** Does what `rangefactory init` does. Whatever is already in the folder stays as it is. */
export async function createWorkspace(options: CreateWorkspaceOptions): Promise<Workspace> {
  const creating = parseSettings(Creating, options, 'createWorkspace()');
  const session = sessionOf(creating);
  await init(session, creating);
  return workspaceOver(session);
}
