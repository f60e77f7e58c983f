import { z } from 'zod';
import type { JudgeConduct } from '../diagnosis/judges/conduct.js';
import type { Label } from '../diagnosis/labels/label-file.js';
import { readLabelledSet } from '../diagnosis/labels/labelled-set.js';
import { scoreScans } from '../diagnosis/labels/score-scans.js';
import { readQuestions } from '../diagnosis/questions/read-questions.js';
import type { Scan } from '../diagnosis/scanner.js';
import { conductSection, gapSections } from '../diagnosis/tables/judging-sections.js';
import { scoreSections } from '../diagnosis/tables/score-sections.js';
import { InputError } from '../domain/errors.js';
import type { ScanScore } from '../domain/scan-score.js';
import type { Detail, Section } from '../report/section.js';
import { askJudges, GivenQuestion, hasJudges, JudgedRequest, NO_JUDGE } from './judging.js';
import type { Session } from './session.js';

const ScoreJudgeRequest = JudgedRequest.extend({ folder: z.string().min(1), question: GivenQuestion.optional() });

export interface JudgeScores {
  /** The judges', then the baselines'. */
  scores: ScanScore[];
  conduct: JudgeConduct[];
  /** `id` is what the data calls the run. */
  runs: { id: string; step: number; label: Label; scans: Scan[] }[];
}

export function judgeScoreSections({ scores, conduct, runs }: JudgeScores, detail: Detail): Section[] {
  return [...scoreSections(scores), conductSection(conduct), ...gapSections(runs, detail)];
}

/** Asks each judge for the failing turn and the category of each labelled run in a folder. */
export async function scoreJudge(session: Session, given: unknown): Promise<JudgeScores> {
  const request = session.check(ScoreJudgeRequest, given, 'scoreJudge');
  if (!hasJudges(session, request, 'scoreJudge')) throw new InputError(`score-judge ${NO_JUDGE}`);
  const located = (path: string): string => session.located(path);
  const [own] = await readQuestions(request.question ? [request.question] : [], located);
  const { question, cases } = await readLabelledSet(located(request.folder), own);
  const sent = cases.map(({ run }) => run);
  const { runs, conduct } = await askJudges(session, request, sent, { assess: [], questions: [question] });
  const judged = new Map(runs.map(({ id, scans }) => [id, scans]));
  const scanned = cases.map(({ name: id, step, label, run }) => ({
    id,
    step,
    label,
    turns: run.turns,
    scans: judged.get(run.id) ?? [],
  }));
  const labels = new Map([[question.name, new Map(scanned.map(({ id, label }) => [id, label]))]]);
  return { scores: scoreScans(scanned, labels), conduct, runs: scanned };
}
