// The figures of `diagnose`, from stored judgments. They hold no prose.
import { summarizePanels } from '../../diagnosis/panel/summary.js';
import { summarizeAnswers } from '../../diagnosis/questions/answer-summary.js';
import type { Scan } from '../../diagnosis/scanner.js';
import { answerSummarySections } from '../../diagnosis/tables/judging-sections.js';
import { completePanelSections } from '../../diagnosis/tables/panel-sections.js';
import { byText, grouped } from '../../domain/grouped.js';
import { writtenAnswerOf } from './scanner-answers.js';
import type { JudgePanel, ResultsView, StoredJudgment } from './shapes.js';
import { type ReadRun, votesOn } from './stored-judgments.js';

function judgePanels(runs: readonly ReadRun[]): JudgePanel[] {
  const all = runs.flatMap((run) => run.verdicts.map((verdict) => ({ run, verdict })));
  const latestFirst = all.toSorted(
    ({ verdict: a }, { verdict: b }) =>
      Number(b.by.isRecorded) - Number(a.by.isRecorded) || b.storedAtMs - a.storedAtMs,
  );
  return Array.from(grouped(latestFirst, ({ verdict }) => verdict.by.id).values(), (own) => {
    const inOrder = own.toSorted((a, b) => byText(a.run.run, b.run.run));
    const panelled = inOrder.map(({ run: { run: id, setting, model }, verdict: { panel } }) => ({
      id,
      setting,
      model,
      panel,
    }));
    return {
      ...own[0].verdict.by,
      runs: inOrder.map(({ run, verdict }) => votesOn(run, verdict)),
      sections: completePanelSections({ panels: summarizePanels(panelled) }, 'full').filter(
        ({ table }) => table.rows.length > 0,
      ),
    };
  });
}

/** Blind answers are counted apart, as another judge's would be. */
function scansOf(judgment: StoredJudgment): Pick<Scan, 'scanner' | 'judge' | 'value'>[] {
  const { judge, blind, answer } = judgment;
  const written = writtenAnswerOf(judgment);
  if (!written) return [];
  const value = (answer?.value ?? null) as Scan['value'];
  return [{ scanner: written.name, judge: blind ? `${judge}, blind` : judge, value }];
}

export function judgedResults(runs: readonly ReadRun[]): Pick<ResultsView, 'panels' | 'judgePanels' | 'answers'> {
  const scanned = runs.map((run) => ({ ...run, scans: run.judgments.flatMap(scansOf) }));
  const questions = new Set(scanned.flatMap(({ scans }) => scans.map(({ scanner }) => scanner)));
  return {
    panels: runs.flatMap((run) => run.verdicts.slice(0, 1).map((verdict) => votesOn(run, verdict))),
    judgePanels: judgePanels(runs),
    answers: answerSummarySections(summarizeAnswers([...questions].sort(byText), scanned)),
  };
}
