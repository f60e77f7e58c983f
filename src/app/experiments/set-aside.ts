import { z } from 'zod';
import { isNamed } from '../../diagnosis/select-runs.js';
import { InputError } from '../../domain/errors.js';
import type { Session } from '../session.js';
import { type ExperimentRun, expectExperiment, OneExperiment, runsOfExperiment } from './contents.js';

const RunChoice = OneExperiment.extend({ runs: z.array(z.string().min(1)).min(1, 'must name a run') });
const SetAsideRequest = RunChoice.extend({
  reason: z
    .string()
    .trim()
    .regex(/^[^\p{Cc}]{1,500}$/u, 'must be one line of 1 to 500 characters'),
});

function chosen({ workspace }: Session, { experiment, runs }: z.infer<typeof RunChoice>): ExperimentRun[] {
  expectExperiment(workspace, experiment);
  const all = runsOfExperiment(workspace, experiment);
  const named = runs.map((text) => {
    const [run, ...others] = all.filter(({ id }) => isNamed(id, text));
    if (!run) throw new InputError(`the experiment "${experiment}" has no run "${text}" with an outcome`);
    if (others.length > 0) throw new InputError(`"${text}" is the start of ${others.length + 1} runs' ids`);
    return run;
  });
  return [...new Set(named)];
}

/** Changes nothing unless every run is known. A run that is set aside already gets the new reason. */
export async function setRunsAside(session: Session, given: unknown): Promise<{ runs: string[] }> {
  const { setAside, runs } = session.workspace;
  const request = session.check(SetAsideRequest, given, 'setAside');
  const ids = chosen(session, request).map(({ id }) => id);
  for (const id of ids) await setAside.add(runs.get(id), request.reason);
  return { runs: ids };
}

/** Gives those of the runs that had been set aside. */
export async function restoreRuns(session: Session, given: unknown): Promise<{ runs: string[] }> {
  const runs = chosen(session, session.check(RunChoice, given, 'restoreRuns'));
  const ids = runs.flatMap(({ id, setAside }) => (setAside === null ? [] : id));
  for (const id of ids) await session.workspace.setAside.marks.remove(id);
  return { runs: ids };
}
