import { byText, grouped } from '../../domain/grouped.js';
import { isBaseline } from '../../domain/run-group.js';
import type { Dropped, Selection } from '../../exchange/quality-control.js';
import type { RunFacts } from '../../exchange/rows.js';

/** Counts of trajectories. A partial one has some objective credited, but not all. */
export interface OutcomeCounts {
  trajectories: number;
  success: number;
  partial: number;
  noProgress: number;
}

/** The paper's Table 5. It describes what is stored, and pools what a report never would. */
export interface CorpusOutcomes {
  /** `context` is `guided`, or a level. `scripted` marks a witness replay or a baseline, in which no model acted. */
  contexts: (OutcomeCounts & { context: string; scripted: boolean })[];
  overall: OutcomeCounts;
  chains: number;
  /** Those that quality control dropped. */
  dropped: Dropped;
  /** Those that it kept, but that have no verified outcome or were taken out of every score. */
  leftOut: { imported: number; setAside: number };
}

function countsOf(runs: readonly RunFacts[]): OutcomeCounts {
  const success = runs.filter(({ outcome }) => outcome === 'success').length;
  const partial = runs.filter(({ outcome, progress = 0 }) => outcome !== 'success' && progress > 0).length;
  return { trajectories: runs.length, success, partial, noProgress: runs.length - success - partial };
}

const contextOf = ({ actor, level, agent = '' }: RunFacts): { context: string; scripted: boolean } => ({
  context: actor === 'guided' ? 'guided' : actor === 'human' ? `${level}, by a person` : String(level),
  scripted: isBaseline(agent),
});

export function corpusOutcomesOf({ kept, dropped }: Pick<Selection, 'kept' | 'dropped'>): CorpusOutcomes {
  const verified = kept.map(({ facts }) => facts).filter((facts) => facts.verified);
  const runs = verified.filter(({ setAside }) => !setAside);
  const contexts = Array.from(grouped(runs, (run) => JSON.stringify(contextOf(run))).values(), (own) => ({
    ...contextOf(own[0]),
    ...countsOf(own),
  }));
  return {
    // From the most informed to the least.
    contexts: contexts.sort((a, b) => byText(b.context, a.context) || Number(a.scripted) - Number(b.scripted)),
    overall: countsOf(runs),
    chains: new Set(runs.map(({ chain }) => chain)).size,
    dropped,
    leftOut: { imported: kept.length - verified.length, setAside: verified.length - runs.length },
  };
}
