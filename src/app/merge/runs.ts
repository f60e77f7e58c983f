import { isFinal, JUDGE_JOB } from '../../diagnosis/judges/judge-job.js';
import { ballotId } from '../../diagnosis/panel/ballots.js';
import { orUndefined } from '../../domain/errors.js';
import { grouped } from '../../domain/grouped.js';
import { isFinished, type RunRecord } from '../../domain/run.js';
import { RUN_JOB } from '../../evaluation/carry-out.js';
import { contentId } from '../../hashing/content-id.js';
import { startEventOf } from '../../run/attempt.js';
import { keepRefusalOf } from '../experiments/keep-refusal.js';
import type { PlacedRun, Placement } from './placement.js';
import { copyLogs } from './ranges.js';
import { recordsIn, type Sides, type Source } from './source.js';

/** A refusal holds under the id that it had there, and under any that its run or its settings have here. */
export async function mergeRefusals({ ours }: Sides, source: Source, { runs }: Placement): Promise<void> {
  for (const { theirs, id, cell } of runs.values())
    for (const about of new Set([theirs.id, id, cell])) await keepRefusalOf(theirs, ours, about);
  for (const { kind, model, about, result } of source.refusals) {
    const run = kind === RUN_JOB.name || kind === JUDGE_JOB.name ? runs.get(about) : undefined;
    for (const here of new Set([about, run?.id ?? about]))
      await ours.refusals.add({ kind, model, about: here }, { result, lacksTrajectory: true });
  }
}

/** A run that they cancelled stays so, unless a plan of ours expects it. */
export async function mergePlans({ ours, theirs }: Sides, { plans }: Placement): Promise<void> {
  const expected = new Set([...ours.plans.all()].flatMap(({ runs }) => runs));
  for (const [name, own] of grouped(plans, ({ experiment }) => experiment)) {
    const news = new Set(own.flatMap(({ runs }) => runs).filter((id) => !expected.has(id)));
    const cancelled = theirs.controls.of(name).cancelled.filter((id) => news.has(id));
    const standing = ours.controls.of(name);
    if (cancelled.length > 0)
      await ours.controls.put(name, { ...standing, cancelled: [...new Set([...standing.cancelled, ...cancelled])] });
    await ours.plans.putMissing(own);
  }
}

/** Where the committed attempt cannot be copied, the record names one that is missing here too. */
async function attemptHere(
  sides: Sides,
  run: { id: string; attempt: number },
  id: string,
  others: number[],
): Promise<number> {
  const attempts = [...new Set([...others, run.attempt])].sort((a, b) => a - b);
  const numbers = await copyLogs(sides, run.id, id, attempts);
  return numbers.get(run.attempt) ?? (sides.ours.trajectories.attempts(id).at(-1) ?? 0) + 1;
}

async function mergeRun(sides: Sides, { theirs: run, id, cell, experiment, fate }: PlacedRun): Promise<void> {
  const { ours, theirs } = sides;
  if (fate === 'present') return;
  // Two plays of one id may share their earlier attempts, if one workspace began as a copy of the other.
  const isShared = (attempt: number): boolean =>
    orUndefined(() => ours.trajectories.attemptHolding(cell, theirs.trajectories.checkedText(run.id, attempt))) !==
    undefined;
  const others = theirs.trajectories.attempts(run.id).filter((attempt) => id === cell || !isShared(attempt));
  const attempt = await attemptHere(sides, run, id, others);
  if (fate === 'superseded') return;

  const playedAs = run.playedAs ?? (id === run.id ? undefined : run.id);
  const record: RunRecord = {
    ...run,
    id,
    attempt,
    settings: { ...run.settings, experiment },
    ...(playedAs && { playedAs }),
  };
  const reason = theirs.setAside.reasonFor(run);
  if (reason !== undefined) await ours.setAside.add(record, reason);
  if (theirs.runs.find(run.id)?.startedAt !== run.startedAt) {
    const end = { type: 'end', turn: run.turns, outcome: run.outcome, reason: run.reason } as const;
    await ours.trajectories.complete(id, attempt, { start: startEventOf(record), end });
  }
  await ours.runs.update(id, (stored) => (stored && isFinished(stored) ? stored : record));
}

/** A run's record is stored after its trajectories and its mark, so that none counts before it is whole. */
export async function mergeRuns(sides: Sides, source: Source, { runs, plans }: Placement): Promise<void> {
  const { ours } = sides;
  for (const run of runs.values()) await mergeRun(sides, run);
  const recorded = new Set([...runs.values()].map(({ cell }) => cell));
  for (const id of new Set(plans.flatMap((plan) => plan.runs))) if (!recorded.has(id)) await copyLogs(sides, id, id);
  for (const run of source.imports.filter(({ id }) => !ours.imports.has(id) && !ours.runs.has(id)))
    await ours.imports.commit({ ...run, attempt: await attemptHere(sides, run, run.id, []) });
}

const judgmentIdHere = (id: string, theirRun: string, run: string): string =>
  run === theirRun ? id : contentId('judgment', [id, run]);

/** A judgment follows the play that it is about. Of one whose run is gone, only a refusal is kept. */
export async function mergeJudgments({ ours }: Sides, source: Source, { runs }: Placement): Promise<void> {
  const imported = new Set(source.imports.map(({ id }) => id));
  const said = new Set(
    Array.from(ours.judgments.all(ours.onDamage), ({ id, asked, ...rest }) => contentId('said', rest)),
  );
  for (const { id, asked, ...judgment } of source.judgments) {
    const placed = runs.get(judgment.run);
    const isHere = placed ? placed.fate !== 'superseded' : imported.has(judgment.run);
    const run = placed?.id ?? judgment.run;
    if (!isHere && !isFinal(judgment)) continue;
    const isMoved = run !== judgment.run;
    if (isMoved && said.has(contentId('said', { ...judgment, run }))) continue;
    const here = (theirs: string): string => judgmentIdHere(theirs, judgment.run, run);
    if (!ours.judgments.has(here(id)))
      await ours.judgments.commit({ ...judgment, run, id: here(id), ...(asked && { asked: here(asked) }) });
  }
}

/** A ballot comes along if all of its judgments did. One that is here already stays as it is. */
export async function mergeBallots({ ours, theirs, onDamage }: Sides, { runs }: Placement): Promise<void> {
  for (const ballot of recordsIn(theirs.ballots, onDamage)) {
    const run = runs.get(ballot.run)?.id ?? ballot.run;
    const votes = ballot.votes.map((vote) =>
      'judgment' in vote ? { ...vote, judgment: judgmentIdHere(vote.judgment, ballot.run, run) } : vote,
    );
    if (votes.every((vote) => 'missing' in vote || ours.judgments.has(vote.judgment)))
      await ours.ballots.commit({ ...ballot, id: ballotId(ballot.panel, run), run, votes });
  }
}
