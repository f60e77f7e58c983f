import { grouped } from '../../domain/grouped.js';
import type { Accuracy, ScanScore, ValueScore } from '../../domain/scan-score.js';
import { percent, points, span } from '../../report/figures.js';
import { columns, type Section } from '../../report/section.js';
import { decimal, share } from './cells.js';

const ACCURACY_TITLES = ['Right', 'Accuracy', '95% interval'];
const NOTE = "A run without an answer counts as wrong. A baseline reads no transcript. The intervals are Wilson's.";
/** Each is shown where it is defined for someone. */
const MEASURES = { cohenKappa: 'Kappa', precision: 'Precision', recall: 'Recall', meanError: 'Mean error' } as const;

const nameOf = ({ kind, by }: ScanScore): string => (kind === 'baseline' ? `baseline: ${by}` : by);

function accuracyCells({ right, runs, accuracy, interval }: Accuracy): string[] {
  return [share(right, runs), percent(accuracy), span(interval, points)];
}

function valueSection(scanner: string, scores: readonly ScanScore[]): Section {
  const measures = (Object.keys(MEASURES) as (keyof ValueScore & keyof typeof MEASURES)[]).filter((key) =>
    scores.some(({ value }) => typeof value?.[key] === 'number'),
  );
  return {
    title: `Answers against labels: ${scanner}`,
    table: {
      columns: columns(['By'], ['Answered', ...ACCURACY_TITLES, ...measures.map((key) => MEASURES[key])]),
      rows: scores.flatMap((score) => {
        const { value, answered, runs } = score;
        if (!value) return [];
        return [
          [
            nameOf(score),
            share(answered, runs),
            ...accuracyCells(value),
            ...measures.map((key) => decimal(value[key])),
          ],
        ];
      }),
    },
    notes: [NOTE],
  };
}

function turnSection(scanner: string, scores: readonly ScanScore[]): Section {
  return {
    title: `Turns against labels: ${scanner}`,
    table: {
      columns: columns(['By'], [...ACCURACY_TITLES, 'Within one turn']),
      rows: scores.flatMap(({ turn }, i) =>
        turn && scores[i] ? [[nameOf(scores[i]), ...accuracyCells(turn), share(turn.withinOne, turn.runs)]] : [],
      ),
    },
    notes: [NOTE],
  };
}

export function scoreSections(scores: readonly ScanScore[]): Section[] {
  return [...grouped(scores, ({ scanner }) => scanner)].flatMap(([scanner, own]) => [
    valueSection(scanner, own),
    turnSection(scanner, own),
  ]);
}
