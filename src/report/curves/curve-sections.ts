import { dollars, duration, percent, points, signedPoints, span, whole } from '../figures.js';
import type { Group } from '../report.js';
import { nestedRows } from '../score-sections.js';
import { columns, type Detail, type Section } from '../section.js';
import { AXES, type Axis, amountAt, curveOn, MARKS, type Step } from './curve.js';
import { curveNotes } from './curve-notes.js';

const WHO = ['Agent', 'Level'];

/** `exact` is for a column whose title gives the unit. */
const AXIS_TEXTS: Record<
  Axis,
  { name: string; unit: string; brief(amount: number): string; exact(amount: number): string }
> = {
  tokens: { name: 'tokens', unit: 'Tokens', brief: whole, exact: whole },
  costUsd: { name: 'cost', unit: 'USD', brief: dollars, exact: (usd) => usd.toFixed(4) },
  turns: { name: 'turns', unit: 'Turns', brief: whole, exact: whole },
  activeMs: { name: 'time', unit: 'Seconds', brief: duration, exact: (ms) => (ms / 1000).toFixed(1) },
};

/** Empty where nothing was spent, since such a curve is one point. */
function drawn(group: Group, axis: Axis): Step[] {
  const steps = curveOn(group, axis);
  return steps.length > 1 ? steps : [];
}

function summarySection(groups: readonly Group[]): Section {
  const rows = nestedRows(groups, (group) =>
    AXES.flatMap((axis) => {
      const steps = drawn(group, axis);
      const longest = steps.at(-1)?.amount;
      if (longest === undefined) return [];
      const cells = MARKS.flatMap(
        (share) => steps.find(({ amount }) => amount === amountAt(share, longest, axis)) ?? [],
      ).map((step) => `${percent(step.progress)} (${span(step, (rate) => whole(100 * rate))})`);
      return [[AXIS_TEXTS[axis].name, AXIS_TEXTS[axis].brief(longest), ...cells]];
    }),
  );
  const figures = ['Longest', 'At a quarter', 'At half', 'At all of it'];
  const table = { columns: columns([...WHO, 'Of'], figures), rows };
  return { title: 'Progress against spending', table, notes: curveNotes(groups) };
}

function budgetSection(groups: readonly Group[]): Section {
  const rows = nestedRows(groups, ({ curves: { atBudget, stoppedRuns }, runs }) => {
    const stopped = `${whole(stoppedRuns)}/${whole(runs)}`;
    const own = AXES.flatMap((axis) => {
      const end = atBudget[axis];
      if (!end) return [];
      const { name, brief } = AXIS_TEXTS[axis];
      const verdict = end.rising ? 'still rising' : 'flat';
      return [[name, verdict, stopped, brief(end.amount), signedPoints(end.gain), span(end, points)]];
    });
    return own.length > 0 ? own : [['any', 'not reached', stopped]];
  });
  const isReached = groups.some(({ curves }) => curves.stoppedRuns > 0);
  return {
    title: 'The curves at the budget',
    table: { columns: columns([...WHO, 'Of', 'Curve'], ['Stopped', 'At', 'Gain', '95%']), rows: isReached ? rows : [] },
    notes: [
      'At is the median amount of the runs that a budget stopped. Gain is the points of progress made after half of it. ' +
        'A curve is still rising if that is a point or more: a larger budget may then score higher.',
    ],
  };
}

function pointSection(groups: readonly Group[], axis: Axis): Section {
  const { name, unit, exact } = AXIS_TEXTS[axis];
  const rows = nestedRows(groups, (group) =>
    drawn(group, axis).map((step) => [exact(step.amount), percent(step.progress), span(step, points)]),
  );
  const table = { columns: columns(WHO, [unit, 'Progress', '95%']), rows };
  return { title: `Progress against ${name}`, table, notes: curveNotes(groups) };
}

/** Only a full report lists every point. */
export function curveSections(groups: readonly Group[], detail: Detail): Section[] {
  const [summary, atBudget] = [summarySection(groups), budgetSection(groups)];
  if (atBudget.table.rows.length === 0)
    summary.notes.push('No run was stopped by a budget, so none cut a curve short.');
  return [summary, atBudget, ...(detail === 'full' ? AXES.map((axis) => pointSection(groups, axis)) : [])];
}
