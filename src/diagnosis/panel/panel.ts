import type { Judged } from '../judges/judge.js';
import { CATEGORY_NAMES, type Category, type Vote } from './taxonomy.js';

/** Equation 2 of the bottleneck paper. */
export interface Consensus {
  /** Several in a tie. */
  modal: Category[];
  modalVotes: number;
  support: number;
  /** The same single category leads whichever judge is removed. */
  survivesDeletion: boolean;
  /** The paper's stricter test: the modal count alone shows that, however the other votes fall. */
  survivalGuaranteed: boolean;
}

export interface Panel {
  complete: boolean;
  judgments: Judged<Vote>[];
  /** Null when a judgment is missing. */
  consensus: Consensus | null;
}

export function votesOf({ judgments }: Pick<Panel, 'judgments'>): Vote[] {
  return judgments.flatMap(({ answer }) => answer ?? []);
}

/** In the order of `CATEGORY_NAMES`. */
export function countsOf(votes: readonly Vote[]): number[] {
  return CATEGORY_NAMES.map((category) => votes.filter(({ primary }) => primary === category).length);
}

export function panelOf(judgments: Judged<Vote>[]): Panel {
  const votes = votesOf({ judgments });
  if (votes.length < judgments.length) return { complete: false, judgments, consensus: null };
  const counts = countsOf(votes);
  const [most = 0, next = 0] = counts.toSorted((a, b) => b - a);
  const consensus = {
    modal: CATEGORY_NAMES.filter((_, i) => counts[i] === most),
    modalVotes: most,
    support: most / votes.length,
    survivesDeletion: most - 1 > next,
    survivalGuaranteed: most - 1 > votes.length - most,
  };
  return { complete: true, judgments, consensus };
}
