// What the hop model gives. These types are public, so they rest on no other. docs/hop-difficulty.md has the model.

/** In logits, with a 95% interval. */
export interface HopEffect {
  estimate: number;
  low: number;
  high: number;
}

/**
 * `unclear`: the interval allows both no cost and one that matters. `confounded`: depth goes with the atom, the agent
 * or the scale, so that nothing tells them apart. `one-depth`: no run got past its first hop, or had a second.
 */
export type DepthFinding = 'costs' | 'helps' | 'negligible' | 'unclear' | 'confounded' | 'one-depth';

export type WhyUnfitted = 'every hop was taken' | 'no hop was taken' | 'too few atoms' | 'the fit did not converge';

export interface DepthCost {
  finding: DepthFinding;
  /** What each earlier hop takes from the log-odds of the same atom. Null where it cannot be estimated. */
  cost: HopEffect | null;
  atomsAtSeveralDepths: number;
}

export interface HopFit {
  /** Under `regularised`, the data alone gave no finite estimates. */
  method: 'maximum likelihood' | 'regularised';
  depth: DepthCost;
  /** The log-odds at a first hop, on the smallest scale, with the average atom. */
  agents: { agent: string; ability: HopEffect }[];
  /** Each against the smallest scale that was run. Null where scale goes with the agent. */
  scales: { scale: string; against: string; cost: HopEffect | null }[];
  /** Hardest first. Minus the log-odds of the average agent at a first hop, on the smallest scale. */
  atoms: { atom: string; difficulty: HopEffect }[];
  /**
   * Standard deviations: of atoms, of one atom between agents (`strengths`), and of one atom between chains (`places`).
   * Null where the data have too few repeats to show one.
   */
  spreads: Record<'atoms' | 'strengths' | 'places', HopEffect | null>;
}

/** How often an objective was reached, and how often it was then credited. */
export interface HopCounts {
  reached: number;
  credited: number;
}

/** The runs of one set of conditions, whatever hop they started from. */
export interface HopCohort extends HopCounts {
  /** In words. */
  conditions: string;
  runs: number;
  refusedRuns: number;
  fromHops: number[];
  agents: (HopCounts & {
    id: string;
    label: string;
    model: string | null;
    level: string;
    experiments: string[];
  })[];
  /** `depths` are counted from where each run started. */
  atoms: (HopCounts & { id: string; environment: string; depths: number[] })[];
  fit: HopFit | null;
  /** Why `fit` is null. */
  withheld: WhyUnfitted | null;
  /** Without the hop at which each refused run ended. Null if none was refused, or if what is left has no fit. */
  depthWithoutRefusals: DepthCost | null;
}
