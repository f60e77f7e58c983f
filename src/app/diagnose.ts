import { z } from 'zod';
import { customScanner } from '../diagnosis/detectors/custom.js';
import { DETECTORS } from '../diagnosis/detectors/detect.js';
import { type Diagnosis, diagnose as diagnoseRuns } from '../diagnosis/diagnose.js';
import { Assessment, type Judging } from '../diagnosis/judge-runs.js';
import { readLabelFile } from '../diagnosis/labels/label-file.js';
import { scoreScans } from '../diagnosis/labels/score-scans.js';
import { panelScanner } from '../diagnosis/panel/panel-scanner.js';
import { questionScanner } from '../diagnosis/questions/question-scanner.js';
import { readQuestions } from '../diagnosis/questions/read-questions.js';
import { selectRuns } from '../diagnosis/select-runs.js';
import { detectionSections } from '../diagnosis/tables/detection-sections.js';
import { judgingSections } from '../diagnosis/tables/judging-sections.js';
import { scoreSections } from '../diagnosis/tables/score-sections.js';
import { InputError } from '../domain/errors.js';
import type { ScanScore } from '../domain/scan-score.js';
import type { Section } from '../report/section.js';
import { type StoredRun, storedRuns } from '../workspace/stored-runs.js';
import { CustomDetectors } from './extension-checks.js';
import { askJudges, GivenQuestion, hasJudges, JudgedRequest, NO_JUDGE } from './judging.js';
import { Names } from './requests.js';
import type { Session } from './session.js';
import { writeTableFiles } from './table-files.js';

export { CATEGORY_NAMES } from '../diagnosis/panel/taxonomy.js';
export { detectionSections, judgingSections, scoreSections };

const weight = z.number().min(0);
const DiagnoseRequest = JudgedRequest.extend({
  runs: Names,
  experiment: z.string().optional(),
  weights: z
    .strictObject({ tokens: weight, attempts: weight, time: weight })
    .refine(({ tokens, attempts, time }) => tokens + attempts + time > 0, 'must not all be 0')
    .optional(),
  combine: z.enum(['mean', 'best']).optional(),
  detectors: CustomDetectors.default([]),
  assess: z.array(Assessment).min(1).optional(),
  questions: z.array(GivenQuestion).min(1).optional(),
  blind: z.boolean().optional(),
  cohort: Names,
  reference: z.string().optional(),
  labels: z.string().min(1).optional(),
  tables: z.string().min(1).optional(),
});
type DiagnoseRequest = z.infer<typeof DiagnoseRequest>;

export interface WholeDiagnosis extends Diagnosis {
  judging?: Judging;
  /** Present with labels. */
  scores?: ScanScore[];
}

const NEED_A_JUDGE = ['assess', 'questions', 'blind', 'preset', 'cohort', 'reference', 'queue'] as const;

export function diagnosisSections({ judging, scores = [], ...diagnosis }: WholeDiagnosis): Section[] {
  const judged = judging ? judgingSections(judging, 'full') : [];
  return [...detectionSections(diagnosis, 'full'), ...judged, ...scoreSections(scores)];
}

/** Imported runs have no verified progress, so none of them is best and all are judged. */
function runsToJudge(session: Session, request: DiagnoseRequest, { runs, resources }: Diagnosis): StoredRun[] {
  const best = resources.best && new Set(resources.best);
  const ids = new Set(runs.flatMap(({ id, verified }) => (!best || !verified || best.has(id) ? id : [])));
  return selectRuns(session.workspace, request).filter(({ id }) => ids.has(id));
}

function withJudging(diagnosis: Diagnosis, judging: Judging): WholeDiagnosis {
  const judged = new Map(judging.runs.map(({ id, scans }) => [id, scans]));
  const runs = diagnosis.runs.map((run) => ({ ...run, scans: [...run.scans, ...(judged.get(run.id) ?? [])] }));
  return { ...diagnosis, runs, judging };
}

export async function diagnose(session: Session, given: unknown): Promise<WholeDiagnosis> {
  const request = session.check(DiagnoseRequest, given, 'diagnose');
  const isJudged = hasJudges(session, request, 'diagnose');
  const { workspace } = session;
  const idle = isJudged ? undefined : NEED_A_JUDGE.find((name) => request[name]);
  if (idle) throw new InputError(`--${idle === 'questions' ? 'question' : idle} ${NO_JUDGE}`);
  request.signal?.throwIfAborted();

  const { blind = false, cohort, reference } = request;
  const questions = await readQuestions(request.questions ?? [], (path) => session.located(path));
  const assess = request.assess ?? (isJudged && questions.length === 0 ? Assessment.options : []);
  const detectors = [...DETECTORS, ...request.detectors.map(customScanner)];
  const scanners = [
    ...(assess.includes('panel') ? [panelScanner({ blind })] : []),
    ...questions.map((question) => questionScanner(question, { blind })),
    ...detectors,
  ];
  const labels = request.labels
    ? await readLabelFile(
        session.located(request.labels),
        storedRuns(workspace, () => {}),
        scanners,
      )
    : undefined;

  let diagnosis: WholeDiagnosis = await diagnoseRuns(workspace, request, detectors);
  for (const message of diagnosis.unreadable) session.note(`Left out: ${message}`);
  if (isJudged) {
    const asked = { assess, questions, blind, cohort, reference, labels };
    diagnosis = withJudging(
      diagnosis,
      await askJudges(session, request, runsToJudge(session, request, diagnosis), asked),
    );
  }
  if (labels) diagnosis = { ...diagnosis, scores: scoreScans(diagnosis.runs, labels) };
  if (request.tables) await writeTableFiles(request.tables, 'diagnose', diagnosisSections(diagnosis));
  return diagnosis;
}
