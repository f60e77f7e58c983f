// What judges said of a planner's plans, and of its validator's explanations.
import { columns, type Detail, type Section } from '../../report/section.js';
import type { Judging } from '../judge-runs.js';
import { EXPLANATION_SCORES, type ExplanationSummary } from '../judges/explanation-judge.js';
import { decimal, share, turnsText } from './cells.js';

const SCORE_TITLES = ['Scored', ...EXPLANATION_SCORES.map((score) => score.charAt(0).toUpperCase() + score.slice(1))];

const verdictText = ({ accepted }: ExplanationSummary): string => (accepted ? 'accepted' : 'not accepted');

const scoreCells = (row: ExplanationSummary): string[] => [
  share(row.scored, row.scored + row.missing),
  ...EXPLANATION_SCORES.map((score) => decimal(row[score])),
];

function planSection({ runs }: Judging, detail: Detail): Section {
  return {
    title: 'Plans',
    table: {
      columns: columns(['Run', 'Subtask', 'Turns', 'Primary label'], ['Severity', 'Retries', 'New plans']),
      rows: runs.flatMap(({ id, plans }) =>
        plans.map(({ turns, answer, missing, subtask }) => {
          const count = (kind: string): number | undefined =>
            answer?.revisions.filter((one) => one.kind === kind).length;
          const figures = [answer?.severity, count('retry'), count('new-plan')].map((figure) => String(figure ?? ''));
          return [id, subtask, turnsText(turns, detail), answer?.primary ?? `missing: ${missing}`, ...figures];
        }),
      ),
    },
    notes: [
      'After the first attempt, a retry repeats or repairs an earlier plan, and a new plan changes the strategy.',
    ],
  };
}

export function plannerSections(judging: Judging, detail: Detail): Section[] {
  const { runs, explanations, explanationsByVerdict } = judging;
  const lacksReference = runs.some((run) => run.explanations.some(({ missing }) => missing === 'no-reference'));
  return [
    planSection(judging, detail),
    {
      title: "The validator's explanations, by verdict",
      table: {
        columns: columns(['Verdict'], ['Runs', ...SCORE_TITLES]),
        rows: explanationsByVerdict.map((row) => [verdictText(row), String(row.runs), ...scoreCells(row)]),
      },
      notes: [
        'Means from 0 to 1, over the verdicts of all settings and models.',
        ...(lacksReference
          ? ['An explanation is scored only when another run of the same subtask, on the same chain, succeeded.']
          : []),
      ],
    },
    {
      title: "The validator's explanations, by model",
      table: {
        columns: columns(['Setting', 'Model', 'Verdict'], SCORE_TITLES),
        rows: explanations.map((row) => [row.setting, row.model ?? '', verdictText(row), ...scoreCells(row)]),
      },
      notes: [],
    },
  ];
}
