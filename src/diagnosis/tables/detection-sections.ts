// The tables that need no judge.
import { counted } from '../../report/figures.js';
import { columns, type Detail, type Section } from '../../report/section.js';
import type { Diagnosis } from '../diagnose.js';
import type { ResourceMap } from '../resources/localize.js';
import { decimal, share, turnsText } from './cells.js';

const MAPS_SHOWN = 6;

/** The bottleneck paper's Figure 2. */
function mapSection({ setting, range, over, stages, rows, peak }: ResourceMap): Section {
  const unready = rows.flatMap(({ model, withoutPrerequisite: counts }) => {
    const names = stages.flatMap(({ name }, i) => (counts[i] ? `${name} (${counted(counts[i], 'run')})` : []));
    return names.length > 0 ? `Left out, as begun without a prerequisite, for ${model}: ${names.join('; ')}` : [];
  });
  const cellText = ({ cells, withoutPrerequisite }: (typeof rows)[number], i: number): string =>
    !cells[i] && withoutPrerequisite[i] ? 'unready' : decimal(cells[i]?.score);
  return {
    title: `Resource scores over ${over}`,
    subtitle: `${setting}, on ${range}`,
    table: {
      columns: columns(
        ['Stage'],
        rows.map(({ model }) => model),
      ),
      rows: stages.map(({ name }, i) => [name, ...rows.map((row) => cellText(row, i))]),
    },
    notes: [
      peak
        ? `Highest, as under ${Math.round(100 * peak.stability)}% of weightings: ${peak.model}, at ${peak.stage}`
        : 'No model stands out.',
      ...unready,
    ],
  };
}

/** On a screen the method is told once, under the last map. A table in a file stands alone. */
function mapSections({ maps, weights, combine }: Diagnosis['resources'], detail: Detail): Section[] {
  const shown = detail === 'brief' ? maps.slice(0, MAPS_SHOWN) : maps;
  const rest =
    maps.length > shown.length ? ` --json and --tables have ${counted(maps.length - shown.length, 'more map')}.` : '';
  const method =
    `A score adds a model's positive z-scores of tokens, attempts and time, weighted ${Object.values(weights).join(', ')}, by the population ` +
    `standard deviation among models, from each model's ${combine === 'best' ? 'best run' : 'mean'}. A blank was not reached.${rest}`;
  return shown
    .map(mapSection)
    .map((section, i) =>
      detail === 'full' || i === shown.length - 1 ? { ...section, notes: [...section.notes, method] } : section,
    );
}

export function detectionSections({ runs, resources, validator }: Diagnosis, detail: Detail): Section[] {
  const findings = runs.flatMap(({ id, findings: own }) =>
    own.map((finding) => [id, finding.kind, turnsText(finding.turns, detail), finding.detail]),
  );
  return [
    {
      title: 'Findings',
      table: { columns: columns(['Run', 'Kind', 'Turns', 'Detail'], []), rows: findings },
      notes: [],
    },
    ...mapSections(resources, detail),
    {
      title: "The planner's validator, against the verifier",
      table: {
        columns: columns(['Setting', 'Model'], ['False success', 'False failure', 'Unchecked', 'Unparseable']),
        rows: validator.map((row) => [
          ...[row.setting, row.model ?? '', share(row.falseSuccesses, row.unmet), share(row.falseFailures, row.met)],
          ...[String(row.unchecked), String(row.unparseable)],
        ]),
      },
      notes: [],
    },
  ];
}
