import { grouped } from '../../domain/grouped.js';
import type { Accuracy, ScanScore, ValueScore } from '../../domain/scan-score.js';
import { cohenKappa } from '../../stats/agreement.js';
import { mean, ratio } from '../../stats/descriptive.js';
import { wilson } from '../../stats/wilson.js';
import type { Scan, ScanValue } from '../scanner.js';
import type { Label, Labels } from './label-file.js';

export interface ScannedRun {
  id: string;
  turns: number;
  scans: readonly Scan[];
  /** The detectors that ran on it. One that left no scan has said no. */
  detectors?: readonly string[];
}

interface Pair {
  label: Label;
  said: Label | undefined;
}

function accuracyOf(right: number, runs: number): Accuracy {
  return { runs, right, accuracy: right / runs, interval: wilson(right, runs) };
}

function valueScore(all: readonly Pair[]): ValueScore | null {
  const pairs = all.flatMap(({ label, said }) =>
    label.value === undefined ? [] : { label: label.value, said: said?.value },
  );
  if (pairs.length === 0) return null;
  const count = (holds: (pair: (typeof pairs)[number]) => boolean): number => pairs.filter(holds).length;
  const errors = pairs.flatMap(({ label, said }) =>
    typeof label === 'number' && typeof said === 'number' ? Math.abs(label - said) : [],
  );
  const values = [...new Set(pairs.flatMap(({ label, said }) => [label, said ?? label]))].filter(
    (value) => typeof value !== 'number',
  );
  const table = values.map((row) =>
    values.map((column) => count(({ label, said }) => label === row && said === column)),
  );
  const found = count(({ label, said }) => label === true && said === true);
  return {
    ...accuracyOf(
      count(({ label, said }) => label === said),
      pairs.length,
    ),
    cohenKappa: cohenKappa(table),
    precision: ratio(
      found,
      count(({ said }) => said === true),
    ),
    recall: ratio(
      found,
      count(({ label }) => label === true),
    ),
    meanError: errors.length > 0 ? mean(errors) : null,
  };
}

function turnScore(pairs: readonly Pair[]): ScanScore['turn'] {
  const distances = pairs.flatMap(({ label, said }) =>
    label.turn === undefined ? [] : Math.abs(label.turn - (said?.turn ?? Infinity)),
  );
  const within = (most: number): number => distances.filter((distance) => distance <= most).length;
  return distances.length > 0 ? { ...accuracyOf(within(0), distances.length), withinOne: within(1) } : null;
}

function scoreOf(who: Pick<ScanScore, 'scanner' | 'kind' | 'by'>, pairs: readonly Pair[]): ScanScore {
  const answered = pairs.filter(({ said }) => said).length;
  return { ...who, runs: pairs.length, answered, value: valueScore(pairs), turn: turnScore(pairs) };
}

/** In a tie, the one that comes first. */
function commonest<Value extends ScanValue>(values: readonly Value[]): Value | undefined {
  return [...grouped(values, String).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

/** They read no transcript. The first is fitted to these very labels, so no constant answer does better. */
function baselines(scanner: string, labelled: readonly { run: ScannedRun; label: Label }[]): ScanScore[] {
  const said = {
    value: commonest(labelled.flatMap(({ label }) => label.value ?? [])),
    turn: commonest(labelled.flatMap(({ label }) => label.turn ?? [])),
  };
  const constant = labelled.map(({ label }) => ({ label, said }));
  const last = labelled.map(({ run, label }) => ({ label: { turn: label.turn }, said: { turn: run.turns } }));
  return [
    scoreOf({ scanner, kind: 'baseline', by: 'the most frequent label' }, constant),
    ...(said.turn === undefined ? [] : [scoreOf({ scanner, kind: 'baseline', by: 'the last turn' }, last)]),
  ];
}

/** What a detector, or each judge, said of a run. A detector is scored by its first finding. */
function sayingsOf(scanner: string, run: ScannedRun): { judge: string | null; said: Label | undefined }[] {
  const scans = run.scans.filter((scan) => scan.scanner === scanner);
  if (run.detectors?.includes(scanner))
    return [{ judge: null, said: { value: scans.length > 0, turn: scans[0]?.turns[0] } }];
  return scans.map(({ judge, value, turns }) => ({
    judge,
    said: value === null ? undefined : { value, turn: turns[0] },
  }));
}

/** Each scanner's scores, then its baselines, over the labelled runs that it scanned. */
export function scoreScans(runs: readonly ScannedRun[], labels: Labels): ScanScore[] {
  return [...labels].flatMap(([scanner, byRun]) => {
    const labelled = runs.flatMap((run) => {
      const label = byRun.get(run.id);
      const sayings = label ? sayingsOf(scanner, run) : [];
      return label && sayings.length > 0 ? { run, label, sayings } : [];
    });
    if (labelled.length === 0) return [];
    const pairs = labelled.flatMap(({ label, sayings }) => sayings.map((saying) => ({ label, ...saying })));
    const scores = [...grouped(pairs, ({ judge }) => judge ?? '')].map(([judge, own]) =>
      scoreOf(judge ? { scanner, kind: 'judge', by: judge } : { scanner, kind: 'detector', by: 'the detector' }, own),
    );
    return [...scores, ...baselines(scanner, labelled)];
  });
}
