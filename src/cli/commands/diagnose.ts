import { diagnose, diagnosisSections } from '../../app/diagnose.js';
import { judgeScoreSections, scoreJudge } from '../../app/score-judge.js';
import type { Session } from '../../app/session.js';
import type { Scan } from '../../diagnosis/scanner.js';
import { counted } from '../../text/printable.js';
import { type BillingOptions, withBill } from '../billing.js';
import { diagnosisText, sectionsText } from '../diagnosis-text.js';
import { givenModelSettings, type ModelSettingOptions } from '../model-options.js';
import { type JobOptions, jobsGiven, orAll } from '../requests.js';
import { saveTables, type TableOptions } from '../save-tables.js';

type JudgeOptions = JobOptions &
  ModelSettingOptions &
  BillingOptions &
  TableOptions &
  Record<'judge' | 'panel' | 'preset' | 'question', unknown>;
type Selection = 'experiment' | 'weights' | 'combine' | 'assess' | 'blind' | 'cohort' | 'reference' | 'labels';

function judgesGiven(options: JudgeOptions): object {
  const { judge: judges, panel, preset } = options;
  // Without judges nothing winds down, so Ctrl-C ends the process.
  const jobs = (judges ?? panel) ? jobsGiven(options) : { queue: options.queue };
  return { judges, panel, preset, ...jobs, judgeSettings: givenModelSettings(options) };
}

function noteFailures(session: Session, runs: readonly { scans: readonly Scan[] }[]): void {
  const left = runs.flatMap(({ scans }) => scans).filter(({ missing }) => missing === 'failed').length;
  if (left === 0) return;
  session.note(`${counted(left, 'judgment')} failed, and will be asked for again by the same command.`);
  process.exitCode = 1;
}

export function run(
  opened: Session,
  options: JudgeOptions & Record<Selection, unknown>,
  runs: string[],
): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const { experiment, weights, combine, assess, question: questions, blind, cohort, reference, labels } = options;
    const diagnosis = await diagnose(session, {
      ...{ runs: orAll(runs), experiment, weights, combine, assess, questions, blind, cohort, reference, labels },
      ...judgesGiven(options),
      ...billing,
    });
    show(diagnosis, () => diagnosisText(diagnosis));
    noteFailures(session, diagnosis.runs);
    if (!options.dryRun) await saveTables(session, options, 'diagnose', () => diagnosisSections(diagnosis));
  });
}

export function score(opened: Session, options: JudgeOptions, folder: string): Promise<void> {
  return withBill(opened, options, async (session, billing, show) => {
    const result = await scoreJudge(session, {
      folder,
      question: options.question,
      ...judgesGiven(options),
      ...billing,
    });
    show(result, () => [
      `The labels of these ${counted(result.runs.length, 'run')} are the data's own. A labelled step counts as the turn that holds it.`,
      ...sectionsText(judgeScoreSections(result, 'brief')),
    ]);
    noteFailures(session, result.runs);
    await saveTables(session, options, 'score-judge', () => judgeScoreSections(result, 'full'));
  });
}
