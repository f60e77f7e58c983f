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
