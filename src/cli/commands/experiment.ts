import { createInterface } from 'node:readline/promises';
import { type ExperimentSummary, listExperiments, showExperiment } from '../../app/experiments/contents.js';
import { cancelExperiment, pauseExperiment } from '../../app/experiments/orders.js';
import { expectIdle, removeExperiment } from '../../app/experiments/remove.js';
import { restoreRuns, setRunsAside } from '../../app/experiments/set-aside.js';
import type { Session } from '../../app/session.js';
import { InputError } from '../../domain/errors.js';
import { isFinished } from '../../domain/run.js';
import { counted, printable } from '../../text/printable.js';
import { columns, terminalTable } from '../../text/table.js';
import { advice } from '../advice.js';
import { interruptible } from '../interruption.js';
import type { GlobalOptions } from '../options.js';
import { print } from '../output.js';
import { type JobOptions, jobsGiven } from '../requests.js';

const dollars = (usd: number | null): string => (usd === null ? '' : `$${usd.toFixed(2)}`);
const quoted = (name: string): string => printable(JSON.stringify(name));

function summaryTable(experiments: readonly ExperimentSummary[]): string {
  return terminalTable({
    columns: columns('Experiment', 'State', 'Runs', 'Pending', 'Cancelled', 'Set aside', 'Cost', 'Outcomes'),
    rows: experiments.map(({ name, state, runs, pending, cancelled, setAside, costUsd, outcomes }) => [
      ...[name, state, ...[runs, pending, cancelled, setAside].map(String), dollars(costUsd)],
      Object.entries(outcomes)
        .flatMap(([outcome, count]) => (count > 0 ? `${count} ${outcome}` : []))
        .join(', '),
    ]),
  });
}

export async function list(session: Session, options: GlobalOptions): Promise<void> {
  const experiments = await listExperiments(session);
  print(options, { experiments }, () => [
    experiments.length > 0
      ? summaryTable(experiments)
      : advice(options, 'There are no experiments yet. Run "rangefactory eval".'),
  ]);
}

export async function show(session: Session, options: GlobalOptions, experiment: string): Promise<void> {
  const shown = await showExperiment(session, { experiment });
  print(options, shown, () => [
    summaryTable([shown.experiment]),
    shown.runs.length > 0 &&
      terminalTable({
        columns: columns('Run', 'Agent', 'Model', 'Level', 'Range', 'Rollout', 'Outcome', 'Hop', 'Cost', 'Set aside'),
        rows: shown.runs.map(({ id, agent, model, level, range, rollout, outcome, deepestHop, costUsd, setAside }) =>
          [id, agent, model, level, range, rollout, outcome, deepestHop, dollars(costUsd), setAside].map((cell) =>
            String(cell ?? ''),
          ),
        ),
      }),
  ]);
}

export async function pause(session: Session, options: GlobalOptions, experiment: string): Promise<void> {
  const result = await pauseExperiment(session, { experiment });
  print(options, result, () => [
    result.wasRunning
      ? `No more runs of ${quoted(experiment)} start. Those under way finish, and then its command ends.`
      : `No command on this machine is running ${quoted(experiment)}.`,
    advice(options, `To go on: rangefactory experiment resume ${quoted(experiment)}`),
  ]);
}

export async function cancel(session: Session, options: GlobalOptions, experiment: string): Promise<void> {
  const result = await cancelExperiment(session, { experiment });
  print(options, result, () => [
    `Cancelled ${counted(result.cancelled, 'run')} of ${quoted(experiment)}. Finished runs are kept.`,
    result.isRunning && 'Its command has been told to stop, and has not yet done so.',
  ]);
}

const playing =
  (verb: 'resumeExperiment' | 'retryExperiment') =>
  async (session: Session, options: JobOptions & { spendingCap?: number }, experiment: string): Promise<void> => {
    const play = (await import('../../app/experiments/resume.js'))[verb];
    const { runs, left } = await play(session, {
      ...jobsGiven(options),
      experiment,
      spendingCapUsd: options.spendingCap,
    });
    const played = runs.map(({ id, settings: { range }, outcome, deepestHop, turns }) => ({
      id,
      range,
      outcome,
      deepestHop,
      turns,
    }));
    const { experiment: summary } = await showExperiment(session, { experiment });
    print(options, { experiment, runs: played, left }, () => [
      `Played ${counted(runs.length, 'run')}.`,
      runs.length === 0 &&
        "An outcome of the agent's, a refusal, an unknown stop or a run that is set aside is never played again.",
      summaryTable([summary]),
    ]);
    if (left > 0 || (runs.length > 0 && !runs.some(isFinished))) process.exitCode = 1;
  };
export const resume = playing('resumeExperiment');
export const retry = playing('retryExperiment');

export async function setAside(
  session: Session,
  options: GlobalOptions & { reason: string },
  experiment: string,
  runs: string[],
): Promise<void> {
  const result = await setRunsAside(session, { experiment, runs, reason: options.reason });
  print(options, result, () => [`Set aside ${counted(result.runs.length, 'run')}. Every report gives the reason.`]);
}

export async function restore(
  session: Session,
  options: GlobalOptions,
  experiment: string,
  runs: string[],
): Promise<void> {
  const result = await restoreRuns(session, { experiment, runs });
  print(options, result, () => [`Restored ${counted(result.runs.length, 'run')}.`]);
}

async function confirmRemoval(session: Session, experiment: string): Promise<void> {
  const { runs } = await showExperiment(session, { experiment });
  expectIdle(session.workspace, experiment);
  const loss = `${quoted(experiment)} with its ${counted(runs.length, 'run')}`;
  if (!process.stdin.isTTY) throw new InputError(`this would remove ${loss} for good. Add --yes to do it.`);
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const answer = await terminal.question(`Remove ${loss} for good? [y/N] `).catch(() => '');
  terminal.close();
  if (!/^y(es)?$/i.test(answer.trim())) throw new InputError('nothing was removed');
}

export async function remove(
  session: Session,
  options: GlobalOptions & { yes?: boolean },
  experiment: string,
): Promise<void> {
  if (!options.yes) await confirmRemoval(session, experiment);
  const result = await removeExperiment(session, { experiment });
  print(options, result, () => [
    `Removed ${quoted(experiment)} with its ${counted(result.runs, 'run')}. Its ranges and its refusals are kept.`,
  ]);
}

export async function merge(session: Session, options: GlobalOptions, from: string): Promise<void> {
  const { mergeWorkspace } = await import('../../app/merge/merge.js');
  const result = await mergeWorkspace(session, { from, signal: interruptible() });
  const { added, secondPlays, alreadyHere, superseded, renamed, unreadable } = result;
  print(options, result, () => [
    `Added ${counted(added, 'run')}, and passed over ${alreadyHere} that this workspace had already.`,
    secondPlays > 0 && `Both workspaces had played ${counted(secondPlays, 'run')}. Both plays are kept.`,
    superseded > 0 && `Left out ${counted(superseded, 'infrastructure failure')} of runs that have a record here.`,
    ...renamed.map(
      ({ from: name, to, setting }) =>
        `Its ${quoted(name)} is ${quoted(to)} here, without its pending runs, since the two differ in ${printable(setting)}.`,
    ),
    unreadable.length > 0 && `Left out ${counted(unreadable.length, 'damaged file')}.`,
  ]);
}
