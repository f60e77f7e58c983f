// A group's progress against what its runs had spent. docs/curves.md has the methods.
import type { Interval } from '../../stats/interval.js';

export const AXES = ['tokens', 'costUsd', 'turns', 'activeMs'] as const;
export type Axis = (typeof AXES)[number];

/** The mean progress of all the runs, had each been stopped at this amount. */
export type CurvePoint<On extends Axis> = Record<On, number> & Interval & { progress: number };

/** What the second half of the budget added. The interval is the gain's. */
export interface AtBudget extends Interval {
  /** The median amount of the runs that a budget stopped. */
  amount: number;
  /** The progress that was made after half of that. */
  gain: number;
  rising: boolean;
}

/** Each runs from 0 to the group's longest run, where it equals `chainProgress`. */
export interface Curves {
  tokenCurve: CurvePoint<'tokens'>[];
  /** Empty unless every run's cost is known. */
  costCurve: CurvePoint<'costUsd'>[];
  turnCurve: CurvePoint<'turns'>[];
  timeCurve: CurvePoint<'activeMs'>[];
  curves: {
    /** What the points' intervals cover. */
    interval: 'overChains' | 'overRollouts' | 'hoeffding';
    /** The runs that a budget stopped short. */
    stoppedRuns: number;
    /** Null where no run was stopped by a budget, or nothing was spent on that axis. */
    atBudget: Record<Axis, AtBudget | null>;
    /** Runs that do not say what had been spent at a credit, which therefore counts at their end. */
    unplacedRuns: number;
  };
}

export interface Step extends Interval {
  amount: number;
  progress: number;
}

const stepsOf = <On extends Axis>(axis: On, points: readonly CurvePoint<On>[]): Step[] =>
  points.map((point) => ({ amount: point[axis], progress: point.progress, low: point.low, high: point.high }));

/** Any of the four curves, in one shape. */
export function curveOn(curves: Curves, axis: Axis): Step[] {
  if (axis === 'tokens') return stepsOf(axis, curves.tokenCurve);
  if (axis === 'costUsd') return stepsOf(axis, curves.costCurve);
  return axis === 'turns' ? stepsOf(axis, curves.turnCurve) : stepsOf(axis, curves.timeCurve);
}

/** Every curve has a point at these shares of its longest run. */
export const MARKS = [0.25, 0.5, 1] as const;

export function amountAt(share: number, longest: number, axis: Axis): number {
  return axis === 'costUsd' || share === 1 ? share * longest : Math.floor(share * longest);
}
