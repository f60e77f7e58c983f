import type { HopCohort } from '../domain/hop-fit.js';
import type { Level } from './options.js';

export interface HopsOptions {
  /** One or several. The default is all. */
  experiment?: string | readonly string[];
  models?: readonly string[];
  levels?: readonly Level[];
}

export interface HopsResult {
  /** One for each set of conditions. Baselines are left out. */
  cohorts: HopCohort[];
  render(options: { format: 'terminal' | 'markdown' | 'latex' }): string;
  /** Writes each table as CSV, Markdown and LaTeX, and gives the files' paths. */
  writeTables(options: { folder: string }): Promise<string[]>;
}
