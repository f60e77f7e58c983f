import { z } from 'zod';
import { InputError } from '../domain/errors.js';
import { grouped } from '../domain/grouped.js';
import type { Progress } from '../domain/jobs.js';
import type { JobRunner, Site } from '../run/job-runner.js';
import { passingOver } from '../workspace/damage.js';
import { type StoredRun, storedRuns } from '../workspace/stored-runs.js';
import { readEvents } from '../workspace/whole-trajectory.js';
import type { Workspace } from '../workspace/workspace.js';
import { conductOf, type JudgeConduct } from './judges/conduct.js';
import {
  type ExplanationSummary,
  type JudgedExplanation,
  judgeExplanations,
  type Reference,
  summarizeExplanations,
} from './judges/explanation-judge.js';
import { FORMS } from './judges/forms.js';
import { Judge, type Judged, type JudgeParts, Refusals } from './judges/judge.js';
import { JUDGE_JOB } from './judges/judge-job.js';
import type { JudgeModel } from './judges/judge-settings.js';
import { type JudgedPlans, judgePlans } from './judges/plan-judge.js';
import { toolsFor } from './judges/question.js';
import { linesOf, type RedactedEvent, redactForJudges } from './judges/transcript.js';
import { readLabelFile } from './panel/label-file.js';
import { type LabelScore, scoreAgainstLabels } from './panel/label-score.js';
import { type Panel, panelOf } from './panel/panel.js';
import { type PanelSummary, summarizePanels } from './panel/summary.js';
import { Vote } from './panel/taxonomy.js';
import { isAgentsOwnWork, runNamed } from './select-runs.js';
import { settingOf } from './setting.js';

export const Assessment = z.enum(['panel', 'plans', 'validator']);
export type Assessment = z.infer<typeof Assessment>;

export const RUNS_AT_ONCE = 4;

export interface JudgingOptions {
  /** The panel. The first also judges plans and the validator's explanations. */
  judges: readonly JudgeModel[];
  assess: readonly Assessment[];
  /** The acting models under comparison. */
  cohort?: readonly string[] | undefined;
  /** The successful run to use as a reference, on its own chain. */
  reference?: string | undefined;
  labelFile?: string | undefined;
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
}

/** Everything here is a model's opinion. */
export interface Judging {
  provenance: 'model-labelled';
  judges: string[];
  conduct: JudgeConduct[];
  cohort: readonly string[] | null;
  runs: JudgedRun[];
  panels: PanelSummary;
  explanations: ({ setting: string; model: string | null } & ExplanationSummary)[];
  labels: LabelScore | null;
}

const chainOf = (run: StoredRun): string | undefined => (run.origin === 'own' ? run.record.range.chain : undefined);

/** The runs that can be references, the preferred first. */
function referencesAmong(all: readonly StoredRun[], preferred: string | undefined): StoredRun[] {
  const fit = all.filter(
    ({ origin, agent, outcome }) => origin === 'own' && agent === 'planner' && outcome === 'success',
  );
  if (preferred === undefined) return fit;
  const run = runNamed(all, preferred);
  if (!fit.includes(run)) throw new InputError(`the reference ${run.id} is not a successful run of the planner`);
  return [run, ...fit];
}

/** Another run on the same chain that shares a subtask. */
async function referenceFor(
  run: StoredRun,
  events: readonly RedactedEvent[],
  references: readonly StoredRun[],
  { note }: Progress,
): Promise<Reference | undefined> {
  const subtasks = new Set(events.flatMap((event) => (event.type === 'verdict' ? event.subtask : [])));
  if (subtasks.size === 0) return undefined;
  for (const other of references.filter((one) => one.id !== run.id && chainOf(one) === chainOf(run))) {
    // A damaged reference gives way to the next.
    const theirs = await readEvents(other).catch(passingOver(({ message }) => note(`No reference: ${message}`)));
    if (theirs?.some((event) => event.type === 'attempt' && subtasks.has(event.subtask)))
      return { id: other.id, events: redactForJudges(theirs) };
  }
  return undefined;
}

type Inquiry = JudgingOptions & { references: readonly StoredRun[] };

interface Opinions extends Pick<JudgedRun, 'plans' | 'explanations'> {
  vote: Judged<Vote> | undefined;
}

/** All that one judge says of one run. It is asked separately, and sees no other's answer. */
async function opinionsOf(
  run: StoredRun,
  model: JudgeModel,
  { judges: [first], assess, references }: Inquiry,
  parts: JudgeParts & JudgingParts,
): Promise<Opinions> {
  const events = redactForJudges(await readEvents(run));
  const judge = new Judge(model, run.id, parts);
  const lines = assess.includes('panel') && linesOf(events, { withPrompts: run.origin === 'imported' });
  const vote = lines ? await judge.ask({ name: 'trajectory', form: Vote, lines }) : undefined;
  const plans = model === first && assess.includes('plans') ? await judgePlans(events, judge) : [];
  const explanations =
    model === first && assess.includes('validator')
      ? await judgeExplanations(events, await referenceFor(run, events, references, parts.progress), judge)
      : [];
  return { vote, plans, explanations };
}

const UNSEEN: Progress = { begin() {}, advance() {}, note() {} };

/** Unless they are in step, each judge goes at its own speed, so that one which is slow or down holds up no other. */
async function judgeAll(
  sent: readonly StoredRun[],
  inquiry: Inquiry,
  parts: JudgeParts & JudgingParts,
): Promise<JudgedRun[]> {
  const { judges, assess, inStep } = inquiry;
  const { jobs, progress, stopped } = parts;
  const seats = (assess.includes('panel') ? judges : judges.slice(0, 1)).map((model) => {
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
      const panel = assess.includes('panel') ? panelOf(all.flatMap(({ vote }) => vote ?? [])) : null;
      return { id: run.id, setting: settingOf(run.record), model: run.model ?? null, panel, plans, explanations };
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
  const { judges, cohort, labelFile } = options;
  const all = storedRuns(parts.workspace, () => {});
  const references = referencesAmong(all, options.reference);
  const labels = labelFile === undefined ? undefined : await readLabelFile(labelFile, all);
  const stranger = cohort?.find((name) => !selected.some(({ model }) => model === name));
  if (stranger) throw new InputError(`none of these runs has the acting model "${stranger}"`);
  const twice = judges.find(({ name }, seat) => judges.findIndex((other) => other.name === name) < seat);
  if (twice) throw new InputError(`the judge ${twice.name} is named twice, but has one vote`);
  for (const judge of judges) for (const form of FORMS.values()) judge.checkTools?.(toolsFor(form));

  const sent = selected.filter((run) => isAgentsOwnWork(run) && run.turns > 0);
  // A damaged judgment stops the judging, since it may be the record of a refusal.
  const { folder, judgments: cache } = parts.workspace;
  const refusals = new Refusals(cache.all(), parts.workspace.refusals.ofKind(JUDGE_JOB.name));
  const shared: JudgeParts & JudgingParts = { ...parts, folder, cache, refusals, stopped: new Map(), used: new Map() };
  const runs = await judgeAll(sent, { ...options, references }, shared);
  const [failure] = shared.stopped.values();
  if (failure) throw failure;
  const panelled = runs.flatMap(({ panel, ...run }) => (panel ? { ...run, panel } : []));
  return {
    provenance: 'model-labelled',
    judges: judges.map(({ name }) => name),
    conduct: judges.map((judge) => conductOf(judge, [...shared.used.values()])),
    cohort: cohort ?? null,
    runs,
    panels: summarizePanels(panelled, cohort),
    explanations: [...grouped(runs, ({ setting, model }) => `${setting} ${model}`).values()].flatMap((own) => {
      const [{ setting, model }] = own;
      const summaries = summarizeExplanations(own.flatMap(({ explanations }) => explanations));
      return summaries.map((summary) => ({ setting, model, ...summary }));
    }),
    labels: labels ? scoreAgainstLabels(panelled, labels) : null,
  };
}
