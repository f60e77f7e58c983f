import { byText } from '../domain/grouped.js';
import { isCounted, type ReportedRun } from '../domain/run-group.js';
import { comparisonsOf } from './comparisons.js';
import { conductOf, serverWarnings } from './conduct.js';
import { blendingOf, solversOf, tokenOverheadsOf } from './contrasts.js';
import { checkDisplayNames, type DisplayNames, displayedLabel } from './display-names.js';
import { leaderboard, onSharedRanges, rivalAgents, rivalLevels } from './matched-ranges.js';
import { methodStatements } from './method-statements.js';
import type { Report, Spending, Stop } from './report.js';
import { RunLedger, setAsideByReason, tallies } from './run-ledger.js';
import { SampleCollector } from './samples.js';
import { scoreGroup } from './score-group.js';
import { cutStatements } from './spending-section.js';
import { stopStatements } from './stop-section.js';

export interface ReportOptions {
  /** Reports on this experiment alone. */
  experiment?: string;
  /** Seeds the bootstrap. */
  seed?: number;
  /** How many runs of each experiment have no outcome yet. */
  pending?: Record<string, number>;
  cancelled?: Record<string, number>;
  /** They are not among the runs, and are only accounted for. */
  setAside?: readonly (ReportedRun & { reason: string })[];
  /** The ids of records that were passed over as damaged. */
  unreadable?: readonly string[];
  spending?: Spending[];
  /** By the id of a group. */
  stops?: ReadonlyMap<string, Stop>;
  names?: DisplayNames | undefined;
  /** For records that do not hold their own. */
  creditsOf?(run: ReportedRun): ReportedRun['credits'];
  /** How the runs were chosen, in sentences. */
  chosenBy?: readonly string[];
  suites?: Report['suites'];
}

/** Reads `runs` once and keeps little of each. The same runs and seed give the same report, in whatever order. */
export function buildReport(runs: Iterable<ReportedRun>, options: ReportOptions = {}): Report {
  const {
    experiment,
    seed = 0,
    pending = {},
    unreadable = [],
    spending = [],
    names = new Map(),
    chosenBy = [],
  } = options;
  const wanted = (name: string): boolean => experiment === undefined || name === experiment;

  const ledger = new RunLedger();
  const collector = new SampleCollector();
  for (const run of runs) {
    if (!wanted(run.settings.experiment)) continue;
    if (run.outcome === 'infrastructure' || !isCounted(run)) {
      ledger.exclude(run);
    } else {
      ledger.count(run);
      collector.add(run, run.outcome, options.creditsOf?.(run));
    }
  }

  const samples = collector.samples();
  const allSettings = samples.map(({ settings }) => settings);
  const groups = samples.map((sample) =>
    scoreGroup(sample, displayedLabel(sample.settings, allSettings, { names, id: sample.id }), seed),
  );
  checkDisplayNames(names, groups, allSettings);
  for (const group of groups) if (options.stops?.has(group.id)) group.stop = options.stops.get(group.id);
  const comparisons = comparisonsOf(samples);
  const cancelled = tallies(Object.entries(options.cancelled ?? {}).filter(([name]) => wanted(name)));
  const setAside = setAsideByReason(options.setAside ?? []).filter((one) => wanted(one.experiment));
  const facts = {
    seed,
    pending: tallies(Object.entries(pending).filter(([name]) => wanted(name))),
    ...(cancelled.length > 0 && { cancelled }),
    ...(setAside.length > 0 && { setAside }),
    ...ledger.accounts(unreadable),
  };
  return {
    groups,
    leaderboards: rivalAgents(samples)
      .map(leaderboard)
      .sort((a, b) => byText(b.level, a.level)),
    byLevel: rivalLevels(samples).map(onSharedRanges),
    comparisons,
    tokenOverheads: tokenOverheadsOf(samples, seed),
    solvers: solversOf(groups),
    blending: blendingOf(groups),
    spending,
    suites: options.suites ?? [],
    methods: {
      ...facts,
      statements: [
        ...chosenBy,
        ...cutStatements(spending),
        ...stopStatements(groups),
        ...methodStatements(facts, groups, comparisons),
      ],
      warnings: serverWarnings(conductOf(groups)),
    },
  };
}
