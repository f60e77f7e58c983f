// Both ends of a pause or a cancellation: giving the order, and obeying it.
import { setTimeout as sleep } from 'node:timers/promises';
import { orUndefined, StoppedError } from '../../domain/errors.js';
import type { Plan } from '../../evaluation/plan.js';
import { unrecordedRuns } from '../../report/pending-runs.js';
import type { Workspace } from '../../workspace/workspace.js';
import type { JobRequest } from '../requests.js';
import type { Session } from '../session.js';
import { experimentIn } from './contents.js';

const LOOK_MS = 200;
const WIND_DOWN_MS = 30_000;

/** What ends a command that obeys an order. */
export const stopFor = (order: 'pause' | 'cancel', name: string): StoppedError =>
  new StoppedError(
    order === 'cancel'
      ? `The experiment "${name}" was cancelled.`
      : `Paused. To go on: rangefactory experiment resume ${JSON.stringify(name)}`,
  );

/** Marks a plan's experiment as running until it is disposed of, and gives signals that also fire at an order. */
export async function underOrders(
  { workspace, note }: Session,
  { name, runs }: Plan,
  given: JobRequest,
): Promise<Disposable & { signals: Pick<JobRequest, 'signal' | 'drain'> }> {
  const { controls, plans } = workspace;
  const running = await plans.exclusively(async () => {
    const wanted = new Set(runs.map(({ id }) => id));
    await controls.put(name, { cancelled: controls.of(name).cancelled.filter((id) => !wanted.has(id)) });
    return controls.markRunning(name);
  });
  const [stop, drain] = [new AbortController(), new AbortController()];
  const looking = setInterval(() => {
    const order = orUndefined(() => controls.of(name).order);
    if (order === 'cancel') stop.abort(stopFor(order, name));
    if (order !== 'pause' || drain.signal.aborted) return;
    note('Pausing: no more runs start, and those under way finish.');
    drain.abort(stopFor(order, name));
  }, LOOK_MS).unref();
  const either = (own: AbortController, other?: AbortSignal): AbortSignal =>
    other ? AbortSignal.any([own.signal, other]) : own.signal;
  return {
    signals: { signal: either(stop, given.signal), drain: either(drain, given.drain) },
    [Symbol.dispose]() {
      clearInterval(looking);
      running[Symbol.dispose]();
    },
  };
}

/** It returns at once, while the runs under way go on to their end. */
export async function pauseExperiment(
  session: Session,
  given: unknown,
): Promise<{ experiment: string; wasRunning: boolean }> {
  const { controls, plans } = session.workspace;
  const experiment = experimentIn(session, given, 'pauseExperiment');
  return plans.exclusively(async () => {
    const standing = controls.of(experiment);
    const wasRunning = controls.isRunning(experiment);
    if (wasRunning && !standing.order) await controls.put(experiment, { ...standing, order: 'pause' });
    return { experiment, wasRunning };
  });
}

const unrecorded = (workspace: Workspace, name: string): string[] =>
  Object.values(unrecordedRuns(workspace).get(name) ?? {}).flat();

/** It waits for running commands to stop. `isRunning` is true if one has not done so in half a minute. */
export async function cancelExperiment(
  session: Session,
  given: unknown,
): Promise<{ experiment: string; cancelled: number; isRunning: boolean }> {
  const { workspace } = session;
  const { controls, plans } = workspace;
  const experiment = experimentIn(session, given, 'cancelExperiment');
  await plans.exclusively(async () => {
    const cancelled = unrecorded(workspace, experiment);
    if (cancelled.length > 0 || controls.isRunning(experiment))
      await controls.put(experiment, { order: 'cancel', cancelled });
  });
  for (let waitedMs = 0; controls.isRunning(experiment) && waitedMs < WIND_DOWN_MS; waitedMs += LOOK_MS)
    await sleep(LOOK_MS);
  return { experiment, cancelled: unrecorded(workspace, experiment).length, isRunning: controls.isRunning(experiment) };
}
