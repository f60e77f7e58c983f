import { z } from 'zod';
import { customFindings } from '../diagnosis/detectors/custom.js';
import { inTurnOrder } from '../diagnosis/detectors/finding.js';
import { type Diagnosis, diagnose as diagnoseRuns } from '../diagnosis/diagnose.js';
import { Assessment, type Judging, judgeRuns, RUNS_AT_ONCE } from '../diagnosis/judge-runs.js';
import { JudgeEntry, judgeOf, judgeSpecs, Preset } from '../diagnosis/judges/judge-settings.js';
import { selectRuns } from '../diagnosis/select-runs.js';
import { InputError } from '../domain/errors.js';
import { BilledRequest, billed, withPrice } from './billing.js';
import { CustomDetectors } from './extension-checks.js';
import { openJobs, openModels } from './parts.js';
import { Names } from './requests.js';
import type { Session } from './session.js';

export { EXPLANATION_SCORES } from '../diagnosis/judges/explanation-judge.js';
export { CATEGORIES, CATEGORY_NAMES } from '../diagnosis/panel/taxonomy.js';

const weight = z.number().min(0);
const DiagnoseRequest = BilledRequest.extend({
  runs: Names,
  experiment: z.string().optional(),
  weights: z
    .strictObject({ tokens: weight, attempts: weight, time: weight })
    .refine(({ tokens, attempts, time }) => tokens + attempts + time > 0, 'must not all be 0')
    .optional(),
  combine: z.enum(['mean', 'best']).optional(),
  detectors: CustomDetectors.default([]),
  /** As they were written, since defaults would hide `judgeSettings`. */
  judges: z.array(z.unknown()).min(1).optional(),
  panel: z.string().optional(),
  judgeSettings: z.record(z.string(), z.unknown()).optional(),
  preset: Preset.optional(),
  assess: z.array(Assessment).min(1).optional(),
  cohort: Names,
  reference: z.string().optional(),
  labels: z.string().optional(),
});
type DiagnoseRequest = z.infer<typeof DiagnoseRequest>;

const NEED_A_JUDGE = ['assess', 'preset', 'cohort', 'reference', 'labels', 'queue'] as const;

async function askJudges(session: Session, request: DiagnoseRequest, { runs }: Diagnosis): Promise<Judging> {
  const { workspace } = session;
  const { judges: given = [], panel, preset, judgeSettings: settings, cohort, reference, labels } = request;
  const { assess = Assessment.options, signal = new AbortController().signal } = request;
  if (labels !== undefined && !assess.includes('panel')) throw new InputError('--labels needs "panel" in --assess');
  const listed = await judgeSpecs({ given, panelFile: panel && session.located(panel), preset, settings });
  const specs = listed.map((spec) => withPrice(spec, request));
  const connect = await openModels(session, specs, request);
  const ids = new Set(runs.map(({ id }) => id));
  const labelFile = labels && session.located(labels);
  await using pool = await openJobs(session, request, signal, RUNS_AT_ONCE);
  return await billed(session, { work: 'diagnose', request, jobs: pool }, (jobs) =>
    judgeRuns(
      selectRuns(workspace, request).filter(({ id }) => ids.has(id)),
      {
        judges: specs.map(judgeOf),
        assess,
        cohort,
        reference,
        labelFile,
        inStep: request.spendingCapUsd !== undefined,
      },
      { workspace, jobs, progress: session.surroundings.progress, connect, signal },
    ),
  );
}

export async function diagnose(session: Session, given: unknown): Promise<Diagnosis & { judging?: Judging }> {
  const request = session.check(DiagnoseRequest, given, 'diagnose');
  session.check(z.object({ judges: z.array(JudgeEntry).optional() }), request, 'diagnose');
  const { workspace } = session;
  const { detectors, judges, panel, signal } = request;
  const isJudged = judges !== undefined || panel !== undefined;
  const idle = isJudged ? undefined : NEED_A_JUDGE.find((name) => request[name] !== undefined);
  if (idle) throw new InputError(`--${idle} needs --judge PROVIDER/NAME, or --panel FILE`);
  signal?.throwIfAborted();

  const diagnosis = await diagnoseRuns(workspace, request);
  for (const message of diagnosis.unreadable) session.note(`Left out: ${message}`);
  const stored = new Map(detectors.length > 0 ? selectRuns(workspace, request).map((run) => [run.id, run]) : []);
  for (const run of diagnosis.runs) {
    const own = stored.get(run.id);
    if (own) run.findings = inTurnOrder([...run.findings, ...(await customFindings(own, detectors))]);
  }
  return isJudged ? { ...diagnosis, judging: await askJudges(session, request, diagnosis) } : diagnosis;
}
