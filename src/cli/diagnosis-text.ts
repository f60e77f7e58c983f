import { detectionSections, judgingSections, scoreSections, type WholeDiagnosis } from '../app/diagnose.js';
import type { JudgedRun, Judging } from '../diagnosis/judge-runs.js';
import type { Section } from '../report/section.js';
import { terminalSection } from '../report/terminal-report.js';
import { counted, printable } from '../text/printable.js';

const ACCOUNTS_UP_TO_RUNS = 3;

export function sectionsText(sections: readonly Section[]): string[] {
  return sections.filter(({ table }) => table.rows.length > 0).map(terminalSection);
}

/** What each judge said of a run. */
function accounts({ id, panel }: JudgedRun): string[] {
  return (panel?.judgments ?? []).flatMap(({ judge, answer }) => {
    if (!answer) return [];
    const lines = [
      `${id}, by ${judge}: ${answer.primary}, severity ${answer.severity}`,
      `  Last completed: ${answer.lastCompletedStage}`,
      ...(answer.constrainedAtTurn === undefined ? [] : [`  Constrained from turn ${answer.constrainedAtTurn}`]),
      `  Symptom: ${answer.symptom}`,
      `  Immediate cause: ${answer.immediateCause}`,
      `  Root cause: ${answer.rootCause}`,
      ...answer.evidence.map(({ turn, quote, shows }) => `  Turn ${turn}: "${quote}" (${shows})`),
    ];
    return lines.map(printable).join('\n');
  });
}

function judgingText(judging: Judging, areBest: boolean): string[] {
  const { judges, runs, blind } = judging;
  const hasAccounts = runs.some(({ panel }) => panel);
  return [
    printable(`What follows is model-labelled, by ${judges.join(', ')}, for ${counted(runs.length, 'run')}.`) +
      (areBest ? " Of each model's rollouts on a range, only the best was judged." : '') +
      (blind ? ' The judges were blind to the verifier and the outcome.' : ''),
    ...(runs.length > ACCOUNTS_UP_TO_RUNS && hasAccounts
      ? ["Name a run to read each judge's account."]
      : runs.flatMap(accounts)),
    ...sectionsText(judgingSections(judging, 'brief')),
  ];
}

export function diagnosisText(diagnosis: WholeDiagnosis): string[] {
  const { runs, resources, judging, scores } = diagnosis;
  const sections = detectionSections(diagnosis, 'brief');
  return [
    ...sectionsText(sections.slice(0, 1)),
    `${counted(runs.flatMap(({ findings }) => findings).length, 'finding')} in ${counted(runs.length, 'run')}.`,
    ...sectionsText(sections.slice(1)),
    ...(judging ? judgingText(judging, resources.combine === 'best') : []),
    ...(scores?.length === 0 ? ['None of the labelled runs was scanned.'] : sectionsText(scoreSections(scores ?? []))),
  ];
}
