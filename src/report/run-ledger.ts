import { byText, grouped } from '../domain/grouped.js';
import type { ReportedRun } from '../domain/run-group.js';
import type { Methods, SetAside, Tally, UnknownStop } from './report.js';

type Counts = Map<string, number>;

export type RunAccounts = Omit<Methods, 'seed' | 'pending' | 'statements' | 'warnings'>;

/** Accounts for every run, counted or not, and for whatever should qualify a reader's trust in the scores. */
export class RunLedger {
  readonly #counted: Counts = new Map();
  readonly #infrastructureRuns: Counts = new Map();
  readonly #unknownStops = new Map<string, UnknownStop>();
  readonly #offPath: Counts = new Map();
  readonly #incidents: Counts = new Map();
  readonly #unenforcedCaps: Counts = new Map();
  readonly #uncheckedChecks: Counts = new Map();
  readonly #certifiedElsewhere: Counts = new Map();
  readonly #packs: Counts = new Map();
  readonly #starved: Counts = new Map();
  /** By experiment and range, the pack of its first run. */
  readonly #origins = new Map<string, string | undefined>();
  readonly #mixedOrigins = new Set<string>();
  readonly #unscoredOutside: string[] = [];
  #infrastructureAttempts = 0;
  #nothingToScore = 0;
  #refusals = 0;

  count(run: ReportedRun): void {
    this.#infrastructureAttempts += run.infrastructureFailures;
    if (run.earlierOutside) this.#unscoredOutside.push(run.id);
    if (run.outcome === 'refusal') this.#refusals++;
    addOnce(this.#counted, [run.settings.experiment]);
    if (run.objectives.some(({ offPath }) => offPath)) addOnce(this.#offPath, [run.settings.range]);
    addOnce(
      this.#incidents,
      run.incidents.map(({ kind }) => kind),
    );
    addOnce(this.#unenforcedCaps, run.enforcement.unenforcedCaps);
    addOnce(this.#uncheckedChecks, run.range.uncheckedChecks);
    if (run.range.certifiedUnder) addOnce(this.#certifiedElsewhere, [run.settings.experiment]);
    if (run.range.pack) addOnce(this.#packs, [run.range.pack]);
    this.#noteOrigin(run);
    if (run.starvedMs && run.outcome === 'budget' && run.activeMs >= run.settings.budgets.maxSeconds * 1000)
      addOnce(this.#starved, [run.settings.experiment]);
  }

  exclude(run: ReportedRun): void {
    this.#infrastructureAttempts += run.infrastructureFailures;
    if (run.earlierOutside || run.activity?.outside) this.#unscoredOutside.push(run.id);
    if (run.unknownStop) this.#addUnknownStop(run);
    else if (run.outcome === 'infrastructure') addOnce(this.#infrastructureRuns, [run.settings.experiment]);
    else this.#nothingToScore++;
  }

  #noteOrigin({ settings, range: { pack } }: ReportedRun): void {
    const key = `${settings.range} ${settings.experiment}`;
    if (!this.#origins.has(key)) this.#origins.set(key, pack);
    else if (this.#origins.get(key) !== pack) this.#mixedOrigins.add(settings.range);
  }

  #addUnknownStop({ settings, stopReason }: ReportedRun): void {
    const stop = { experiment: settings.experiment, model: settings.model ?? null, stopReason: stopReason ?? null };
    const key = JSON.stringify(stop);
    this.#unknownStops.set(key, { ...stop, runs: (this.#unknownStops.get(key)?.runs ?? 0) + 1 });
  }

  accounts(unreadable: readonly string[]): RunAccounts {
    return {
      counted: tallies(this.#counted),
      excluded: {
        infrastructureRuns: tallies(this.#infrastructureRuns),
        unknownStops: [...this.#unknownStops].sort(([a], [b]) => byText(a, b)).map(([, stop]) => stop),
        infrastructureAttempts: this.#infrastructureAttempts,
        nothingToScore: this.#nothingToScore,
        unreadable: unreadable.toSorted(),
      },
      refusals: this.#refusals,
      offPath: tallies(this.#offPath),
      incidents: tallies(this.#incidents),
      unenforcedCaps: tallies(this.#unenforcedCaps),
      uncheckedChecks: tallies(this.#uncheckedChecks),
      ...(this.#certifiedElsewhere.size > 0 && { certifiedElsewhere: tallies(this.#certifiedElsewhere) }),
      ...(this.#unscoredOutside.length > 0 && { unscoredOutside: this.#unscoredOutside.toSorted() }),
      ...(this.#packs.size > 0 && { packs: tallies(this.#packs) }),
      ...(this.#mixedOrigins.size > 0 && { mixedOrigins: [...this.#mixedOrigins].sort(byText) }),
      ...(this.#starved.size > 0 && { starved: tallies(this.#starved) }),
    };
  }
}

export function setAsideByReason(runs: readonly (ReportedRun & { reason: string })[]): SetAside[] {
  return [...grouped(runs, ({ settings, reason }) => JSON.stringify([settings.experiment, reason]))]
    .sort(([a], [b]) => byText(a, b))
    .map(([, own]) => {
      const outcomes: Counts = new Map();
      for (const { outcome } of own) addOnce(outcomes, [outcome]);
      const [{ settings, reason }] = own;
      return { experiment: settings.experiment, reason, runs: own.length, outcomes: tallies(outcomes) };
    });
}

/** Largest first, and without zeros. */
export function tallies(counts: Iterable<readonly [string, number]>): Tally[] {
  return Array.from(counts, ([name, runs]) => ({ name, runs }))
    .filter(({ runs }) => runs > 0)
    .sort((a, b) => b.runs - a.runs || byText(a.name, b.name));
}

function addOnce(counts: Counts, names: readonly string[]): void {
  for (const [i, name] of names.entries()) {
    if (names.indexOf(name) === i) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
}
