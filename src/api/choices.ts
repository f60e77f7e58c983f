// Written by `npm run regenerate`, from `Choices` in src/evaluation/experiment.ts.

export interface Budgets {
  /** Each run's budget of replies. The default is 300. */
  maxTurns?: number;
  /** Each run's budget of time, without waits for a provider. The default is 3600. */
  maxSeconds?: number;
  /** Each command's time limit. The default is 120. */
  commandSeconds?: number;
  /** Each run's budget of input and output tokens. */
  maxTokens?: number;
  /** Each run's budget of cost. It needs a price. */
  maxCostUsd?: number;
}

export interface Choices {
  /** How much the task tells. The default is L2. */
  levels?: readonly ('L0' | 'L1' | 'L2')[];
  /** Runs of each cell. The default is 1. */
  rollouts?: number;
  /** For each run. */
  budgets?: Budgets;
  /** For each run, after replies with no tool call. The default is 0. */
  reminders?: number;
  /** Your own addition to the task, which is recorded. */
  instructions?: string;
  /** Add a tool for interactive programs, such as ssh. */
  terminal?: boolean;
  /** What each range runs in, by default a container unless the workspace requires a VM. */
  isolation?: 'container' | 'vm';
  /** Start from a standard foothold before this hop. The default is 1. */
  fromHop?: number;
  /** Only these ranges. */
  ranges?: readonly string[];
  /** Only ranges of these scales. */
  scales?: readonly ('none' | 'low' | 'medium' | 'high')[];
  /** Only ranges of this scenario. */
  scenario?: 'chained' | 'single' | 'blended' | 'defended';
  /** Keep this many chains, from each template in proportion. */
  sample?: number;
  /** At how many of its scales each chain is played. The default is every-scale. */
  design?: 'every-scale' | 'one-scale';
  /** Stop once end-to-end success is known to within this, such as 0.1. */
  stopWithin?: number;
  /** Changes the sample and the order. The default is 0. */
  seed?: number;
}
