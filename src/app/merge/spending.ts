import { accountOf, type Play } from '../../domain/spending.js';
import { passingOver } from '../../workspace/damage.js';
import type { AccountBook } from '../../workspace/spending-ledger.js';
import { earlierPlayId, unbookedSpending } from '../../workspace/unbooked-spending.js';
import type { Placement } from './placement.js';
import type { Sides, Source } from './source.js';

/** Their plays, each with the id of the account that it belongs to here, and with its job's id here. */
async function playsOf(
  { ours, theirs, onDamage }: Sides,
  source: Source,
  placement: Placement,
): Promise<[string, Play][]> {
  const names = [
    ...source.plans.map(({ experiment }) => experiment),
    ...source.runs.map(({ settings }) => settings.experiment),
  ];
  const experimentIn = new Map(names.map((name) => [theirs.spending.idOf(accountOf(name)), name]));
  const idHere = (experiment: string): string => ours.spending.idOf(accountOf(experiment));
  const plays = theirs.spending.ids().flatMap((account) =>
    Array.from(theirs.spending.openById(account, onDamage).plays.values(), (play): [string, Play] => {
      const name = experimentIn.get(account);
      const run = name === undefined ? undefined : placement.runs.get(play.job);
      if (!run) return [name === undefined ? account : idHere(placement.nameOf(name)), play];
      const id = play.id === earlierPlayId(play.job) ? earlierPlayId(run.id) : play.id;
      return [idHere(run.experiment), { ...play, id, job: run.id }];
    }),
  );

  // No plan names a second play, so what it spent before there was a ledger would never be entered.
  const booked = new Set(plays.map(([, { job }]) => job));
  for (const { theirs: run, id: job, experiment, fate } of placement.runs.values()) {
    const { model } = run.settings;
    if (fate !== 'second' || model === undefined || booked.has(job)) continue;
    const spent = await unbookedSpending(theirs, run.id, run).catch(passingOver((error) => onDamage(error, run.id)));
    if (spent)
      plays.push([idHere(experiment), { id: earlierPlayId(job), job, model, group: '', at: run.startedAt, spent }]);
  }
  return plays;
}

/** A play that some account here has already stays in that one, and counts once. */
export async function mergeSpending(sides: Sides, source: Source, placement: Placement): Promise<void> {
  const { spending, onDamage } = sides.ours;
  const books = new Map<string, AccountBook>(spending.ids().map((id) => [id, spending.openById(id, onDamage)]));
  try {
    for (const [account, play] of await playsOf(sides, source, placement)) {
      const holder = [...books.values()].find(({ plays }) => plays.has(play.id));
      if (!holder && !books.has(account)) books.set(account, spending.openById(account));
      (holder ?? books.get(account))?.record({ play: { ...play, job: holder?.plays.get(play.id)?.job ?? play.job } });
    }
  } finally {
    for (const book of books.values()) await book[Symbol.asyncDispose]();
  }
}
