import { grouped } from '../../domain/grouped.js';
import { counted } from '../../report/figures.js';
import { columns, type Detail, type Section } from '../../report/section.js';
import type { JudgedRun, Judging } from '../judge-runs.js';
import type { LabelScore } from '../panel/label-score.js';
import type { Panel } from '../panel/panel.js';
import { CATEGORIES } from '../panel/taxonomy.js';
import { decimal, share } from './cells.js';

const MECHANISMS_SHOWN = 4;

/** Such as `PL/AE 2/5`. */
function modalText({ consensus, judgments }: Panel): string {
  if (!consensus) return 'INC';
  const codes = consensus.modal.map((category) => CATEGORIES[category].code);
  return `${codes.join('/')} ${consensus.modalVotes}/${judgments.length}`;
}

function cellText(runs: readonly JudgedRun[]): string {
  const texts = runs.flatMap(({ panel }) => (panel ? modalText(panel) : []));
  return [...grouped(texts, (text) => text)]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([text, { length }]) => (length > 1 ? `${text} ×${length}` : text))
    .join(', ');
}

/** The paper's Table 1. Settings are rows, since their names are long. */
function modalSection({ runs, cohort, panels: { settings } }: Judging): Section {
  const models = cohort ?? [...new Set(runs.map(({ model }) => model))];
  const legend = Object.values(CATEGORIES).map(({ code, title }) => `${code} ${title.toLowerCase()}`);
  return {
    title: 'Primary diagnoses, with modal votes',
    table: {
      columns: columns(
        ['Setting'],
        models.map((model) => model ?? 'no model'),
      ),
      rows: settings.map(({ setting }) => [
        setting,
        ...models.map((model) => cellText(runs.filter((run) => run.setting === setting && run.model === model))),
      ]),
    },
    notes: [`${legend.join('; ')}; INC an incomplete panel, left out of the other tables.`],
  };
}

/** The paper's Tables 4 and 5. */
export function completePanelSections({ panels }: Pick<Judging, 'panels'>, detail: Detail): Section[] {
  const settings = panels.settings.filter(({ all }) => all.traces > 0);
  const { traces, survivesDeletion, survivalGuaranteed, fleissKappa, krippendorffAlpha } = panels.overall.cohort;
  return [
    {
      title: 'Complete panels',
      table: {
        columns: columns(
          ['Setting'],
          ['Cohort traces', 'Support', 'No adaptation', 'All traces', 'Severity', 'Framework contributed'],
        ),
        rows: settings.map(({ setting, cohort, all }) => [
          ...[setting, String(cohort.traces), decimal(cohort.support), share(cohort.noAdaptation, cohort.judgments)],
          ...[String(all.traces), decimal(all.severity), share(all.frameworkContributions, all.judgments)],
        ]),
      },
      notes: [
        `The mode survives the removal of any one judge in ${survivesDeletion} of ${counted(traces, 'panel')}; modal counts alone show it for ${survivalGuaranteed}.`,
        `Fleiss' kappa is ${decimal(fleissKappa) || 'undefined'}, and Krippendorff's alpha ${decimal(krippendorffAlpha) || 'undefined'}. Agreement is not correctness.`,
      ],
    },
    {
      title: 'Most frequent mechanisms',
      table: {
        columns: columns(['Setting', 'Mechanism'], ['Judgments']),
        rows: settings.flatMap(({ setting, mechanisms, all }) =>
          mechanisms
            .slice(0, detail === 'brief' ? MECHANISMS_SHOWN : undefined)
            .map(({ mechanism, judgments }) => [setting, mechanism, share(judgments, all.judgments)]),
        ),
      },
      notes: [],
    },
  ];
}

function voteSection({ runs }: Judging): Section {
  return {
    title: 'Votes',
    table: {
      columns: columns(
        ['Run', 'Judge', 'Primary', 'Last completed', 'Root cause'],
        ['Constrained at turn', 'Severity'],
      ),
      rows: runs.flatMap(({ id, panel }) =>
        (panel?.judgments ?? []).flatMap(({ judge, answer: vote }) => {
          if (!vote) return [];
          const { primary, lastCompletedStage, rootCause, constrainedAtTurn = '', severity } = vote;
          return [[id, judge, primary, lastCompletedStage, rootCause, String(constrainedAtTurn), String(severity)]];
        }),
      ),
    },
    notes: [],
  };
}

function labelSection({ panel, judges, ties, unscored }: LabelScore): Section {
  return {
    title: 'Complete panels against your labels',
    table: {
      columns: columns(['Judge'], ['Agreed', "Cohen's kappa"]),
      rows: [{ judge: 'the panel', ...panel }, ...judges].map(({ judge, agreed, runs, cohenKappa }) => [
        judge,
        share(agreed, runs),
        decimal(cohenKappa),
      ]),
    },
    notes: [
      `Tied panels: ${ties.runs}, of which ${ties.holdingLabel} hold your label. Labelled runs without a complete panel: ${unscored.length}.`,
    ],
  };
}

export function panelSections(judging: Judging, detail: Detail): Section[] {
  return [
    modalSection(judging),
    ...completePanelSections(judging, detail),
    ...(detail === 'full' ? [voteSection(judging)] : []),
    ...(judging.labels ? [labelSection(judging.labels)] : []),
  ];
}
