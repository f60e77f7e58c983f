import type { Holdup } from '../../src/domain/command-record.js';
import type { Activity, CommandView, Evaluation } from '../data/shapes.js';

type State = CommandView['state'] | Evaluation['state'];

export const isUnderWay = (state: State): boolean => state === 'running' || state === 'waiting' || state === 'stopping';

export const stateOf = ({ state, holdups }: Evaluation): State =>
  state === 'running' && holdups.length > 0 ? 'waiting' : state;

/** The state of each piece of work under way, whoever started it, counted once. */
export function statesUnderWay(activity: Activity | undefined): State[] {
  const { commands = [], evaluations = [], jobs = [] } = activity ?? {};
  const served = evaluations.filter(({ state }) => isUnderWay(state));
  const others = jobs.filter(({ command, name }) => !command && !served.some(({ experiment }) => experiment === name));
  return [...commands.map(({ state }) => state), ...served.map(stateOf), ...others.map((): State => 'running')].filter(
    isUnderWay,
  );
}

/** How the latest work on an experiment stands. */
export function latestOn(experiment: string, activity: Activity | undefined): State | undefined {
  const { commands = [], evaluations = [] } = activity ?? {};
  return [...commands, ...evaluations.map((one) => ({ ...one, state: stateOf(one) }))]
    .filter((one) => one.experiment === experiment)
    .sort((a, b) => b.startedAt.localeCompare(a.startedAt))[0]?.state;
}

/** Why a run under way gets no reply: what its job is waiting for from that run's model. */
export function waitOf(run: string, activity: Activity | undefined): Holdup | undefined {
  const { commands = [], evaluations = [], jobs = [] } = activity ?? {};
  const job = jobs.find(({ active }) => active.some(({ id }) => id === run));
  const model = job?.active.find(({ id }) => id === run)?.settings?.model;
  const work =
    commands.find(({ id }) => id === job?.command) ??
    evaluations.find(({ experiment, state }) => experiment === job?.name && isUnderWay(state));
  return work?.holdups.find((one) => one.kind === 'waiting' && one.model === model);
}
