import { grouped } from '../../domain/grouped.js';
import { cohenKappa } from '../../stats/agreement.js';
import { ratio } from '../../stats/descriptive.js';
import type { Label } from '../labels/label-file.js';
import type { PanelledRun } from './summary.js';
import { CATEGORY_NAMES, type Category } from './taxonomy.js';

export interface Match {
  runs: number;
  agreed: number;
  accuracy: number | null;
  cohenKappa: number | null;
}

export interface LabelScore {
  /** Labelled runs without a complete panel. No figure counts them. */
  unscored: string[];
  /** Over the panels with one modal category. */
  panel: Match;
  ties: { runs: number; holdingLabel: number };
  judges: ({ judge: string } & Match)[];
}

interface Pair {
  label: Category;
  said: Category | undefined;
}

function matchOf(pairs: readonly Pair[]): Match {
  const agreed = pairs.filter(({ label, said }) => label === said).length;
  const table = CATEGORY_NAMES.map((row) =>
    CATEGORY_NAMES.map((column) => pairs.filter(({ label, said }) => label === row && said === column).length),
  );
  return { runs: pairs.length, agreed, accuracy: ratio(agreed, pairs.length), cohenKappa: cohenKappa(table) };
}

export function scoreAgainstLabels(runs: readonly PanelledRun[], given: ReadonlyMap<string, Label>): LabelScore {
  const labels = new Map(
    [...given].flatMap(([id, { value }]) =>
      CATEGORY_NAMES.flatMap((name) => (name === value ? [[id, name] as const] : [])),
    ),
  );
  const scored = runs.flatMap(({ id, panel: { consensus, judgments } }) => {
    const label = labels.get(id);
    return label && consensus ? { id, label, modal: consensus.modal, judgments } : [];
  });
  const ids = new Set(scored.map(({ id }) => id));
  const ties = scored.filter(({ modal }) => modal.length > 1);
  const votes = scored.flatMap(({ label, judgments }) =>
    judgments.map(({ judge, answer }) => ({ judge, label, said: answer?.primary })),
  );
  return {
    unscored: [...labels.keys()].filter((id) => !ids.has(id)),
    panel: matchOf(scored.flatMap(({ label, modal }) => (modal.length === 1 ? { label, said: modal[0] } : []))),
    ties: { runs: ties.length, holdingLabel: ties.filter(({ label, modal }) => modal.includes(label)).length },
    judges: [...grouped(votes, ({ judge }) => judge)].map(([judge, pairs]) => ({ judge, ...matchOf(pairs) })),
  };
}
