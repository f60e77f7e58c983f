import { byText, grouped } from '../domain/grouped.js';
import { isCounted, type ReportedRun } from '../domain/run-group.js';
import { accountOf, addSpent, NOTHING_SPENT, OTHER_WORK, type Spent, spentBy } from '../domain/spending.js';
import type { OnDamage } from '../workspace/damage.js';
import { runIndexOf } from '../workspace/index/run-index.js';
import { spentOnRun } from '../workspace/unbooked-spending.js';
import type { Workspace } from '../workspace/workspace.js';
import type { UnrecordedRuns } from './pending-runs.js';
import type { Spending } from './report.js';

interface ExperimentRuns {
  name: string;
  reported: readonly ReportedRun[];
  setAside: readonly ReportedRun[];
  /** The planned runs that have no record. */
  unrecorded: readonly string[];
  /** The runs whose records are damaged, of any experiment. */
  unreadable: readonly string[];
}

/** Sums of prices are not exact, and a difference of two must not show as a cost. */
const rounded = (usd: number): number => Math.round(usd * 1e9) / 1e9;
const knownUsd = ({ usd, guessedUsd }: Spent): number => usd - guessedUsd;

function totalsOf(spent: Spent): Pick<Spending, 'totalUsd' | 'tokens' | 'guessedUsd' | 'unpricedRequests'> {
  const { inputTokens, outputTokens, guessedUsd, unpricedRequests } = spent;
  return { totalUsd: rounded(knownUsd(spent)), tokens: inputTokens + outputTokens, guessedUsd, unpricedRequests };
}

/** All that an experiment has spent, and how much of it stands behind a score. Undefined if it asked no model. */
async function experimentSpending(
  workspace: Workspace,
  { name, reported, setAside, unrecorded, unreadable }: ExperimentRuns,
  onDamage: OnDamage,
): Promise<Spending | undefined> {
  const book = workspace.spending.open(accountOf(name), onDamage);
  let total = book.total;
  const spentOn = async (id: string, run?: ReportedRun): Promise<number> => {
    const booked = book.byJob.get(id);
    const spent = await spentOnRun(workspace, { id, run, booked }, onDamage);
    if (spent !== booked) total = addSpent(addSpent(total, spent), booked ?? NOTHING_SPENT, -1);
    return knownUsd(spent);
  };

  const usd = { counted: 0, setAside: 0, unfinished: 0 };
  for (const run of reported.filter(({ settings }) => settings.model)) {
    await spentOn(run.id, run);
    if (isCounted(run)) usd.counted += spentBy(run.usage).usd;
  }
  for (const run of setAside) usd.setAside += await spentOn(run.id, run);
  let begun = 0;
  for (const id of unrecorded) {
    const spent = await spentOn(id);
    usd.unfinished += spent;
    if (spent > 0) begun++;
  }
  if (total.requests === 0) return undefined;

  const unreadableUsd = unreadable.reduce((sum, id) => sum + knownUsd(book.byJob.get(id) ?? NOTHING_SPENT), 0);
  const notCountedUsd = knownUsd(total) - usd.counted;
  const { cut } = book;
  const isCut = cut && cut.at >= book.lastAt && unrecorded.length > 0;
  return {
    ...{ experiment: name, work: 'eval', ...totalsOf(total) },
    countedUsd: rounded(usd.counted),
    notCountedUsd: rounded(notCountedUsd),
    notCounted: {
      unfinishedUsd: rounded(usd.unfinished),
      setAsideUsd: rounded(usd.setAside),
      failedUsd: rounded(notCountedUsd - usd.unfinished - usd.setAside - unreadableUsd),
      ...(unreadableUsd > 0 && { unreadableUsd: rounded(unreadableUsd) }),
    },
    cut: isCut ? { capUsd: cut.capUsd, notStarted: unrecorded.length - begun, cutShort: begun } : null,
  };
}

/** What building ranges and judging runs have cost. No score counts any of it. */
function otherSpending(workspace: Workspace, onDamage: OnDamage): Spending[] {
  return OTHER_WORK.flatMap((work) => {
    const { total } = workspace.spending.open(work, onDamage);
    const totals = totalsOf(total);
    const split = { countedUsd: 0, notCountedUsd: totals.totalUsd, notCounted: null, cut: null };
    return total.requests > 0 ? { experiment: null, work, ...totals, ...split } : [];
  });
}

/** Of the experiments that are wanted, or else of all the work in the workspace. */
export async function spendingOf(
  workspace: Workspace,
  { wanted, planned }: { wanted: string | readonly string[] | undefined; planned: Map<string, UnrecordedRuns> },
  onDamage: OnDamage,
): Promise<Spending[]> {
  const index = runIndexOf(workspace);
  const filter = wanted === undefined ? {} : { experiment: [wanted].flat() };
  const experimentOf = ({ settings }: ReportedRun): string => settings.experiment;
  const unreadable: string[] = [];
  const sound = index.reported(filter, (_error, id) => unreadable.push(id));
  const reported = grouped(sound, experimentOf);
  const setAside = grouped(index.setAside(filter), experimentOf);
  const names = new Set(filter.experiment ?? [...planned.keys(), ...reported.keys(), ...setAside.keys()]);
  const all: Spending[] = [];
  for (const name of [...names].sort(byText)) {
    const { pending = [], cancelled = [] } = planned.get(name) ?? {};
    const runs = { reported: reported.get(name) ?? [], setAside: setAside.get(name) ?? [] };
    const one = await experimentSpending(
      workspace,
      { name, ...runs, unrecorded: [...pending, ...cancelled], unreadable },
      onDamage,
    );
    if (one) all.push(one);
  }
  return wanted === undefined ? [...all, ...otherSpending(workspace, onDamage)] : all;
}
