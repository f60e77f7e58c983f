// The tables of the studies that deploy a sample.
import { counted, percent, points, pValue, signedPoints, span, UNKNOWN, whole } from '../../report/figures.js';
import { columns, type Section } from '../../report/section.js';
import { sum } from '../../stats/descriptive.js';
import type { Ablation } from './ablation.js';
import type { Attempts } from './attempts.js';
import type { Audit } from './audit.js';
import type { Rate } from './rate.js';
import type { Recurrence, SecondBatch } from './recurrence.js';
import type { Retries, RetryArm } from './retries.js';
import type { Revalidation } from './revalidation.js';

const INTERVAL_NOTE = "Intervals are Wilson's, at 95%.";

const fraction = ({ count, of }: Rate): string => `${whole(count)}/${whole(of)}`;
const interval = (rate: Rate): string => (rate.rate === null ? UNKNOWN : span(rate, points));
const rateCells = (rate: Rate): string[] => [fraction(rate), percent(rate.rate), interval(rate)];
const rateTitles = (title: string): string[] => [title, 'Share', 'Interval'];

const spoiledNotes = (count: number): string[] =>
  count > 0
    ? [`Left out for an infrastructure failure: ${counted(count, 'chain')}. Run the study again to deploy those anew.`]
    : [];

export function ablationSection({ strategies, candidates, deployments }: Ablation): Section {
  const titles = ['Environment valid', 'Environment interval', 'End-to-end valid', 'End-to-end interval'];
  const rows = strategies.map(({ strategy, environmentValid, endToEndValid }) => [
    strategy,
    whole(endToEndValid.of),
    ...[environmentValid, endToEndValid].flatMap((rate) => [percent(rate.rate), interval(rate)]),
  ]);
  return {
    title: 'Strategies',
    table: { columns: columns(['Strategy'], ['Chains', ...titles]), rows },
    notes: [
      ...spoiledNotes(sum(strategies.map(({ spoiled }) => spoiled))),
      `${counted(candidates, 'distinct candidate')} took ${counted(deployments, 'deployment')}. ${INTERVAL_NOTE}`,
    ],
  };
}

export function attemptsSection(result: Attempts): Section {
  const rows = [
    ["Pass the environment's checks", ...rateCells(result.environmentValid)],
    ['Accepted at the first attempt', ...rateCells(result.firstAttempt)],
    ['Accepted after a retry', ...rateCells(result.afterRetry)],
    ['Accepted in all', ...rateCells(result.accepted)],
    ['Pass those checks, but never accepted', ...rateCells(result.neverAccepted)],
  ];
  const refusals =
    result.refused > 0 ? [`${counted(result.refused, 'chain')} met a refusal, which is never retried.`] : [];
  return {
    title: 'First attempts and retries',
    table: { columns: columns(['Result'], rateTitles('Chains')), rows },
    notes: [...refusals, ...spoiledNotes(result.spoiled), INTERVAL_NOTE],
  };
}

export function retriesSection({ retryTurns, leftOut, guided, unguided, difference, paired }: Retries): Section {
  const cells = ({ firstAttempt, recovered }: RetryArm): string[] => [fraction(firstAttempt), ...rateCells(recovered)];
  const notes = [
    `Each failure of execution got one retry of ${counted(retryTurns, 'turn')}. ${INTERVAL_NOTE}`,
    difference &&
      `Guided less unguided: ${signedPoints(difference.estimate)} points, with Newcombe's interval ${span(difference, signedPoints)}.`,
    paired.chains > 0 &&
      `Of ${counted(paired.chains, 'chain')} retried in both arms, ${whole(paired.onlyGuided)} recovered only with the diagnosis and ${whole(paired.onlyUnguided)} only without it (sign test, p ${pValue(paired.p)}).`,
    leftOut.refused + leftOut.infrastructure > 0 &&
      `Left out of both arms: ${counted(leftOut.refused, 'chain')} for a refusal, which is never retried, and ${whole(leftOut.infrastructure)} for infrastructure.`,
  ];
  return {
    title: 'Guided and unguided retries',
    table: {
      columns: columns(['Retry'], ['Done at the first attempt', ...rateTitles('Recovered')]),
      rows: [
        ['unguided', ...cells(unguided)],
        ['guided', ...cells(guided)],
      ],
    },
    notes: notes.filter((note) => typeof note === 'string'),
  };
}

export function recurrenceSection({ firstBatch, withoutMemory, withMemory }: Recurrence): Section {
  const validity = (batch: SecondBatch | typeof firstBatch): string[] => [
    fraction(batch.endToEndValid),
    whole(batch.rejectedForConflicts),
  ];
  const cells = (batch: SecondBatch): string[] => [
    ...validity(batch),
    ...rateCells(batch.recurred),
    whole(batch.recurredInPlace.count),
  ];
  return {
    title: 'Recurrence of conflicts',
    table: {
      columns: columns(['Batch'], ['Valid', 'In conflict', ...rateTitles('Recurred'), 'In place']),
      rows: [
        ['first', ...validity(firstBatch), UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN],
        ['second, without memory', ...cells(withoutMemory)],
        ['second, with memory', ...cells(withMemory)],
      ],
    },
    notes: [
      `The first batch left ${counted(firstBatch.conflicts, 'record')} of a conflict. One recurs when the same atom fails after the same atom again. It recurs in place when that is in the same slot of the same template, which is all that the memory rules out. ${INTERVAL_NOTE}`,
    ],
  };
}

export function auditSection({ behaviour, annotation, sampled, ranges }: Audit): Section {
  const cells = (rate: Rate): string[] => [...rateCells(rate), whole(sampled.length - rate.of)];
  return {
    title: 'Accepted ranges',
    table: {
      columns: columns(['Audit item'], [...rateTitles('Pass'), 'Unchecked']),
      rows: [
        ['Behaviour preservation', ...cells(behaviour)],
        ['Atom annotation', ...cells(annotation)],
      ],
    },
    notes: [`Sampled ${whole(sampled.length)} of ${counted(ranges, 'range')}. ${INTERVAL_NOTE}`],
  };
}

export function revalidationSection({ eligible, recovered }: Revalidation): Section {
  return {
    title: 'Rejections under a second executor',
    table: {
      columns: columns([], ['Rejections', ...rateTitles('Recovered')]),
      rows: [[whole(eligible), ...rateCells(recovered)]],
    },
    notes: [INTERVAL_NOTE],
  };
}
