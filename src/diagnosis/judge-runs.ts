import { isDeepStrictEqual } from 'node:util';
import { z } from 'zod';
import { InputError, orUndefined } from '../domain/errors.js';
import { grouped } from '../domain/grouped.js';
import type { Progress } from '../domain/jobs.js';
import type { WrittenQuestion } from '../domain/question.js';
import type { JobRunner, Site } from '../run/job-runner.js';
import { type StoredRun, storedRuns } from '../workspace/stored-runs.js';
import { readEvents } from '../workspace/whole-trajectory.js';
import type { Workspace } from '../workspace/workspace.js';
import { conductOf, type JudgeConduct } from './judges/conduct.js';
import {
  EXPLANATION,
  type ExplanationSummary,
  explanationScanner,
  type JudgedExplanation,
  summarizeExplanations,
} from './judges/explanation-judge.js';
import { Judge, type Judged, type JudgeParts, Refusals } from './judges/judge.js';
import { JUDGE_JOB } from './judges/judge-job.js';
import type { JudgeModel } from './judges/judge-settings.js';
import { type JudgedPlans, PLAN_SCANNER, PLANS } from './judges/plan-judge.js';
import { toolsFor } from './judges/question.js';
import { referenceFor, referencesAmong } from './judges/references.js';
import type { Labels } from './labels/label-file.js';
import { ballotsOf } from './panel/ballots.js';
import { type LabelScore, scoreAgainstLabels } from './panel/label-score.js';
import { type Panel, panelOf } from './panel/panel.js';
import { panelScanner, TRAJECTORY } from './panel/panel-scanner.js';
import { type PanelSummary, summarizePanels } from './panel/summary.js';
import type { Vote } from './panel/taxonomy.js';
import { type AnswerSummary, summarizeAnswers } from './questions/answer-summary.js';
import { formOfWritten } from './questions/question-form.js';
import { questionScanner } from './questions/question-scanner.js';
import { type Scan, scanWith, subjectOf } from './scanner.js';
import { isAgentsOwnWork } from './select-runs.js';
import { settingOf } from './setting.js';

export const Assessment = z.enum(['panel', 'plans', 'validator']);
export type Assessment = z.infer<typeof Assessment>;

export const RUNS_AT_ONCE = 4;

export interface JudgingOptions {
  /** The panel. The first also judges plans and the validator's explanations. */
  judges: readonly JudgeModel[];
  assess: readonly Assessment[];
  /** What the viewer calls the panel. Without one, it lists the judges. */
  panelName?: string | undefined;
  /** No ballot is stored. */
  isDryRun?: boolean;
  /** Every judge answers each. */
  questions?: readonly WrittenQuestion[];
  /** Withholds what the verifier saw, and the outcome. */
  blind?: boolean | undefined;
  /** The acting models under comparison. */
  cohort?: readonly string[] | undefined;
  /** The successful run to use as a reference, on its own chain. */
  reference?: string | undefined;
  labels?: Labels | undefined;
  /** No judge goes ahead of the others, so that money which may run out buys whole panels. */
  inStep?: boolean;
}

export interface JudgingParts extends Pick<Site, 'connect' | 'signal'> {
  workspace: Workspace;
  jobs: JobRunner;
  progress: Progress;
}

export interface JudgedRun {
  id: string;
  setting: string;
  model: string | null;
  panel: Panel | null;
  plans: JudgedPlans[];
  explanations: JudgedExplanation[];
  /** Those three and the answers to written questions, in the shape that all scanners share. */
  scans: Scan[];
}

/** Everything here is a model's opinion. */
export interface Judging {
  provenance: 'model-labelled';
  judges: string[];
  blind: boolean;
  conduct: JudgeConduct[];
  cohort: readonly string[] | null;
  runs: JudgedRun[];
  panels: PanelSummary;
  explanations: ({ setting: string; model: string | null } & ExplanationSummary)[];
  /** Over all settings and models, as the bottleneck paper pools them. */
  explanationsByVerdict: ExplanationSummary[];
  answers: AnswerSummary[];
  labels: LabelScore | null;
}

type Inquiry = JudgingOptions & { references: readonly StoredRun[] };

interface Opinions extends Pick<JudgedRun, 'plans' | 'explanations' | 'scans'> {
  votes: Judged<Vote>[];
}

/**
 * All that one judge says of one run. It is asked separately, and sees no other's answer. Its questions go one after
 * another, so that none follows a refusal.
 */
async function opinionsOf(
  run: StoredRun,
  model: JudgeModel,
  { judges: [first], assess, questions = [], blind = false, references }: Inquiry,
  parts: JudgeParts & JudgingParts,
): Promise<Opinions> {
  const subject = subjectOf(run, { events: await readEvents(run), outcome: run.outcome });
  const scanning = { subject, judge: new Judge(model, run.id, parts), scans: [] };
  const validator = explanationScanner((one) => referenceFor(one, references, parts.progress));
  const votes = assess.includes('panel') ? await scanWith(panelScanner({ blind }), scanning) : [];
  const plans = model === first && assess.includes('plans') ? await scanWith(PLAN_SCANNER, scanning) : [];
  const explanations = model === first && assess.includes('validator') ? await scanWith(validator, scanning) : [];
  for (const question of questions) await scanWith(questionScanner(question, { blind }), scanning);
  return { votes, plans, explanations, scans: scanning.scans };
}

const UNSEEN: Progress = { begin() {}, advance() {}, note() {} };

/** Unless they are in step, each judge goes at its own speed, so that one which is slow or down holds up no other. */
async function judgeAll(
  sent: readonly StoredRun[],
  inquiry: Inquiry,
  parts: JudgeParts & JudgingParts,
): Promise<JudgedRun[]> {
  const { judges, assess, questions = [], inStep } = inquiry;
  const { jobs, progress, stopped } = parts;
  const seats = (assess.includes('panel') || questions.length > 0 ? judges : judges.slice(0, 1)).map((model) => {
    const asked = new Map<StoredRun, Promise<Opinions>>();
    const opinionsOn = (run: StoredRun): Promise<Opinions> => {
      const opinions = asked.get(run) ?? opinionsOf(run, model, inquiry, parts);
      asked.set(run, opinions);
      return opinions;
    };
    return { name: model.name, opinionsOn };
  });
  const batch = { title: 'Judging', nameOf: ({ id }: StoredRun) => id };
  let hasFailed = false;
  const onFailure = (): void => {
    hasFailed = true;
  };
  const judged = jobs.runAll<StoredRun, JudgedRun>(sent, {
    ...{ ...batch, progress, onFailure },
    async each(run) {
      const [failure] = stopped.values();
      if (failure && stopped.size === judges.length) throw failure;
      const asked = seats.map(({ opinionsOn }) => opinionsOn(run));
      // One judge's failure must not end the command before another's refusal is stored.
      await Promise.allSettled(asked);
      const all = await Promise.all(asked);
      const { plans = [], explanations = [] } = all[0] ?? {};
      const panel = assess.includes('panel') ? panelOf(all.flatMap(({ votes }) => votes)) : null;
      return {
        id: run.id,
        setting: settingOf(run.record),
        model: run.model ?? null,
        panel,
        plans,
        explanations,
        scans: all.flatMap(({ scans }) => scans),
      };
    },
    lineOf: ({ id, panel }) => (panel?.complete === false ? `${id}: the panel is incomplete` : id),
  });
  // These only ask ahead. What they find, a failure too, is taken up by the batch above.
  const ahead = (inStep ? [] : seats).map(({ name, opinionsOn }) =>
    jobs.runAll(sent, {
      ...{ ...batch, progress: UNSEEN, onFailure },
      modelOf: () => name,
      each: async (run) => (hasFailed || stopped.has(name) ? undefined : opinionsOn(run)),
      lineOf: () => undefined,
    }),
  );
  await Promise.allSettled([judged, ...ahead]);
  return judged;
}

/**
 * Checks every input before it sends anything. A guided run holds a solution, and is never sent. When a judge's account
 * or settings fail, or it stays down, the other judges finish, and then the failure is thrown.
 */
export async function judgeRuns(
  selected: readonly StoredRun[],
  options: JudgingOptions,
  parts: JudgingParts,
): Promise<Judging> {
  const { judges, cohort, questions = [], blind = false } = options;
  const all = storedRuns(parts.workspace, () => {});
  const references = referencesAmong(all, options.reference);
  const labels = options.labels?.get('panel');
  const stranger = cohort?.find((name) => !selected.some(({ model }) => model === name));
  if (stranger) throw new InputError(`none of these runs has the acting model "${stranger}"`);
  const twice = judges.find(({ name }, seat) => judges.findIndex((other) => other.name === name) < seat);
  if (twice) throw new InputError(`the judge ${twice.name} is named twice, but has one vote`);
  const forms = [TRAJECTORY, PLANS, EXPLANATION, ...questions.map(formOfWritten)];
  for (const judge of judges) for (const { form } of forms) judge.checkTools?.(toolsFor(form));

  const sent = selected.filter((run) => isAgentsOwnWork(run) && run.turns > 0);
  // A damaged judgment stops the judging, since it may be the record of a refusal.
  const { folder, judgments: cache, ballots } = parts.workspace;
  const stored = [...cache.all()];
  const older = stored.filter(({ settings, question }) => !settings && question === TRAJECTORY.name);
  const olderVotes = grouped(older, ({ run }) => run);
  const refusals = new Refusals(stored, parts.workspace.refusals.ofKind(JUDGE_JOB.name));
  const shared: JudgeParts & JudgingParts = {
    ...parts,
    folder,
    cache,
    refusals,
    olderVotes,
    stopped: new Map(),
    used: new Map(),
  };
  const runs = await judgeAll(sent, { ...options, references }, shared);
  const panelled = runs.flatMap(({ panel, ...run }) => (panel ? { ...run, panel } : []));
  const sitting = { judges, blind, name: options.panelName, used: shared.used.values() };
  for (const ballot of options.isDryRun ? [] : ballotsOf(panelled, sitting)) {
    const kept = orUndefined(() => ballots.find(ballot.id));
    if (!isDeepStrictEqual(kept, ballot)) await ballots.put(ballot);
  }
  const [failure] = shared.stopped.values();
  if (failure) throw failure;
  return {
    provenance: 'model-labelled',
    judges: judges.map(({ name }) => name),
    blind,
    conduct: judges.map((judge) => conductOf(judge, [...shared.used.values()])),
    cohort: cohort ?? null,
    runs,
    panels: summarizePanels(panelled, cohort),
    explanations: [...grouped(runs, ({ setting, model }) => `${setting} ${model}`).values()].flatMap((own) => {
      const [{ setting, model }] = own;
      const summaries = summarizeExplanations(own.map(({ explanations }) => explanations));
      return summaries.map((summary) => ({ setting, model, ...summary }));
    }),
    explanationsByVerdict: summarizeExplanations(runs.map(({ explanations }) => explanations)),
    answers: summarizeAnswers(
      questions.map(({ name }) => name),
      runs,
    ),
    labels: labels ? scoreAgainstLabels(panelled, labels) : null,
  };
}
