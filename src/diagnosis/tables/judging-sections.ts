// The tables that rest on judges.
import { grouped } from '../../domain/grouped.js';
import type { Usage } from '../../domain/run.js';
import { counted, whole } from '../../report/figures.js';
import { columns, type Detail, type Section } from '../../report/section.js';
import type { Judging } from '../judge-runs.js';
import type { JudgeConduct } from '../judges/conduct.js';
import type { Scan } from '../scanner.js';
import { decimal, share, turnsText, valueText } from './cells.js';
import { panelSections } from './panel-sections.js';
import { plannerSections } from './planner-sections.js';

const ROWS_SHOWN = 20;

type Runs = readonly { id: string; scans: readonly Scan[] }[];

/** A table with a row for each run is cut short on a screen. */
function listing(title: string, titles: string[], rows: string[][], detail: Detail): Section {
  const shown = detail === 'brief' ? rows.slice(0, ROWS_SHOWN) : rows;
  const notes =
    rows.length > shown.length ? [`--json and --tables have ${counted(rows.length - shown.length, 'more row')}.`] : [];
  return { title, table: { columns: columns(titles, []), rows: shown }, notes };
}

const tally = (counts: Partial<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count}`)
    .join(', ');

function costText({ costUsd, costIsEstimate }: Usage): string {
  return costUsd === undefined ? 'unknown' : `${costIsEstimate ? 'about ' : ''}$${costUsd.toFixed(4)}`;
}

export function conductSection(conduct: readonly JudgeConduct[]): Section {
  return {
    title: 'Judges',
    table: {
      columns: columns(['Judge', 'Served as', 'Slips', 'Refused by', 'Unknown stops'], ['Replies', 'Cost']),
      rows: conduct.map(({ judge, served, replies, slips, refusals, unknownStops, usage }) => [
        ...[judge, served.join(', '), tally(slips), tally(refusals)],
        ...[unknownStops.join(', '), String(replies), costText(usage)],
      ]),
    },
    notes: conduct.flatMap(({ judge, olderJudgments }) =>
      olderJudgments > 0
        ? `${judge}: ${counted(olderJudgments, 'judgment')} came from an earlier version, which used the preset "paper", defined no mechanisms and asked for no turn.`
        : [],
    ),
  };
}

/** What judges did not answer, and what they were not shown. */
export function gapSections(runs: Runs, detail: Detail): Section[] {
  const scans = runs.flatMap(({ id, scans: own }) =>
    own.map((scan) => ({ names: [id, scan.scanner, scan.judge ?? ''], ...scan })),
  );
  const missing = scans.flatMap(({ names, missing: reason }) =>
    reason && reason !== 'no-reference' ? [[...names, reason]] : [],
  );
  const shortened = scans.flatMap(({ names, shortened: cut }) =>
    cut
      ? [
          [
            ...names,
            `${whole(cut.shown)} of ${whole(cut.characters)}`,
            turnsText(cut.cutTurns, detail),
            turnsText(cut.omittedTurns, detail),
          ],
        ]
      : [],
  );
  const names = ['Run', 'Question', 'Judge'];
  return [
    listing('Missing judgments', [...names, 'Reason'], missing, detail),
    listing(
      'Shortened for a judge',
      [...names, 'Characters sent', 'Turns with cuts', 'Turns left out'],
      shortened,
      detail,
    ),
  ];
}

/** On a screen, a "no" is counted and not listed. */
/** One for each question. */
export function answerSummarySections(answers: Judging['answers']): Section[] {
  return Array.from(
    grouped(answers, ({ question }) => question),
    ([question, summaries]) => {
      const values = [...new Set(summaries.flatMap(({ counts }) => counts.map(({ value }) => value)))];
      const offered = values.some((value) => typeof value === 'boolean') ? [true, false] : values;
      const hasMean = summaries.some(({ mean }) => mean !== null);
      return {
        title: `Answers to ${question}`,
        table: {
          columns: columns(
            ['Setting', 'Model', 'Judge'],
            ['Answered', ...offered.map(valueText), ...(hasMean ? ['Mean'] : [])],
          ),
          rows: summaries.map(({ setting, model, judge, answered, runs: asked, counts, mean }) => [
            ...[setting, model ?? '', judge, share(answered, asked)],
            ...offered.map((value) => String(counts.find((count) => count.value === value)?.runs ?? 0)),
            ...(hasMean ? [decimal(mean)] : []),
          ]),
        },
        notes: [],
      };
    },
  );
}

function answerSections({ answers, runs }: Judging, detail: Detail): Section[] {
  return [...grouped(answers, ({ question }) => question)].flatMap(([question, summaries]) => {
    const rows = runs.flatMap(({ id, scans }) =>
      scans.flatMap(({ scanner, judge, value, turns, detail: reason, evidence }) => {
        if (scanner !== question || value === null || (value === false && detail === 'brief')) return [];
        const quotes = evidence.map(({ turn, quote }) => `Turn ${turn}: "${quote}"`).join(' ');
        return [[id, judge ?? '', valueText(value), turns.join(), quotes, ...(detail === 'full' ? [reason] : [])]];
      }),
    );
    const titles = ['Run', 'Judge', 'Answer', 'Turn', 'Quotes', ...(detail === 'full' ? ['Explanation'] : [])];
    return [...answerSummarySections(summaries), listing(`Evidence for ${question}`, titles, rows, detail)];
  });
}

/** A table in a file stands alone, so each says whose opinion it holds. */
export function judgingSections(judging: Judging, detail: Detail): Section[] {
  const sections = [
    conductSection(judging.conduct),
    ...panelSections(judging, detail),
    ...plannerSections(judging, detail),
    ...answerSections(judging, detail),
    ...gapSections(judging.runs, detail),
  ];
  const subtitle = judging.blind ? 'model-labelled, blind' : 'model-labelled';
  return detail === 'full' ? sections.map((section) => ({ ...section, subtitle })) : sections;
}
